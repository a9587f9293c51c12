package retryredis

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// groups are a wrapper's guards of one kind.
type groups struct {
	mu       sync.Mutex
	declared map[string]*group // by method, as the directives and options gave them
	current  map[string]*group // as live settings have changed them
}

// A group is the methods that share a guard. It gives the guard a name that is the same
// in every process, and that as a rule stays when the interface gains a method. A guard
// that several wrappers have is named by the first.
type group struct {
	all    *groups
	latest string // its name, which stays if all its methods move on
}

// assign notes that method now has g, which may be nil.
func (gs *groups) assign(method string, g *group) {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	if gs.declared == nil {
		gs.declared, gs.current = map[string]*group{}, map[string]*group{}
	}
	if _, known := gs.declared[method]; !known {
		gs.declared[method] = g
	}
	gs.current[method] = g
}

// name returns the part of a key that stands for g. Stored keys depend on it.
func (g *group) name() string {
	gs := g.all
	gs.mu.Lock()
	defer gs.mu.Unlock()
	if methods := members(gs.declared, g); methods != nil {
		g.latest = gs.declaredName(methods)
	} else if methods = members(gs.current, g); methods != nil {
		g.latest = url.QueryEscape(methods[0]) + "@live"
		// A live guard goes on from the one that it replaces, if both have the same methods.
		if replaced := gs.declared[methods[0]]; replaced != nil && slices.Equal(methods, members(gs.declared, replaced)) {
			g.latest = gs.declaredName(methods)
		}
	}
	return cmp.Or(g.latest, "@unnamed") // its methods all moved on before its first use
}

// declaredName names the guard that was declared for these methods.
func (gs *groups) declaredName(methods []string) string {
	first := url.QueryEscape(methods[0])
	if len(methods) == 1 {
		return first
	}
	dot := strings.LastIndexByte(first, '.')
	seen := map[*group]bool{}
	for _, other := range gs.declared {
		if dot < 0 || seen[other] && other != nil && other != gs.declared[methods[0]] {
			return first + "+"
		}
		seen[other] = true
	}
	return first[:dot] + ".*"
}

// members returns the methods that have g, sorted.
func members(byMethod map[string]*group, g *group) (methods []string) {
	for method, has := range byMethod {
		if has == g {
			methods = append(methods, method)
		}
	}
	slices.Sort(methods)
	return methods
}
