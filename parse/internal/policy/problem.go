package policy

import (
	"fmt"
	"strings"
)

// A Problem is an obstacle to a directive: what is wrong, and what to write instead.
type Problem struct {
	subject string // the method that reason goes on from, or ""
	reason  string
	fix     string

	// These are about an obstacle to a default. A surprising one is worth a warning, and a
	// routine one not even a note.
	surprising, Routine bool
	question            bool
}

// NewProblem returns a problem with the given reason. Its fix is to remove the directive.
func NewProblem(format string, args ...any) *Problem {
	return &Problem{reason: fmt.Sprintf(format, args...), fix: "remove the directive"}
}

// Fixf gives p another fix.
func (p *Problem) Fixf(format string, args ...any) *Problem {
	p.fix = fmt.Sprintf(format, args...)
	return p
}

// Asks is Fixf for a question, which is an error even for a default, since only the author can answer it.
func (p *Problem) Asks(format string, args ...any) *Problem {
	p.question = true
	return p.Fixf(format, args...)
}

// IsQuestion reports whether p, which may be nil, is a question.
func (p *Problem) IsQuestion() bool { return p != nil && p.question }

// AsSurprise marks p, which may be nil, as surprising.
func (p *Problem) AsSurprise() *Problem {
	if p != nil {
		p.surprising = true
	}
	return p
}

func (p *Problem) String() string { return strings.TrimSpace(p.subject+" "+p.reason) + "; " + p.fix }

// Note returns the reason for a list of methods, where "it" stands for the name.
func (p *Problem) Note() string {
	if p.subject == "" {
		return p.reason
	}
	return "it " + p.reason
}
