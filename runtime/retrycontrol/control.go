package retrycontrol

import (
	"fmt"
	"sync"
	"time"
	"weak"

	"github.com/retrygen/retrygen/runtime/retry"
)

// A Control changes the settings of wrappers while they run, and reports their
// state. It is a [flag.Value] and an [encoding.TextUnmarshaler]. The zero value is
// ready for use. It is safe for concurrent use, must not be copied once used, starts
// no goroutine, and keeps no wrapper alive.
type Control struct {
	mu      sync.Mutex
	text    string
	lines   []*line // of text, farthest first
	changed time.Time
	refused error // the latest text, if that was bad

	wrappers []weak.Pointer[wrapper] // oldest first
	sweepAt  int                     // the length at which the dead are next taken out
	made     int
	clock    clock
}

// New returns a Control with no settings.
func New() *Control { return new(Control) }

// Option puts a wrapper under c. Give it to any number of constructors, before or
// after [Control.Set]. Of two controls on one wrapper, the later counts.
func (c *Control) Option() retry.Option { return retry.WithControl(c.attach) }

// Set replaces the settings with text, whose form the package comment gives. An
// empty text restores what the directives and options said. If any line is bad,
// nothing changes, and the error names the first such line.
func (c *Control) Set(text string) error {
	lines, err := parse(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refused = err; err != nil {
		return fmt.Errorf("retrycontrol: %w", err)
	}
	if text == c.text {
		return nil
	}
	c.text, c.lines, c.changed = text, lines, time.Now()
	for _, w := range c.sweep() {
		w.apply(lines)
	}
	return nil
}

// String returns the text that is in force.
func (c *Control) String() string {
	if c == nil {
		return ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text
}

// UnmarshalText is [Control.Set], for a Control in a configuration struct.
func (c *Control) UnmarshalText(text []byte) error { return c.Set(string(text)) }

// MarshalText returns the text that is in force.
func (c *Control) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

func (c *Control) attach(targets []*retry.Method) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.wrappers) >= c.sweepAt {
		c.sweep()
	}
	c.made++
	w := &wrapper{number: c.made}
	for _, target := range targets {
		source := target.Policy()
		w.methods = append(w.methods, &method{
			Method: target, wrapper: w, name: splitName(source.Name), source: source,
			counter: &counter{clock: &c.clock, windows: make([]window, 1)},
		})
	}
	w.apply(c.lines)
	c.wrappers = append(c.wrappers, weak.Make(w))
}

// sweep forgets the wrappers that have been collected, and returns the rest, oldest first.
func (c *Control) sweep() (live []*wrapper) {
	var kept []weak.Pointer[wrapper]
	for _, pointer := range c.wrappers {
		if w := pointer.Value(); w != nil {
			kept = append(kept, pointer)
			live = append(live, w)
		}
	}
	c.wrappers, c.sweepAt = kept, 2*len(live)+16
	return live
}
