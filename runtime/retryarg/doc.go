// Package retryarg is how a generated wrapper tells package retry about arguments that an
// attempt may change or use up. Readers and requests are in package retrywrap, which imports
// net/http. You need either only to retry a closure of your own that has such arguments.
//
//	the closure                           use
//	sets what a pointer points to         Restore
//	adds to a map                         Map
//	takes an any                          Inspect
//	calls a function of the caller's      Callback, or else Once
//	writes to what has Reset or Rewind    Reset
package retryarg
