package partition

import (
	"sync"

	"github.com/retrygen/retrygen/runtime/internal/guard"
)

// copies are one wrapper's guards for each value. Methods that share a guard share its
// copy too, which is kept while any of their sets has it.
type copies struct {
	mu  sync.Mutex
	all map[copyKey]*guardCopy
}

type copyKey struct {
	original guard.Guard
	id       valueID
}

type guardCopy struct {
	guard guard.Guard
	sets  int
}

// acquire returns the guards for a value of the method whose own set is given.
func (c *copies) acquire(own *guard.Set, id valueID) [guard.Kinds]guard.Guard {
	c.mu.Lock()
	defer c.mu.Unlock()
	guards := own.Local
	for kind, g := range guards {
		original, ok := g.(interface{ Fresh() guard.Guard })
		if !ok || g == own.Method.Passed[kind] {
			continue
		}
		key := copyKey{g, id}
		if c.all[key] == nil {
			c.all[key] = &guardCopy{guard: original.Fresh()}
		}
		c.all[key].sets++
		guards[kind] = c.all[key].guard
	}
	return guards
}

// release gives up the copies that s has.
func (c *copies) release(s *guard.Set, id valueID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for kind, original := range s.Own.Local {
		if s.Local[kind] == original {
			continue
		}
		key := copyKey{original, id}
		c.all[key].sets--
		if c.all[key].sets == 0 {
			delete(c.all, key)
		}
	}
}
