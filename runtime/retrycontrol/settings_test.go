package retrycontrol_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrycontrol"
)

type ownBackoff struct{}

func (ownBackoff) Delay(int, time.Duration) time.Duration { return 0 }

func mixedService(c *retrycontrol.Control) service {
	return newService(c, "shop.Payments",
		retry.Policy{Name: "Get", Safety: retry.Idempotent, Timeout: time.Second, Hedge: time.Second},
		retry.Policy{Name: "Payout", Safety: retry.Atomic, Backoff: retry.Linear{Base: time.Second}, MaxHint: time.Minute},
		retry.Policy{Name: "Poll", Safety: retry.Idempotent, Backoff: ownBackoff{}, Uninterruptible: true},
		retry.Policy{Name: "Send", Uninterruptible: true},
	)
}

var withoutDefaults = strings.NewReplacer(
	" multiplier=2", "", " jitter=full", "", " jitter=equal", "", " jitter=none", "", " max-hint=30s", "", " burst=100", " burst=100", " burst=1", "",
)

func TestFolding(t *testing.T) {
	const two, linear = "max-attempts 2", "backoff linear base=1s cap="
	for text, want := range map[string][4]string{ // for Get, Payout, Poll and Send
		"":                                   {},
		two:                                  {two, two, two},
		two + " methods=Pay*":                {1: two},
		two + " methods=Payments.P*":         {1: two, 2: two},
		two + " methods=shop.*.Get,Poll":     {two, "", two},
		two + " methods=other.*.Get,Shop.*":  {},
		two + " methods=shop.*":              {two, two, two},
		two + " methods=Get; max-attempts 7": {two, "max-attempts 7", "max-attempts 7"},
		"hedge 2s methods=*; hedge 3s methods=G*":  {"hedge 3s"},
		"hedge 3s methods=G*; hedge 2s methods=*":  {"hedge 2s"},
		"max-attempts unlimited methods=Poll,Send": {2: "max-attempts unlimited"},

		"timeout 2s":                  {"timeout 2s", "timeout 2s"},
		"timeout off methods=Get":     {"timeout off"},
		"deadline 2s":                 {"deadline 2s", "deadline 2s", "deadline 2s"},
		"max-elapsed 2s methods=Poll": {2: "max-elapsed 2s"},

		"backoff cap=2s":                 {"backoff exponential base=100ms cap=2s", linear + "2s max-hint=1m0s"},
		"backoff cap=50ms":               {"backoff exponential base=50ms cap=50ms"},
		"backoff max-hint=1s methods=P*": {1: linear + "5s max-hint=1s", 2: "backoff (a retrycontrol_test.ownBackoff) max-hint=1s"},
		"backoff fixed 0s methods=P*":    {1: "backoff fixed 0s", 2: "backoff fixed 0s"},
		"backoff multiplier=1.5":         {"backoff exponential base=100ms cap=5s multiplier=1.5"},
		"backoff jitter=none methods=Poll; backoff decorrelated base=1s": {
			"backoff decorrelated base=1s cap=5s", "backoff decorrelated base=1s cap=5s", "backoff decorrelated base=1s cap=5s",
		},

		"breaker rate=57% probes=2 methods=Send":          {3: "breaker rate=57% min=20 window=2s cooldown=1s probes=2"},
		"breaker off methods=Get; budget off methods=Get": {"breaker off; budget off"},
		"budget ratio=0.07% methods=Send":                 {3: "budget ratio=0.07% burst=100"},
		"bulkhead 3 wait=1s methods=Send":                 {3: "bulkhead 3 wait=1s"},
		"rate-limit 7/m burst=2 wait=0s methods=Send":     {3: "rate-limit 7/m burst=2 wait=0s"},
		"rate-limit 300000/s methods=Send":                {3: "rate-limit 300000/s"},
	} {
		c := retrycontrol.New()
		before := mixedService(c)
		set(t, c, "timeout 9s; max-attempts 9; backoff fixed 9s; breaker open; bulkhead 9")
		set(t, c, text)
		after := mixedService(c)
		methods := c.Snapshot().Methods
		equal(t, len(methods), 8)
		for i, m := range methods { // by name, and then by wrapper
			if got := withoutDefaults.Replace(live(m)); got != want[i/2] {
				t.Errorf("%q: %s of wrapper %d has %q, want %q", text, m.Name, m.Wrapper, got, want[i/2])
			}
			if !reflect.DeepEqual(m.Policy, methods[i/2*2].Policy) {
				t.Errorf("%q: %s keeps some of an earlier text", text, m.Name)
			}
		}
		runtime.KeepAlive([]service{before, after})
	}
}

func TestSpellingMakesNoDifference(t *testing.T) {
	for _, text := range []string{
		"timeout 2s methods=Payments.Get\nmax-attempts 1",
		"\ufefftimeout 2s methods=Payments.Get\r\n\r\nmax-attempts 1\r\n",
		"timeout 2s methods=Payments.Get\rmax-attempts 1\r",
		"TIMEOUT 2S METHODS=PAYMENTS.GET; Max-Attempts=1;",
		"//retry:timeout 2s methods=payments.get\n// retry: max-attempts 1 // for now; see the ticket",
		"# Retry: less\n// Retry: less; much less\n\ttimeout\u00a02s  methods = Payments.Get, # slow\n// timeout 9s\nmax-attempts 1",
	} {
		c := retrycontrol.New()
		s := newService(c, "shop.Payments")
		set(t, c, text)
		equal(t, live(find(t, c, "shop.Payments.Get")), "max-attempts 1; timeout 2s")
		equal(t, live(find(t, c, "shop.Payments.List")), "max-attempts 1")
		equal(t, s.attempts(t, "Get"), 1)
		equal(t, c.String(), text)
	}
}

func TestBadTextChangesNothing(t *testing.T) {
	c := retrycontrol.New()
	s := newService(c, "shop.Payments")
	set(t, c, "max-attempts 1")
	before := c.Snapshot()
	for bad, why := range map[string]string{
		"timeout 5":               `line 3, column 9: bad duration "5"`,
		"hedge 1s; timout 5s":     `line 3, column 11: unknown directive "timout"; did you mean "timeout"?`,
		"max-attempts 1":          `line 3, column 1: "max-attempts 1" conflicts with "max-attempts 5" on line 1`,
		"timeout 1s methods=[":    "line 3, column 20: bad glob",
		"idempotent":              "line 3, column 1: idempotent cannot be set while the program runs, since it decides what is safe to repeat",
		"atomic methods=Send":     "safe to repeat",
		"once":                    "safe to repeat",
		"skip":                    "safe to repeat",
		"idempotent key=auto":     "safe to repeat",
		"replayable w":            "safe to repeat",
		"transient any":           "which failures are safe to retry",
		"not-applied io.EOF":      "which failures are safe to retry",
		"partition host":          "generated code",
		"fallback off":            "generated code",
		"t\x00i\x00":              "line 3: the text has a zero byte",
		strings.Repeat("x\n", 99): "line 3, column 1",

		strings.Repeat("\n", retrycontrol.MaxSize): "the limit is 65536",
	} {
		contains(t, fmt.Sprint(c.Set("max-attempts 5\r\n\r\n"+bad)), why)
		if !reflect.DeepEqual(c.Snapshot(), before) {
			t.Errorf("%.40q changed something", bad)
		}
	}
	equal(t, s.attempts(t, "Get"), 1)
}

func TestLinesThatHaveNoEffectAreListed(t *testing.T) {
	c := retrycontrol.New()
	set(t, c, "max-attempts 1")
	equal(t, c.Snapshot().Unmatched[0].Problem, "no wrapper has this control")
	s := mixedService(c)
	for text, want := range map[string]string{
		"max-attempts 1":                   "",
		"hedge 1s methods=Get,Lsit":        "Lsit matches no Method",
		"max-attempts 5 methods=Send":      "shop.Payments.Send is unmarked",
		"timeout 1s methods=Poll":          "shop.Payments.Poll cannot be interrupted",
		"hedge 1s methods=P*":              "has no hedge directive",
		"backoff cap=1ms methods=Payout":   "has a backoff that it cannot adjust",
		"timeout 1s; timeout 2s methods=*": "other lines are nearer",
	} {
		set(t, c, "\n"+text)
		unmatched := c.Snapshot().Unmatched
		if equal(t, len(unmatched), min(len(want), 1)); len(unmatched) > 0 {
			equal(t, unmatched[0].Number, 2)
			contains(t, unmatched[0].Problem, want)
		}
	}
	runtime.KeepAlive(s)
}

func TestAGlobMatchesAClosureWithASlashInItsName(t *testing.T) {
	c := retrycontrol.New()
	s := service{"it": retry.New(retry.Policy{Name: "GET /users", Safety: retry.Idempotent}, c.Option())}
	set(t, c, "max-attempts 1 methods=GET*")
	equal(t, s.attempts(t, "it"), 1)
}

func TestTheZeroControlTakesAFlagOrAConfiguration(t *testing.T) {
	var config struct{ Retry retrycontrol.Control }
	s := newService(&config.Retry, "shop.Payments")

	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Var(&config.Retry, "retry", "")
	flags.PrintDefaults()
	contains(t, fmt.Sprint(flags.Parse([]string{"-retry", "max-attempts none"})), "line 1")
	is(t, flags.Parse([]string{"-retry", "max-attempts 1"}), nil)
	equal(t, s.attempts(t, "Get"), 1)

	const text = `{"Retry":"max-attempts 5; backoff fixed 0s"}`
	is(t, json.Unmarshal([]byte(text), &config), nil)
	equal(t, s.attempts(t, "Get"), 5)
	saved, _ := json.Marshal(&config)
	equal(t, string(saved), text)
}

func FuzzSet(f *testing.F) {
	for _, text := range []string{
		"max-attempts unlimited; max-elapsed 1s\r\nbackoff linear base=1s cap=2s jitter=none max-hint=1s",
		"backoff cap=1ns methods=P*; backoff multiplier=1e6 base=2562047h", "timeout 1ns # x\ndeadline off // y\nhedge 1s methods=*.[a-z]et",
		"//retry:breaker failures=1 cooldown=1h; breaker open methods=Send", "breaker rate=100% min=1 window=1ns probes=1000000",
		"budget ratio=100000% burst=1000000; bulkhead 1 wait=0s", "rate-limit 0.01/h burst=1000000 wait=1s; rate-limit 1e6/s methods=Get", "idempotent",
	} {
		f.Add(text)
	}
	positioned := regexp.MustCompile(`^retrycontrol: (line \d+|the settings are)`)
	f.Fuzz(func(t *testing.T, text string) {
		synctest.Test(t, func(t *testing.T) {
			c := retrycontrol.New()
			s := mixedService(c)
			source := c.Snapshot().Methods
			if err := c.Set(text); err != nil && (!positioned.MatchString(err.Error()) || c.String() != "") {
				t.Fatal(err)
			}
			if _, err := json.Marshal(c.Snapshot()); err != nil {
				t.Fatal(err)
			}
			set(t, c, "")
			if got := c.Snapshot().Methods; !reflect.DeepEqual(got, source) {
				t.Fatalf("an empty text leaves %+v", got)
			}
			if _ = c.Set(text); s.attempts(t, "Send") > 1 {
				t.Fatal("an unmarked method was retried")
			}
		})
	})
}
