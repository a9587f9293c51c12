module github.com/retrygen/retrygen/examples/batch

go 1.26.0

require (
	github.com/cenkalti/backoff/v7 v7.0.3
	github.com/retrygen/retrygen v0.0.0-20270104025244-bf269221321d
)

require (
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/retrygen/retrygen => ../..

tool github.com/retrygen/retrygen/cmd/retrygen
