package retryredis

import (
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
	version  int               // counts changes, so that names are worked out again
}

// A group is the methods that share a guard. It gives the guard a name that is the same
// in every process, and that as a rule stays when the interface gains a method. A guard
// that several wrappers have is named by the first.
type group struct {
	all     *groups
	cached  string
	version int // of all, when cached was worked out
}

func (gs *groups) add() *group { return &group{all: gs} }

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
	gs.version++
}

// name returns the part of a key that stands for g. Stored keys depend on it.
func (g *group) name() string {
	gs := g.all
	gs.mu.Lock()
	defer gs.mu.Unlock()
	if g.version == gs.version {
		return g.cached
	}
	g.version = gs.version
	if methods := members(gs.declared, g); methods != nil {
		g.cached = gs.declaredName(g, methods)
	} else if methods = members(gs.current, g); methods != nil {
		// A live guard goes on from the one that it replaces, if both have the same methods.
		if replaced := gs.declared[methods[0]]; replaced != nil && slices.Equal(methods, members(gs.declared, replaced)) {
			g.cached = gs.declaredName(replaced, methods)
		} else {
			g.cached = url.QueryEscape(methods[0]) + "@live"
		}
	}
	if g.cached == "" {
		g.cached = "@unnamed" // its methods have no name, or have all moved on before its first use
	}
	return g.cached
}

func (gs *groups) declaredName(g *group, methods []string) string {
	first := url.QueryEscape(methods[0])
	if len(methods) == 1 {
		return first
	}
	dot := strings.LastIndexByte(first, '.')
	if dot < 0 || gs.sharedBesides(g) {
		return first + "+"
	}
	return first[:dot] + ".*"
}

// sharedBesides reports whether some guard other than g was declared for several methods.
func (gs *groups) sharedBesides(g *group) bool {
	seen := map[*group]bool{}
	for _, other := range gs.declared {
		if other != nil && other != g && seen[other] {
			return true
		}
		seen[other] = true
	}
	return false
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
