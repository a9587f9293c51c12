// Package setting holds what the generator, the runtime and live settings must agree on:
// the default of each setting, and which methods a setting fits.
package setting

// A Method is what decides which settings fit a method.
type Method struct {
	Retried       bool // it is marked atomic or idempotent
	Interruptible bool // an attempt can be given a context that expires
	Hedged        bool // its attempts may run at once
}

// A Misfit is why a setting cannot work for a method. It reads on from the method's name.
type Misfit string

// The misfits.
const (
	Fits            Misfit = ""
	NeverRetried    Misfit = "is unmarked, so it is never retried"
	Uninterruptible Misfit = "cannot be interrupted"
	NotHedged       Misfit = "has no hedge directive"
)

// Misfit says why the setting of the named directive cannot work for m.
func (m Method) Misfit(directive string) Misfit {
	switch directive {
	case "max-attempts", "max-elapsed", "backoff":
		if !m.Retried {
			return NeverRetried
		}
	case "timeout":
		if !m.Interruptible {
			return Uninterruptible
		}
	case "deadline": // it can also bound retries alone
		if !m.Interruptible && !m.Retried {
			return Uninterruptible
		}
	case "hedge":
		if !m.Hedged {
			return NotHedged
		}
	}
	return Fits
}
