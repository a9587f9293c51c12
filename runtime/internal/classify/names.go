package classify

import "strings"

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold returns text in lower case and without separators, so that
// SlowDown, slow_down and SLOW-DOWN are one name.
func fold(text string) string { return strings.ToLower(separators.Replace(text)) }

// names are the folded names of codes that are not gRPC's. Those without ! count where there is
// no failing status, as in a stream that began with 200.
var names = newTable(`
	permanent! ratelimitexceeded if Request too large // for a whole minute's tokens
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
const refusals phrases = "notfound|nosuch|notexist|invalid|validation|malformed|badrequest|denied|forbidden|unauthorized|toolarge"
