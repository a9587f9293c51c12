package retry

import (
	"cmp"

	"github.com/retrygen/retrygen/internal/setting"
	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// BudgetConfig configures a [Budget]. Zero fields take the defaults.
type BudgetConfig struct {
	Ratio float64 // tokens that a first-try success earns, up to 1000; default 0.2
	Burst int     // tokens that the budget holds, up to a billion; default 100
}

// A Budget keeps retries to a share of successful calls, so that an outage does
// not multiply the load. Make one with [NewBudget]. It is safe for concurrent use.
//
// It is a bucket of Burst tokens, full at first. A retry takes one and gets it
// back if the dependency answers. A hedge takes one for good. An answer at the
// first try adds Ratio, and one token trickles in each second, so that a quiet
// client is never starved.
type Budget guard.Budget

// NewBudget returns a full budget. It panics on a bad value.
func NewBudget(c BudgetConfig) *Budget {
	require(c.Ratio >= 0 && c.Ratio <= 1000, "a budget's Ratio must lie between 0 and 1000")
	require(c.Burst >= 0 && c.Burst <= 1e9, "a budget's Burst must lie between 0 and a billion")
	return (*Budget)(guard.NewBudget(cmp.Or(c.Ratio, setting.BudgetRatio), cmp.Or(c.Burst, setting.BudgetBurst)))
}

// Config returns what b was made with, and the defaults.
func (b *Budget) Config() BudgetConfig {
	ratio, burst := (*guard.Budget)(b).Config()
	return BudgetConfig{ratio, burst}
}

// Tokens returns how many retries the budget would allow now.
func (b *Budget) Tokens() float64 { return (*guard.Budget)(b).Tokens() }
