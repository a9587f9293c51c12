package hold

import (
	"context"
	"reflect"
	"runtime"
	"sync"
	"weak"
)

// A link joins a Scope's Done channel to the parent context.
//
// A result may never let go of its context, and the parent may last as long as the program.
// So once the attempt has returned, the link refers only weakly to the channel. Whoever could
// still notice a cancellation keeps the channel alive, and when nobody does, the link leaves
// the parent.
type link struct {
	children context.Context // what contexts derived from the Scope wait on
	cancel   context.CancelFunc

	mu       sync.Mutex
	unlink   func() bool   // from the parent; nil if that never ends
	done     chan struct{} // nil once it is closed, or held weakly
	weakDone weak.Pointer[byte]
}

func newLink(parent context.Context, done chan struct{}) *link {
	l := &link{done: done}
	l.children, l.cancel = context.WithCancel(context.Background())
	if parent.Done() != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.unlink = context.AfterFunc(canceller(parent), l.end)
	}
	return l
}

// end closes the channel. l may be nil.
func (l *link) end() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.weakDone.Value(); p != nil {
		l.done = channelAt(p)
	}
	if l.done != nil {
		close(l.done)
	}
	l.done, l.weakDone = nil, weak.Pointer[byte]{}
	l.cancel()
	if l.unlink != nil {
		l.unlink()
	}
}

// weaken leaves it to the channel's users to keep it linked to the parent. l may be nil.
func (l *link) weaken() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unlink != nil && l.done != nil {
		p := addressOf(l.done)
		l.done, l.weakDone = nil, weak.Make(p)
		runtime.AddCleanup(p, (*link).end, l)
	}
}

// A channel is a pointer, but package weak does not take one. These two convert between them,
// unchecked. Nothing else can tell that a goroutine which has dropped the context still waits
// on its Done channel.

func addressOf(c chan struct{}) *byte { return (*byte)(reflect.ValueOf(c).UnsafePointer()) }

func channelAt(p *byte) chan struct{} { return *(*chan struct{})(reflect.ValueOf(&p).UnsafePointer()) }
