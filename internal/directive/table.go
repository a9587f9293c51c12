package directive

import (
	"fmt"
	"slices"
	"strings"
)

// A spec declares a directive, for the parser, its suggestions and the help.
type spec struct {
	name  string
	slot  string
	parse func(*args)
	help  []string // each form's arguments and its meaning, by turns
}

// Safety is the slot of idempotent, atomic, once and skip.
const Safety = "safety"

// Classes are the directives that classify errors, most cautious first.
var Classes = []string{"permanent", "transient", "not-applied"}

var table []*spec

func init() {
	add := func(name, slot string, parse func(*args), help ...string) {
		table = append(table, &spec{name, slot, parse, help})
	}

	add("wrap", "wrap", parseWrap, "[name=T]", "wrap this interface, optionally naming the type")
	add("idempotent", Safety, parseIdempotent,
		"", "safe to repeat after any transient error",
		"if=FUNC", "the same when FUNC(a parameter) is true; otherwise unmarked",
		"key=auto", "the same, with one key a call: see retry.IdempotencyKey",
		"key=PARAM[.Field]", "the same when that value is set; otherwise unmarked")
	add("atomic", Safety, parseNothing, "", "one operation: repeat it only if it certainly took no effect")
	add("once", Safety, parseNothing, "", "unmarked, so never repeated, whatever the default")
	add("skip", Safety, parseNothing, "", "straight through, with no guard at all")

	add("max-attempts", "max-attempts", parseAttempts,
		"N", "attempts, the first included (default 3)",
		"unlimited", "for workers: wait out any outage")
	add("max-elapsed", "max-elapsed", parseDuration, "D|off", "start no retry later than D after the call began")
	add("wait-out", "wait-out", parseDuration,
		"D|off", "wait up to D for a dependency that is down, and give up soon on a bad record")
	add("backoff", "backoff", parseBackoff,
		"exponential [base=D] [cap=D] [multiplier=X]", "the default: 100ms, 5s, 2",
		"linear|decorrelated [base=D] [cap=D]", "other ways to grow",
		"fixed D", "the same wait each time",
		"... [jitter=full|equal|none] [max-hint=D]", "a longer server hint ends the call (default 30s)")
	add("timeout", "timeout", parseDuration, "D|off", "bound each attempt")
	add("deadline", "deadline", parseDuration, "D|off", "bound the whole call")

	add("transient", "", parseErrors,
		"X, Y", "errors that may have taken effect: sentinels, types or func(error) bool",
		"any", "every error that nothing else recognises")
	add("not-applied", "", parseErrors, "X, Y", "errors that certainly took no effect")
	add("permanent", "", parseErrors, "X, Y", "errors never to retry")
	add("on-result", "on-result", parseOnResult, "FUNC", "retry while FUNC(first result) is true")
	add("errors", "errors", parseErrorsLast, "last|off", "on giving up, return the last attempt's error itself")
	add("result-error", "result-error", parseSwitch,
		"[off]", "with no error result, the error is the result's Err()")

	add("breaker", "breaker", parseBreaker,
		"[rate=P%] [min=N] [window=D] [cooldown=D] [probes=N]", "in place of the default guard: 80%, 20, 2s, 1s, 1",
		"failures=N [cooldown=D] [probes=N]", "open after N failures in a row",
		"off", "no circuit breaker and no default guard")
	add("budget", "budget", parseBudget,
		"[ratio=P%] [burst=N]", "retries as a share of successes (default 20%, 100)",
		"off", "no retry budget")
	add("bulkhead", "bulkhead", parseBulkhead,
		"N [wait=D]", "limit the attempts in flight",
		"off", "no limit")
	add("rate-limit", "rate-limit", parseRateLimit,
		"N/s|m|h [burst=N] [wait=D]", "pace the attempts (default burst 1; wait until the deadline)",
		"off", "no limit")
	add("partition", "partition", parsePartition,
		"PARAM[.Field] [max=N]", "one set of guards for each value (default max 10000)",
		"off", "one set for all calls")

	add("hedge", "hedge", parseDuration, "D|off", "start another attempt after D, and take the first answer")
	add("fallback", "fallback", parseSwitch, "[off]", "call the constructor's second argument on giving up")
	add("replayable", "", parseParameters, "PARAM[.Field]|TYPE, ...", "a retry may use this argument as it is")
	add("reset", "", parseReset, "PARAM.Method, ...", "call that method before each attempt and before a fallback")
	add("resume", "resume", parseResume,
		"PARAM[.Field] [from=Field]", "go on after a failure in mid-stream, with PARAM moved on",
		"PARAM[.Field] [count=items|elements|Field] [length=PARAM|none]",
		"the same, with what it counts and what shrinks",
		"off", "do not")
	add("wrap-results", "wrap-results", parseSwitch,
		"[off]", "wrap results that are annotated interfaces of this package")
	add("log", "", parseLog,
		"PARAM[.Field], ...", "add these values to log records and events",
		"off", "none of the interface's")
}

func lookup(name string) *spec {
	for _, s := range table {
		if s.name == name {
			return s
		}
	}
	return nil
}

func names() (all []string) {
	for _, s := range table {
		all = append(all, s.name)
	}
	return all
}

func (s *spec) forms() (all []string) {
	for form := range slices.Chunk(s.help, 2) {
		all = append(all, strings.TrimSpace(s.name+" "+form[0]))
	}
	return all
}

// Help lists every directive with its meaning.
func Help() string {
	const column = 34
	var b strings.Builder
	for _, s := range table {
		for i, form := range s.forms() {
			text := "//retry:" + form
			if len(text) > column {
				fmt.Fprintf(&b, "  %s\n", text)
				text = ""
			}
			fmt.Fprintf(&b, "  %-*s  %s\n", column, text, s.help[2*i+1])
		}
	}
	return b.String()
}
