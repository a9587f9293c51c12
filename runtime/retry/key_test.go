package retry_test

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/retrygen/retrygen/runtime/retry"
	"github.com/retrygen/retrygen/runtime/retrywrap"
)

func named(name string, safety retry.Safety, opts ...retry.Option) *retry.Method {
	return retry.New(retry.Policy{Name: name, Safety: safety, Backoff: retry.Fixed{}}, opts...)
}

// keyOf returns the key that a call of m is given.
func keyOf(ctx context.Context, m *retry.Method, args ...retry.Arg) string {
	key, _ := retry.Call(ctx, m, func(ctx context.Context) (string, error) { return retry.IdempotencyKey(ctx), nil }, args...)
	return key
}

// inEachAttempt runs look in each attempt of a call that keeps failing.
func inEachAttempt[T any](ctx context.Context, m *retry.Method, look func(context.Context) T, args ...retry.Arg) (seen []T) {
	_ = retry.Do(ctx, m, func(ctx context.Context) error { seen = append(seen, look(ctx)); return errTransient }, args...)
	return seen
}

func distinct(t *testing.T, keys ...string) {
	t.Helper()
	if set := slices.Compact(slices.Sorted(slices.Values(keys))); len(set) != len(keys) || set[0] == "" {
		t.Errorf("keys %q are not all set and distinct", keys)
	}
}

func TestRetryKeepsItsKeyAndTheNextCallGetsANewOne(t *testing.T) {
	m := method(retry.KeyAuto)
	keys := inEachAttempt(t.Context(), m, retry.IdempotencyKey)
	equal(t, "keys", [3]string(keys), [3]string{keys[0], keys[0], keys[0]})
	distinct(t, keys[0], keyOf(t.Context(), m), keyOf(t.Context(), m))
}

func TestMethodWithoutAKeyGetsNone(t *testing.T) {
	equal(t, "outside a call", retry.IdempotencyKey(t.Context()), "")
	equal(t, "idempotent", keyOf(t.Context(), idempotent()), "")
	equal(t, "with a caller's key", keyOf(retry.WithIdempotencyKey(t.Context(), "k"), method(retry.Unmarked)), "")
}

func TestCallersKeyNamesOneOperation(t *testing.T) {
	charge, refund := named("Charge", retry.KeyAuto), named("Refund", retry.KeyAuto)
	ctx := retry.WithIdempotencyKey(t.Context(), "order-7")
	equal(t, "key", keyOf(ctx, charge), "order-7")
	equal(t, "key when called again", keyOf(ctx, charge), "order-7")
	equal(t, "another method's key when called again", keyOf(ctx, refund), keyOf(ctx, refund))
	distinct(t, "order-7", keyOf(ctx, refund))

	empty := retry.WithIdempotencyKey(t.Context(), "")
	distinct(t, keyOf(empty, charge), keyOf(empty, charge))
}

func TestCallersKeyPassesThroughAnUnkeyedMethodToOneOperation(t *testing.T) {
	charge := named("Charge", retry.KeyAuto)
	seen := inEachAttempt(retry.WithIdempotencyKey(t.Context(), "order-7"), idempotent(), func(ctx context.Context) [2]string {
		return [...]string{keyOf(ctx, charge), keyOf(ctx, charge)}
	})
	equal(t, "first key", seen[0][0], "order-7")
	equal(t, "keys of the retry", seen[1], seen[0])
	distinct(t, seen[0][:]...)
}

type secret string

func (secret) String() string { return "redacted" }

func TestKeyParameterMakesACallIdempotentOnlyWhenSet(t *testing.T) {
	for _, c := range []struct {
		arg  retry.Arg
		want string
	}{
		{retrywrap.Key("k"), "k"}, {retrywrap.Key(&[]string{"k"}[0]), "k"}, {retrywrap.Key(secret("k")), "k"},
		{retrywrap.Key(-7), "-7"}, {retrywrap.Key(uint8(7)), "7"},
		{retrywrap.Key([]byte{1, 255}), "01ff"}, {retrywrap.Key([2]byte{0, 1}), "0001"},
		{retrywrap.Key(netip.IPv6Loopback()), "::1"},
		{retrywrap.Key(""), ""}, {retrywrap.Key(new(string)), ""}, {retrywrap.Key((*string)(nil)), ""}, {retrywrap.Key(0), ""},
		{retrywrap.Key([]byte{}), ""}, {retrywrap.Key([16]byte{}), ""}, {retrywrap.Key(netip.Addr{}), ""}, {retrywrap.Key[any](nil), ""},
	} {
		want := []string{c.want, c.want, c.want}
		if c.want == "" {
			want = want[:1]
		}
		if got := inEachAttempt(t.Context(), method(retry.KeyParam), retry.IdempotencyKey, c.arg); !slices.Equal(got, want) {
			t.Errorf("keys of the attempts = %q, want %q", got, want)
		}
	}
}

func TestNestedCallsGetDistinctKeysThatARetryRepeats(t *testing.T) {
	order, charge, ship := named("Order", retry.KeyAuto), named("Charge", retry.KeyAuto), named("Ship", retry.Unmarked)
	steps := func(ctx context.Context) [5]string {
		deeper, _ := retry.Call(ctx, ship, func(ctx context.Context) (string, error) { return keyOf(ctx, charge), nil })
		return [...]string{retry.IdempotencyKey(ctx), keyOf(ctx, charge), keyOf(ctx, charge), keyOf(ctx, ship), deeper}
	}
	first, second := inEachAttempt(t.Context(), order, steps), inEachAttempt(t.Context(), order, steps)
	equal(t, "keys of the retry", first[1], first[0])
	distinct(t, append(first[0][:], second[0][:]...)...)
}

func TestMethodsGivenOneKeyParameterDeriveDifferentKeys(t *testing.T) {
	post := func(ctx context.Context) string { return keyOf(ctx, named("Post", retry.KeyAuto)) }
	under := func(outer string) string {
		return inEachAttempt(t.Context(), named(outer, retry.KeyParam), post, retrywrap.Key("order-7"))[0]
	}
	equal(t, "key when called again", under("Charge"), under("Charge"))
	distinct(t, under("Charge"), under("Refund"))
}

func TestRefusedNestedCallKeepsItsPlaceInTheOrderOfKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		put := named("Put", retry.Idempotent, retry.WithBreaker(tripped(1)))
		seen := inEachAttempt(t.Context(), method(retry.KeyAuto), func(ctx context.Context) [2]string {
			first := keyOf(ctx, put)
			time.Sleep(time.Second)
			return [...]string{first, keyOf(ctx, put)}
		})
		equal(t, "key of the refused call", seen[0][0], "")
		equal(t, "key of the second call in the retry", seen[1][1], seen[0][1])
	})
}

func TestNestedCallMayHaveAKeyOfItsOwn(t *testing.T) {
	seen := inEachAttempt(t.Context(), method(retry.KeyAuto), func(ctx context.Context) [2]string {
		return [...]string{
			keyOf(retry.WithIdempotencyKey(ctx, "supplied"), named("Charge", retry.KeyAuto)),
			keyOf(ctx, named("Ship", retry.KeyParam), retrywrap.Key("parameter")),
		}
	})
	equal(t, "keys", seen[0], [2]string{"supplied", "parameter"})
}

func TestAnOuterRetryNeverSendsANewKeyForAnInnerCallThatMayHaveWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		charge, sent := method(retry.KeyAuto), 0
		err := retry.Do(t.Context(), idempotent(retry.WithTimeout(time.Second)), func(ctx context.Context) error {
			return retry.Do(ctx, charge, func(ctx context.Context) error { sent++; return hang(ctx) })
		})
		stopped(t, err, retry.ErrDeadline, 1)
		equal(t, "keys sent", sent, 1)
	})
}

// Servers store these, so they never change.
func TestDerivedKeysKeepTheirBytes(t *testing.T) {
	order, charge, ship := named("shop.Orders.Place", retry.KeyAuto), named("shop.Payments.Charge", retry.KeyAuto), named("shop.Stock.Ship", retry.Unmarked)
	supplied := retry.WithIdempotencyKey(t.Context(), "order-7")
	got := inEachAttempt(supplied, order, func(ctx context.Context) []string {
		return []string{keyOf(ctx, charge), keyOf(ctx, charge), inEachAttempt(ctx, ship, func(ctx context.Context) string { return keyOf(ctx, charge) })[0]}
	})[0]
	got = append(got, keyOf(supplied, charge))
	got = append(got, inEachAttempt(t.Context(), named("Put", retry.KeyParam), func(ctx context.Context) string { return keyOf(ctx, charge) }, retrywrap.Key("é \"7\""))[0])
	got = append(got, inEachAttempt(retry.WithIdempotencyKey(t.Context(), "order-8"), idempotent(), func(ctx context.Context) []string {
		return []string{keyOf(ctx, charge), keyOf(ctx, charge)}
	})[0]...)
	want := []string{
		"62a97de09d1d81ee3dcac9b6fe90fc5c",
		"c6a7ac2195765cf6aa67eb9809a03f3a",
		"7e5537c65f380ad4450edb252adba69a",
		"cdd15510acca74f47073b4e35bc03eda",
		"d888ec54992188d24f3820c2f0f7b449",
		"order-8",
		"159075be809854985b72bd0c3a87446a",
	}
	if !slices.Equal(got, want) {
		t.Errorf("keys = %#v, want %q", got, want)
	}
}

func TestInnerCallWhoseKeyWentToOtherArgumentsStops(t *testing.T) {
	type payment struct {
		To     *string
		Amount int
		At     time.Time
	}
	outer, inner := method(retry.KeyAuto), retry.New(retry.Policy{Name: "Pay", Safety: retry.KeyAuto})
	for second, want := range map[string]error{"ab": nil, "ba": retry.ErrUnsafe, "b": retry.ErrUnsafe} {
		paid := map[string]string{}
		err := retry.Do(t.Context(), outer, func(ctx context.Context) error {
			for _, name := range strings.Split([]string{"a", second, second}[retry.Attempt(ctx)-1], "") {
				err := retry.Do(ctx, inner, func(ctx context.Context) error {
					paid[retry.IdempotencyKey(ctx)] = cmp.Or(paid[retry.IdempotencyKey(ctx)], name)
					return nil
				}, retry.Operands(&payment{&name, 5, time.Now()}))
				if err != nil {
					return err
				}
			}
			return []error{errTransient, nil, nil}[retry.Attempt(ctx)-1]
		})
		if !errors.Is(err, want) || err == nil && len(paid) != 2 {
			t.Errorf("then %q: got %v, and paid %v", second, err, paid)
		}
	}
}

func TestConflictIsTransientOnlyAfterAKeyedAttemptMayHaveBeenApplied(t *testing.T) {
	for _, c := range []struct {
		safety retry.Safety
		first  error
		want   int
	}{{retry.KeyAuto, errTransient, 3}, {retry.KeyAuto, errNotApplied, 2}, {retry.KeyAuto, status(409), 1}, {retry.Idempotent, errTransient, 2}} {
		attempts, _ := play(t.Context(), method(c.safety), c.first, status(409), nil)
		equal(t, "attempts", attempts, c.want)
	}
}
