package classify

import (
	"fmt"
	"reflect"
	"strings"
)

// codes goes by the folded name of a code, and a message in lower case. Those without ! count
// where there is no failing status, as in a stream that began with 200.
var codes = newTable(`
	// gRPC and connect. Their clients make up a code when a reply does not arrive whole.
	broken internal|unknown|canceled|resourceexhausted|invalidargument if stream terminated by rst_stream|server closed the stream without sending trailers
	broken internal|unknown|canceled|resourceexhausted|invalidargument if protocol error: incomplete envelope|protocol error: promised
	bad-peer unavailable if x509: |tls: bad certificate|tls: certificate required
	transient unavailable|deadlineexceeded
	permanent! resourceexhausted if larger than|too large|too big|message size|maxbytes|space exceeded|no space
	throttled resourceexhausted if queue|pool // these drain, whatever their size
	permanent! resourceexhausted if maximum size|max size|size limit
	throttled resourceexhausted
	permanent invalidargument|notfound|alreadyexists|permissiondenied|failedprecondition
	permanent outofrange|unimplemented|dataloss|unauthenticated

	permanent! ratelimitexceeded if request too large // for a whole minute's tokens
	throttled! ratelimitexceeded|userratelimitexceeded // Google, OpenAI
	throttled! throttling|throttlingexception|throttledexception|requestthrottled|requestthrottledexception // AWS
	throttled! toomanyrequestsexception|provisionedthroughputexceededexception|transactioninprogressexception
	throttled! requestlimitexceeded|bandwidthlimitexceeded|limitexceededexception|priorrequestnotcomplete
	throttled! ec2throttledexception|slowdown|slowdownread|slowdownwrite // the last two are MinIO's
	transient! requesttimeout|requesttimeoutexception // an upload that stalled
	transient! conditionalrequestconflict|operationaborted|transactionconflictexception // S3 and DynamoDB met another write
	permanent! insufficientquota|enforcedspendlimitreached|contractspendlimitreached // only money helps
	throttled ratelimit|ratelimited|ratelimiterror|toomanyrequests
	transient internalerror|internalfailure|serviceunavailable|responsetimeout // AWS, Slack
	transient overloadederror|apierror|timeouterror|servererror|serverisoverloaded // LLM APIs
	transient temporarilyunavailable // OAuth 2.0`)

// refusals mean "not found", "invalid" or "not allowed" in a folded text, such as NoSuchKey's.
const refusals = "notfound|nosuch|notexist|invalid|validation|malformed|badrequest|denied|forbidden|unauthorized|toolarge"

// byCode judges an error by the first of its codes that has a known name. It also reports
// whether any of them is a conflict.
func (n *node) byCode(w wait) (v Verdict, conflict bool) {
	for _, p := range n.codes {
		if name := nameOf(Field(n.value, p...)); name != "" {
			v = v.or(n.byName(name, w))
			conflict = conflict || equals(name, "aborted|alreadyexists")
		}
	}
	for _, item := range elements(n.first(n.items)) {
		v = v.or(codes.find(nameOf(Field(item, "Reason")), ""))
	}
	return v, conflict
}

func (n *node) byName(name string, w wait) (v Verdict) {
	if codes[name] != nil {
		v = codes.find(name, strings.ToLower(n.message()))
	}
	switch {
	case w >= 0 && equals(name, "aborted|internal|unknown"):
		return transient
	case w >= 0 && name == "resourceexhausted":
		return throttled
	case name == "resourceexhausted" && n.below.Class == Permanent: // the cause knows what ran out
		return n.below
	case n.isRPC && n.below.basis != brokenConn: // a status is permanent unless it is known to pass
		return v.or(permanent)
	case contains(name, refusals):
		return v.or(hopeless)
	}
	return v
}

// nameOf returns, folded, a code that is a string, or the name of one that is a number.
func nameOf(code reflect.Value) string {
	if integer(code) != 0 {
		if s, ok := as[fmt.Stringer](code); ok {
			return fold(s.String())
		}
	}
	return fold(str(code))
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold returns text in lower case and without separators, so that
// SlowDown, slow_down and SLOW-DOWN are one name.
func fold(text string) string { return strings.ToLower(separators.Replace(text)) }
