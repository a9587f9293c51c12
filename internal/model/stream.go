package model

// A Stream is the result or parameter through which a call goes on after it has opened.
type Stream struct {
	Kind   StreamKind
	Place  Place     // a parameter for Sink and Writer, and otherwise a result
	Item   Type      // for Iterator and Receiver
	Resume *Resume   // nil if it is retried only before its first item
	Kept   []string  // by parameter, how to copy one that the caller could change before a later attempt
	Info   *Place    // for Reader, the result that may describe the object
	Proxy  *Proxy    // for Receiver
	Sink   Signature // for Sink
	Stops  bool      // Sink returns a bool
	ItemAt int       // which parameter of Sink is the item
	Total  *Place    // for Sink and Writer, the result that may count what was delivered

	// OwnsCarrier says that each attempt needs a copy of the parameter that carries the context.
	OwnsCarrier bool
}

// The ways to copy a parameter.
const (
	CopyPointer = "Copy"
	CopySlice   = "slices"
	CopyMap     = "maps"
)

// A StreamKind is a way to deliver items or bytes.
type StreamKind uint8

// The kinds of stream.
const (
	Iterator StreamKind = iota
	Receiver
	Reader
	Sink
	Writer
)

// Pushed reports whether the method returns only when the stream has ended.
func (s *Stream) Pushed() bool { return s.Kind == Sink || s.Kind == Writer }

// Resume says how a parameter is moved on.
type Resume struct {
	Text     string // the directive, without its name
	Param    Position
	From     *Position // in an item; nil if Param is a count
	Elements bool      // an item counts as its length
	Counted  []Step    // or as that of this field
	Pages    bool      // From is in the last element of an item
	Mutable  bool      // From is not comparable, or is a pointer
	Convert  Type      // Param's type, if From is of another
	Length   *Position // a parameter that shrinks as Param grows
}

// A Position is a place that holds a position, or points to one.
type Position struct {
	Place
	Pointer bool
}

// A Proxy implements an interface that has Recv, with the streams of all attempts.
type Proxy struct {
	Type, Item Type
	Methods    []ProxyMethod
}

// A ProxyMethod is a method of a Proxy.
type ProxyMethod struct {
	Signature
	Role Role
}

// A Role is what a method does to a stream.
type Role uint8

// The roles.
const (
	Asks         Role = iota // it takes no item, so the current stream can answer
	Receives                 // Recv
	ReceivesInto             // RecvMsg
	Ends
)
