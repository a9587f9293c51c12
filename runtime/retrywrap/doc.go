// Package retrywrap is how a generated wrapper tells package retry what it saw in a
// signature. You need it only to retry a closure of your own that has such
// arguments or results. Package retryarg has other kinds of argument.
//
//	the closure                           use
//	consumes a reader or a request        Rewind
//	returns or feeds a stream to resume   Open, OpenSeq or Feed
//	has a key among its arguments         Key, with retry.KeyParam
//	returns a body, rows or a stream      Hold or HoldFunc, with Policy.Outlives
//	returns a response that may be a 503  Judge, after Hold
//	calls many hosts, tenants or shards   Partition
//	is hedged, and shares memory          Borrowed
package retrywrap
