package directive

import (
	"cmp"
	"fmt"
	"go/token"
	"strings"
)

func parseNothing(*args) {}

func parseSwitch(a *args) { a.off() }

func parseAttempts(a *args) {
	a.Count = Unlimited
	if !a.keyword("unlimited").Given() {
		a.Count = a.count(a.required("a number"))
	}
}

func parseDuration(a *args) {
	if !a.off() {
		a.Duration = a.duration(a.required("a duration"))
	}
}

func parseWrap(a *args) {
	if w := a.value("name"); w.Given() {
		a.Names = []Word{w}
		if !token.IsIdentifier(w.Text) || w.Text == "_" {
			a.reject(w, "%q cannot name a type", "write an identifier, such as name=SafeStore")
		}
	}
}

func parseIdempotent(a *args) {
	w := a.value("key")
	a.If = a.value("if")
	if a.If.Given() {
		a.declaration(a.If)
		if w.Given() {
			a.fail(a.If.Pos, "if= and key= each say which calls are safe to repeat", "keep one")
		}
	}
	switch {
	case strings.EqualFold(w.Text, "auto"):
		a.Names = []Word{{w.Pos, "auto"}}
	case isSelector(w.Text):
		a.selector(w)
	default:
		a.reject(w, "bad key %q", "write key=auto, key=PARAM or key=PARAM.Field")
	}
}

func parseParameters(a *args) {
	for _, w := range a.rest("a parameter") {
		a.selector(w)
	}
}

func parseErrors(a *args) {
	for _, w := range a.rest("an error") {
		switch {
		case len(w.Text) == 3 && "100" <= w.Text && w.Text < "600":
			a.fail(w.Pos, a.Name+" takes errors, not a status", "408, 429 and most 5xx are retried already; "+
				"for any other, name a func(error) bool that checks the error's status")
		case !strings.EqualFold(w.Text, "any"):
			a.declaration(w)
		case a.Name == "transient":
			w.Text = "any"
		default:
			a.fail(w.Pos, `only transient takes "any"`, `name a sentinel, an error type or a func(error) bool`)
		}
		a.Names = append(a.Names, w)
	}
}

func parseOnResult(a *args) {
	w := a.required("a function")
	a.declaration(w)
	a.Names = []Word{w}
}

func parseBackoff(a *args) {
	b := &a.Backoff
	b.Kind = a.choice(a.optional(), "backoff", "exponential", "linear", "fixed", "decorrelated")
	if b.Kind == "fixed" {
		b.Base = a.wait(a.required("a duration after fixed"))
	} else {
		b.Base, b.Cap = a.duration(a.value("base")), a.duration(a.value("cap"))
	}
	if b.Kind == "exponential" || b.Kind == "" {
		b.Multiplier = a.factor(a.value("multiplier"))
	}
	b.Jitter = a.choice(a.value("jitter"), "jitter", "full", "equal", "none")
	b.MaxHint = a.duration(a.value("max-hint"))
	if b.Cap > 0 && b.Base > b.Cap {
		a.fail(a.end, fmt.Sprintf("base=%v is above cap=%v", b.Base, b.Cap), "lower the base or raise the cap")
	}
	if *b == (Backoff{}) && a.keys == nil {
		a.required("a kind")
	}
}

func parseBreaker(a *args) {
	b := &a.Breaker
	b.Off = a.off()
	if b.Off {
		return
	}
	if w := a.keyword("open"); w.Given() {
		b.Open = true
		if a.in != live {
			a.fail(w.Pos, "a breaker that is open in source would refuse every call",
				"set it while the program runs, with package retrycontrol")
		}
		return
	}
	b.Percent, b.Min, b.Window = a.percent(a.value("rate"), 100), a.count(a.value("min")), a.duration(a.value("window"))
	b.Failures, b.Cooldown, b.Probes = a.count(a.value("failures")), a.duration(a.value("cooldown")), a.count(a.value("probes"))
	if b.Failures > 0 && (b.Percent > 0 || b.Min > 0 || b.Window > 0) {
		a.fail(a.end, "a breaker counts failures in a row or judges a rate, not both",
			"drop failures=, or drop rate=, min= and window=")
	}
}

func parseBudget(a *args) {
	a.Budget.Off = a.off()
	if !a.Off {
		a.Budget.Percent, a.Budget.Burst = a.percent(a.value("ratio"), 100_000), a.count(a.value("burst"))
	}
}

func parseBulkhead(a *args) {
	if !a.off() {
		a.Bulkhead.Slots, a.Bulkhead.Wait = a.count(a.required("a number of slots")), a.wait(a.value("wait"))
	}
}

func parseRateLimit(a *args) {
	if a.off() {
		return
	}
	r := &a.RateLimit
	r.Count, r.Per = a.rate(a.required("a rate"))
	r.Burst = a.count(a.value("burst"))
	w := a.value("wait")
	r.Wait = a.wait(w)
	if w.Given() && r.Wait == 0 {
		r.Wait = -1
	}
}

func parsePartition(a *args) {
	if !a.off() {
		a.selector(a.required("a parameter"))
		a.Count = a.count(a.value("max"))
	}
}

func parseReset(a *args) {
	for _, w := range a.rest("a parameter's method") {
		w.Text = strings.TrimSuffix(w.Text, "()")
		a.selector(w)
		if !strings.Contains(w.Text, ".") {
			a.reject(w, "%q names no method", "write the parameter and its method, such as "+w.Text+".Reset")
		}
	}
}

func parseResume(a *args) {
	from, count, length := a.value("from"), a.value("count"), a.value("length")
	counting := cmp.Or(count, length)
	if !from.Given() && !counting.Given() && a.off() { // with a key, off is a parameter
		return
	}
	a.selector(a.required("a parameter"))
	a.From, a.Unit, a.Length = a.field(from), a.field(count), a.field(length)
	if from.Given() && counting.Given() {
		a.fail(counting.Pos, "a position that comes from the items counts nothing",
			"write count= and length= only without from=")
	}
}

func parseLog(a *args) {
	if !a.off() {
		parseParameters(a)
	}
}

func parseErrorsLast(a *args) {
	if !a.off() {
		a.choice(a.required(`"last"`), "kind of errors", "last", "off")
	}
}
