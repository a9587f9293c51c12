package templates

import (
	"slices"
	"strconv"

	"github.com/retrygen/retrygen/internal/model"
)

// newMethods returns the call that makes the methods, and adds the locals that it
// needs. A policy that several methods have is one of those.
func (c *constructor) newMethods(wrapper, opts string) string {
	policies, uses := map[*model.Method]string{}, map[string]int{}
	for _, m := range c.guarded {
		policies[m] = c.policy(m)
		uses[policies[m]]++
	}
	var entries []string
	for _, m := range c.guarded {
		policy := policies[m]
		if uses[policy] > 1 {
			name := unexport(safeties[m.Policy.Safety])
			policy = c.local(policy, c.retry("Policy")+policy, name, "like"+export(m.Name))
		}
		entries = append(entries, strconv.Quote(m.Name)+": "+policy)
	}
	byName := "map[string]" + c.retry("Policy") + multiline(entries)
	return c.retry("NewMethods", strconv.Quote(wrapper), byName, opts+"...")
}

// local returns the variable for key. The first call declares it with the given value.
func (c *constructor) local(key any, value string, wishes ...string) string {
	if c.variables[key] == "" {
		c.variables[key] = c.take(wishes...)
		c.locals = append(c.locals, c.variables[key]+" := "+value)
	}
	return c.variables[key]
}

var safeties = [...]string{"Unmarked", "Atomic", "Idempotent", "KeyAuto", "KeyParam"}

// policy writes m's retry.Policy without its type. Guards and rules are variables, so
// two methods get the same text only if they share their guards.
func (c *constructor) policy(m *model.Method) string {
	p := m.Policy
	shared := func(name string, key any, value string) string {
		if value == "" {
			return ""
		}
		return c.local(key, value, unexport(name), unexport(m.Name)+name)
	}
	rules := c.rules(p.Rules)
	fallback := ""
	if p.Fallback {
		fallback = c.fallbackParam + " != nil"
	}
	list := fields(
		"Safety", c.retry(safeties[p.Safety]),
		"MaxAttempts", c.attempts(p.MaxAttempts),
		"Backoff", c.backoff(p.Backoff),
		"MaxHint", c.duration(p.Backoff.MaxHint),
		"MaxElapsed", c.duration(p.MaxElapsed),
		"WaitOut", c.duration(p.WaitOut),
		"Timeout", c.duration(p.Timeout),
		"Deadline", c.duration(p.Deadline),
		"Hedge", c.duration(p.Hedge),
		"Rules", shared("Rules", rules, rules),
		"TransientAny", c.flag(p.TransientAny),
		"LastError", c.flag(p.LastError),
		"Breaker", shared("Breaker", p.Breaker, c.breaker(p.Breaker)),
		"NoBreaker", c.flag(p.Breaker != nil && p.Breaker.Off),
		"Budget", shared("Budget", p.Budget, c.budget(p.Budget)),
		"NoBudget", c.flag(p.Budget != nil && p.Budget.Off),
		"Bulkhead", shared("Bulkhead", p.Bulkhead, c.bulkhead(p.Bulkhead)),
		"RateLimit", shared("RateLimit", p.RateLimit, c.rateLimit(p.RateLimit)),
		"MaxPartitions", number(p.MaxPartitions),
		"Outlives", c.flag(m.Held != nil),
		"KeepsContext", c.flag(m.MayKeep && m.Held == nil && !p.Uninterruptible),
		"Reads", c.flag(m.Reads),
		"Uninterruptible", c.flag(p.Uninterruptible),
		"AlwaysAttempt", c.flag(m.ResultError == model.LastResult),
		"Fallback", fallback,
	)
	if line := inline(list); len(line) <= shortPolicy {
		return line
	}
	return multiline(list)
}

// shortPolicy is the longest policy that is written on one line, in bytes.
const shortPolicy = 80

// fields takes names and values by turns, and returns the fields whose value is not "".
func fields(pairs ...string) (list []string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			list = append(list, pair[0]+": "+pair[1])
		}
	}
	return list
}
