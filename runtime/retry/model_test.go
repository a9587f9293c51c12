package retry_test

import (
	"context"
	"errors"
	"flag"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/retrygen/retrygen/runtime/retry"
)

// A model says what the three guards should do, from their documentation. It
// keeps whole histories where the real ones keep counters.
type model struct {
	config retry.BreakerConfig
	state  retry.BreakerState // open until a probe is let through
	era    int                // changes with state
	until  time.Time          // the end of the cooldown
	probes int                // let through in this era, and not lost
	passes int

	failures []time.Time // of the episode
	lasted   time.Duration
	answers  int

	tokens, burst, ratio float64
	free                 int // slots
}

func (m *model) enter(state retry.BreakerState) {
	m.state, m.era, m.until = state, m.era+1, time.Now().Add(m.config.Cooldown)
	m.probes, m.passes, m.failures, m.answers = 0, 0, nil, 0
}

func (m *model) visibleState() retry.BreakerState {
	if m.state == retry.BreakerOpen && !time.Now().Before(m.until) {
		return retry.BreakerHalfOpen
	}
	return m.state
}

func (m *model) earn(tokens float64) { m.tokens = min(m.tokens+tokens, m.burst) }

// admit returns why an attempt may not start, or nil.
func (m *model) admit() error {
	cooling := time.Now().Before(m.until)
	if cooling && (m.state == retry.BreakerOpen || m.state == retry.BreakerHalfOpen && m.probes >= m.config.Probes) {
		return retry.ErrBreakerOpen
	}
	if m.state == retry.BreakerOpen {
		m.enter(retry.BreakerHalfOpen)
	}
	if m.state == retry.BreakerHalfOpen {
		m.probes, m.until = m.probes+1, time.Now().Add(m.config.Cooldown)
	}
	if m.free == 0 {
		m.record(m.era, time.Now(), retry.OutcomeIgnored)
		return retry.ErrBulkheadFull
	}
	m.free--
	return nil
}

func (m *model) record(era int, began time.Time, o retry.Outcome) {
	probe := m.state == retry.BreakerHalfOpen
	switch {
	case era != m.era:
	case probe && o == retry.OutcomeIgnored:
		m.probes--
	case probe && o == retry.OutcomeFailed:
		m.enter(retry.BreakerOpen)
	case probe:
		if m.passes++; m.passes == m.config.Probes {
			m.enter(retry.BreakerClosed)
		}
	case o == retry.OutcomeFailed:
		m.fail(began)
	case o == retry.OutcomeHealthy:
		m.answers++
		n := len(m.failures)
		quiet := n > 0 && n+m.answers >= m.config.Min && time.Since(m.failures[n-1]) > m.config.Window
		if m.config.Failures > 0 || quiet || float64(n)/float64(n+m.answers) < m.config.Rate {
			m.failures, m.answers = nil, 0
		}
	}
}

func (m *model) fail(began time.Time) {
	c := m.config
	if len(m.failures) == 0 {
		m.lasted = 0
	} else if gap := time.Since(m.failures[len(m.failures)-1]); gap <= c.Window {
		m.lasted += gap
	} else {
		m.lasted += min(gap, max(time.Since(began), c.Window/time.Duration(max(c.Min-1, 1))+1))
	}
	m.failures = append(m.failures, time.Now())
	judged := c.Failures == 0 && len(m.failures)+m.answers >= c.Min
	if len(m.failures) == c.Failures || judged && m.lasted >= c.Window {
		m.enter(retry.BreakerOpen)
	}
}

// retry returns why the failed attempt n is the last, or nil if another starts.
func (m *model) retry(n int) error {
	switch {
	case n == 3:
		return retry.ErrExhausted
	case m.visibleState() == retry.BreakerOpen:
		return retry.ErrBreakerOpen
	case m.tokens < 1:
		return retry.ErrBudget
	}
	refusal := m.admit()
	if refusal == nil {
		m.tokens--
	}
	return refusal
}

// A flight is a real call whose attempts wait to be told what to do.
type flight struct {
	next     chan func() error
	result   chan error
	cancel   context.CancelFunc
	attempts int // as the model has it
	era      int
	began    time.Time
}

var errPanicked = errors.New("panicked")

func launch(m *retry.Method) *flight {
	ctx, cancel := context.WithCancel(context.Background())
	f := &flight{next: make(chan func() error), result: make(chan error, 1), cancel: cancel}
	go func() {
		err := errPanicked
		panicOf(func() { err = retry.Do(ctx, m, func(context.Context) error { return (<-f.next)() }) })
		f.result <- err
	}()
	return f
}

// A trial drives the real guards and the model side by side.
type trial struct {
	model
	method  *retry.Method
	breaker *retry.CircuitBreaker
	budget  *retry.Budget
	flights []*flight
}

func newTrial(t *rapid.T) *trial {
	count := func(name string, most int) int { return rapid.IntRange(1, most).Draw(t, name) }
	config := retry.BreakerConfig{Cooldown: time.Second, Probes: count("probes", 3)}
	if rapid.Bool().Draw(t, "consecutive") {
		config.Failures = count("failures", 4)
	} else {
		config.Rate, config.Min, config.Window = float64(count("quarters", 4))/4, count("min", 5), 500*ms
	}
	burst, ratio, slots := count("burst", 3), float64(count("eighths", 8))/8, count("slots", 5)
	r := &trial{
		model:   model{config: config, tokens: float64(burst), burst: float64(burst), ratio: ratio, free: slots},
		breaker: retry.NewBreaker(config),
		budget:  retry.NewBudget(retry.BudgetConfig{Ratio: ratio, Burst: burst}),
	}
	var bulkhead *retry.Bulkhead // without one, first attempts take the shortcut
	if r.free = math.MaxInt; slots < 5 {
		bulkhead, r.free = retry.NewBulkhead(slots, 0), slots
	}
	r.method = idempotent(retry.WithBreaker(r.breaker), retry.WithBudget(r.budget), retry.WithBulkhead(bulkhead))
	return r
}

// expect checks that f has ended with want, or else is in its next attempt.
func (r *trial) expect(t *rapid.T, f *flight, ended bool, want error) {
	synctest.Wait()
	if len(f.result) == 0 {
		f.attempts, f.era, f.began, r.flights = f.attempts+1, r.era, time.Now(), append(r.flights, f)
		if ended {
			t.Fatalf("the call goes on, want it to end with %v", want)
		}
	} else if err := <-f.result; !ended || !errors.Is(err, want) {
		t.Fatalf("the call ended with %v, want ended = %v with %v", err, ended, want)
	}
}

func (r *trial) start(t *rapid.T) {
	refusal := r.admit()
	r.expect(t, launch(r.method), refusal != nil, refusal)
}

// end returns an action in which an attempt does this, and the call ends with
// want unless the outcome is a failure.
func (r *trial) end(o retry.Outcome, want error, do func(*flight) error) func(*rapid.T) {
	return func(t *rapid.T) {
		if len(r.flights) == 0 {
			r.start(t)
			return
		}
		i := rapid.IntRange(0, len(r.flights)-1).Draw(t, "call")
		f := r.flights[i]
		r.flights = slices.Delete(r.flights, i, i+1)
		f.next <- func() error { return do(f) }

		r.free++
		r.record(f.era, f.began, o)
		switch {
		case o == retry.OutcomeFailed:
			reason := r.retry(f.attempts)
			r.expect(t, f, reason != nil, reason)
			return
		case o == retry.OutcomeHealthy && f.attempts == 1:
			r.earn(r.ratio)
		case o == retry.OutcomeHealthy:
			r.earn(1)
		}
		r.expect(t, f, true, want)
	}
}

func TestGuardsAgreeWithTheirModel(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.steps": "100", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			equal(t, "setting "+name, f.Value.Set(value), nil)
		}
	}
	rapid.Check(t, func(drawn *rapid.T) {
		inBubble(t, drawn, func(t *rapid.T) {
			r := newTrial(t)
			defer func() {
				for _, f := range r.flights {
					f.next <- func() error { return nil }
				}
			}()
			t.Repeat(map[string]func(*rapid.T){
				"start":       r.start,
				"succeed":     r.end(retry.OutcomeHealthy, nil, func(*flight) error { return nil }),
				"permanent":   r.end(retry.OutcomeHealthy, errBoom, func(*flight) error { return errPermanent }),
				"transient":   r.end(retry.OutcomeFailed, nil, func(*flight) error { return errTransient }),
				"not applied": r.end(retry.OutcomeFailed, nil, func(*flight) error { return errNotApplied }),
				"cancel":      r.end(retry.OutcomeIgnored, context.Canceled, func(f *flight) error { f.cancel(); return errTransient }),
				"panic":       r.end(retry.OutcomeIgnored, errPanicked, func(*flight) error { panic("attempt") }),
				"sleep": func(t *rapid.T) {
					d := time.Duration(rapid.IntRange(1, 5).Draw(t, "quarters")) * 250 * ms
					time.Sleep(d)
					r.earn(d.Seconds())
				},
				"": func(t *rapid.T) {
					if state, tokens := r.breaker.State(), r.budget.Tokens(); state != r.visibleState() || tokens != r.tokens {
						t.Fatalf("%v with %v tokens, want %v with %v", state, tokens, r.visibleState(), r.tokens)
					}
				},
			})
		})
	})
}

// inBubble runs a property under synctest. rapid fails a case by a panic, which has to
// reach rapid's own goroutine.
func inBubble(t *testing.T, drawn *rapid.T, property func(*rapid.T)) {
	var failure any
	synctest.Test(t, func(*testing.T) {
		defer func() { failure = recover() }()
		property(drawn)
	})
	if failure != nil {
		panic(failure)
	}
}
