module github.com/retrygen/retrygen

go 1.25.0

// Adding this module must upgrade nothing. Every version here, even one that only tests
// use, is a minimum for its users, so each is an old one that works, and none is newer than
// August 2025. .ci/versions tests the newest too.
require (
	github.com/rogpeppe/go-internal v1.11.0
	go.uber.org/goleak v1.2.0
	golang.org/x/tools v0.28.0
	pgregory.net/rapid v1.1.0
)

require (
	golang.org/x/mod v0.22.0 // indirect
	golang.org/x/sync v0.10.0 // indirect
	golang.org/x/sys v0.28.0 // indirect
)

tool github.com/retrygen/retrygen/cmd/retrygen
