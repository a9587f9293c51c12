package retry

// RunGoGenerateUnlessFormat3 is named by every generated file, and exists only while
// this package can run wrappers of that format. So a wrapper that does not match the
// runtime fails to compile, with an error that says what to do.
const RunGoGenerateUnlessFormat3 = true
