package classify

import (
	"strings"
	"unicode"
)

// fold returns a code's name in lower case and without separators, so that
// SlowDown, slow_down and SLOW-DOWN are one name.
func fold(name string) string {
	const longest = 64
	if len(name) > longest {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// byName judges the folded name of a code that is not one of gRPC's.
func byName(name string) finding {
	switch name {
	// These outrank the HTTP status that they come with.
	case "throttling", "throttlingexception", "throttledexception", "requestthrottled", // AWS
		"requestthrottledexception", "toomanyrequestsexception", "provisionedthroughputexceededexception",
		"transactioninprogressexception", "requestlimitexceeded", "bandwidthlimitexceeded",
		"limitexceededexception", "slowdown", "priorrequestnotcomplete", "ec2throttledexception",
		"slowdownread", "slowdownwrite", // MinIO
		"ratelimitexceeded", "userratelimitexceeded": // Google, OpenAI
		return throttled.by(serverCode)
	case "requesttimeout", "requesttimeoutexception": // an upload that stalled
		return transient.by(serverCode)
	case "insufficientquota", "enforcedspendlimitreached", "contractspendlimitreached": // only money helps
		return permanent.by(serverCode)

	// These count where there is no failing status, as in a stream that began with 200.
	case "ratelimit", "ratelimited", "ratelimiterror", "toomanyrequests":
		return throttled
	case "internalerror", "internalfailure", "serviceunavailable", "responsetimeout", // AWS, Slack
		"overloadederror", "apierror", "timeouterror", "servererror", "serverisoverloaded", // LLM APIs
		"temporarilyunavailable": // OAuth 2.0
		return transient
	}
	return finding{}
}

// namesARefusal reports whether a folded name, such as that of NoSuchKey or
// ValidationException, means "not found", "invalid" or "not allowed".
func namesARefusal(name string) bool {
	return containsAny(name, "notfound", "nosuch", "notexist", "invalid", "validation", "malformed", "badrequest",
		"denied", "forbidden", "unauthorized", "toolarge")
}

// streamEvent judges the text in which the SDKs of OpenAI and Anthropic quote the
// JSON of an error event.
func streamEvent(text string) finding {
	event, ok := strings.CutPrefix(text, "received error while streaming: ")
	if !ok {
		return finding{}
	}
	var f finding
	var key, colon string
	for token := range strings.SplitSeq(event, `"`) {
		if (key == "code" || key == "type") && strings.TrimSpace(colon) == ":" {
			if named := byName(fold(token)); named.Class > f.Class {
				f = named
			}
		}
		key, colon = colon, token
	}
	return f
}

// clockSkew recognises the AWS SDK's word that a signature was refused for its
// time. The client has corrected its clock by then, so the next attempt can pass.
func clockSkew(n node) finding {
	e, ok := n.err.(interface{ RetryableError() bool })
	if ok && strings.HasSuffix(n.value.Type().String(), "ClockSkewError") && e.RetryableError() {
		return transient
	}
	return finding{}
}
