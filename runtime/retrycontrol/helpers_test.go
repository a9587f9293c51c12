package retrycontrol_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrycontrol"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

var errDown = retry.Transient(errors.New("down"))

// A service is the methods of a wrapper, by name.
type service map[string]*retry.Method

// newService wraps the given methods, or else Get and List, which are idempotent, and Send, which is not.
func newService(c *retrycontrol.Control, name string, policies ...retry.Policy) service {
	if policies == nil {
		policies = []retry.Policy{{Name: "Get", Safety: retry.Idempotent}, {Name: "List", Safety: retry.Idempotent}, {Name: "Send"}}
	}
	byName := map[string]retry.Policy{}
	for _, p := range policies {
		byName[p.Name] = p
	}
	return retry.NewMethods(name, byName, c.Option())
}

// call makes a call whose every attempt returns err.
func (s service) call(ctx context.Context, method string, err error, args ...retry.Arg) (attempts int, _ error) {
	err = retry.Do(ctx, s[method], func(context.Context) error { attempts++; return err }, args...)
	return attempts, err
}

// attempts returns how many a call gets when they all fail.
func (s service) attempts(t *testing.T, method string) int {
	n, _ := s.call(t.Context(), method, errDown)
	return n
}

// refusal returns why a healthy call does not get through, or nil.
func (s service) refusal(t *testing.T, method string, args ...retry.Arg) error {
	_, err := s.call(t.Context(), method, nil, args...)
	return err
}

func (s service) failFor(t *testing.T, method, partition string) {
	_, _ = s.call(t.Context(), method, errDown, retrywrap.Partition(partition))
}

func set(t *testing.T, c *retrycontrol.Control, text string) {
	t.Helper()
	if err := c.Set(text); err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, c *retrycontrol.Control, name string) retrycontrol.Method {
	t.Helper()
	methods := c.Snapshot().Methods
	i := slices.IndexFunc(methods, func(m retrycontrol.Method) bool { return m.Name == name })
	if i < 0 {
		t.Fatalf("no method %s", name)
	}
	return methods[i]
}

// live returns the parts of a method's policy that live settings gave it.
func live(m retrycontrol.Method) string {
	var parts []string
	for _, s := range m.Policy {
		if s.Line > 0 {
			parts = append(parts, s.Text)
		}
	}
	return strings.Join(parts, "; ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func is(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got %v, want %v", err, target)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %.2000s", part, text)
		}
	}
}
