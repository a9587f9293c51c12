package directive

import (
	"go/token"
	"strings"
)

func parseNothing(*args, *Directive) {}

func parseSwitch(a *args, _ *Directive) { a.off() }

func parseAttempts(a *args, d *Directive) {
	if d.Count = Unlimited; a.keyword("unlimited") == nil {
		d.Count = a.count(a.required("a number"))
	}
}

func parseDuration(a *args, d *Directive) {
	if !a.off() {
		d.Duration = a.duration(a.required("a duration"))
	}
}

func parseWrap(a *args, d *Directive) {
	if w := a.value("name"); w != nil {
		if d.Names = []Word{*w}; !token.IsIdentifier(w.Text) || w.Text == "_" {
			a.fail(w.Pos, "%q cannot name a type", w.Text).Fix = "write an identifier, such as name=SafeStore"
		}
	}
}

func parseIdempotent(a *args, d *Directive) {
	w, condition := a.value("key"), a.value("if")
	if condition != nil {
		d.If = *condition
		a.checkName(d.If)
		if w != nil {
			a.fail(d.If.Pos, "if= and key= each say which calls are safe to repeat").Fix = "keep one"
		}
	}
	if w == nil {
		return
	}
	if strings.EqualFold(w.Text, "auto") {
		w.Text = "auto"
	}
	if d.Names = []Word{*w}; !isSelector(w.Text) {
		a.fail(w.Pos, "bad key %q", w.Text).Fix = "write key=auto, key=PARAM or key=PARAM.Field"
	}
}

func parseParameters(a *args, _ *Directive) {
	for _, w := range a.rest("a parameter") {
		a.selector(&w)
	}
}

func parseErrors(a *args, d *Directive) {
	for _, w := range a.rest("an error") {
		switch {
		case len(w.Text) == 3 && "100" <= w.Text && w.Text < "600":
			a.fail(w.Pos, "%s takes errors, not a status", d.Name).Fix = "408, 429 and most 5xx are retried already; " +
				"for any other, name a func(error) bool that checks the error's status"
		case !strings.EqualFold(w.Text, "any"):
			a.checkName(w)
		case d.Name == "transient":
			w.Text = "any"
		default:
			a.fail(w.Pos, `only transient takes "any"`).Fix = `name a sentinel, an error type or a func(error) bool`
		}
		d.Names = append(d.Names, w)
	}
}

func parseOnResult(a *args, d *Directive) {
	if w := a.required("a function"); w != nil {
		a.checkName(*w)
		d.Names = []Word{*w}
	}
}

func parseBackoff(a *args, d *Directive) {
	b := &d.Backoff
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
		a.fail(a.end, "base=%v is above cap=%v", b.Base, b.Cap).Fix = "lower the base or raise the cap"
	}
	if b.Kind == "" && *b == (Directive{}).Backoff && len(a.pairs) == 0 {
		a.required("a kind")
	}
}

func parseBreaker(a *args, d *Directive) {
	b := &d.Breaker
	if b.Off = a.off(); b.Off {
		return
	}
	if w := a.keyword("open"); w != nil {
		if b.Open = true; a.in != live {
			a.fail(w.Pos, "a breaker that is open in source would refuse every call").Fix = "set it while the program runs, with package retrycontrol"
		}
		return
	}
	b.Percent, b.Min, b.Window = a.percent(a.value("rate"), 100), a.count(a.value("min")), a.duration(a.value("window"))
	b.Failures, b.Cooldown, b.Probes = a.count(a.value("failures")), a.duration(a.value("cooldown")), a.count(a.value("probes"))
	if b.Failures > 0 && (b.Percent > 0 || b.Min > 0 || b.Window > 0) {
		a.fail(a.end, "a breaker counts failures in a row or judges a rate, not both").Fix = "drop failures=, or drop rate=, min= and window="
	}
}

func parseBudget(a *args, d *Directive) {
	if d.Budget.Off = a.off(); !d.Off {
		d.Budget.Percent, d.Budget.Burst = a.percent(a.value("ratio"), 100_000), a.count(a.value("burst"))
	}
}

func parseBulkhead(a *args, d *Directive) {
	if !a.off() {
		d.Bulkhead.Slots, d.Bulkhead.Wait = a.count(a.required("a number of slots")), a.wait(a.value("wait"))
	}
}

func parseRateLimit(a *args, d *Directive) {
	if a.off() {
		return
	}
	r := &d.RateLimit
	r.Count, r.Per = a.rate(a.required("a rate"))
	r.Burst = a.count(a.value("burst"))
	w := a.value("wait")
	if r.Wait = a.wait(w); w != nil && r.Wait == 0 {
		r.Wait = -1
	}
}

func parsePartition(a *args, d *Directive) {
	if !a.off() {
		a.selector(a.required("a parameter"))
		d.Count = a.count(a.value("max"))
	}
}

func parseReset(a *args, _ *Directive) {
	for _, w := range a.rest("a parameter's method") {
		w.Text = strings.TrimSuffix(w.Text, "()")
		if a.selector(&w); !strings.Contains(w.Text, ".") {
			a.fail(w.Pos, "%q names no method", w.Text).Fix = "write the parameter and its method, such as " + w.Text + ".Reset"
		}
	}
}

func parseResume(a *args, d *Directive) {
	from, count, length := a.value("from"), a.value("count"), a.value("length")
	if from == nil && count == nil && length == nil && a.off() { // with a key, off is a parameter
		return
	}
	a.selector(a.required("a parameter"))
	for _, w := range []*Word{from, count, length} {
		switch {
		case w == nil:
		case !isSelector(w.Text):
			a.fail(w.Pos, "%q is not a field", w.Text).Fix = "write a name, as in from=Version, count=Data or length=limit"
		case from != nil && w != from:
			a.fail(w.Pos, "a position that comes from the items counts nothing").Fix = "write count= and length= only without from="
		}
	}
	if from != nil {
		d.From = *from
	}
	if length != nil {
		d.Length = *length
	}
	if count != nil {
		d.Unit = count.Text
	}
}

func parseLog(a *args, d *Directive) {
	if !a.off() {
		parseParameters(a, d)
	}
}

func parseErrorsLast(a *args, _ *Directive) {
	if !a.off() {
		a.choice(a.required(`"last"`), "kind of errors", "last", "off")
	}
}
