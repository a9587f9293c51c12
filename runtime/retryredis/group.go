package retryredis

import (
	"net/url"
	"slices"
	"strings"
)

// groups are a wrapper's guards of one kind, by method. The lock named sharing guards them.
type groups struct {
	declared map[string]*group // as the directives and options gave them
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
	if gs.declared == nil {
		*gs = groups{map[string]*group{}, map[string]*group{}}
	}
	if _, known := gs.declared[method]; !known {
		gs.declared[method] = g
	}
	gs.current[method] = g
}

// name returns the part of a key that stands for g. Stored keys depend on it.
func (g *group) name() string {
	sharing.Lock()
	defer sharing.Unlock()
	methods := g.members(g.all.declared)
	if methods == nil {
		methods = g.members(g.all.current)
	}
	if methods != nil {
		g.latest = g.all.name(methods)
	}
	return g.latest
}

// name names a guard of these methods. A live guard goes on from the one that it replaces,
// if both have the same methods.
func (gs *groups) name(methods []string) string {
	first, declared := url.QueryEscape(methods[0]), gs.declared[methods[0]]
	if declared == nil || !slices.Equal(methods, declared.members(gs.declared)) {
		return first + "@live"
	}
	if len(methods) == 1 {
		return first
	}
	dot := strings.LastIndexByte(first, '.')
	seen := map[*group]bool{}
	for _, other := range gs.declared {
		if dot < 0 || seen[other] && other != nil && other != declared {
			return first + "+"
		}
		seen[other] = true
	}
	return first[:dot] + ".*"
}

// members returns the methods that have g, sorted.
func (g *group) members(byMethod map[string]*group) (methods []string) {
	for method, has := range byMethod {
		if has == g {
			methods = append(methods, method)
		}
	}
	slices.Sort(methods)
	return methods
}
