package classify

import (
	"reflect"
	"slices"
	"sync"
)

// A shape is what the rules can read from the values of one type. Searching a type
// for a name is slow, and most names are missing from most types, so it is done once.
type shape struct {
	pkg    string           // the import path of the type, or of the one that it points to
	fields map[string][]int // the index of each field, promoted ones too

	// Each of these lists has the methods and fields of one meaning, the likeliest first.
	statuses, codes, waits, retryFlags []getter

	code, status, details, message, grpcStatus, proto, typeName, bytes getter // methods
}

var shapes sync.Map // from reflect.Type to *shape

func shapeOf(t reflect.Type) *shape {
	s, ok := shapes.Load(t)
	if !ok {
		s, _ = shapes.LoadOrStore(t, newShape(t))
	}
	return s.(*shape)
}

// newShape gives each MethodByName a constant, which leaves the linker free to drop
// the methods that have other names.
func newShape(t reflect.Type) *shape {
	s := &shape{
		code: method(t.MethodByName("Code")), status: method(t.MethodByName("Status")),
		details: method(t.MethodByName("Details")), message: method(t.MethodByName("Message")),
		grpcStatus: method(t.MethodByName("GRPCStatus")), proto: method(t.MethodByName("Proto")),
		typeName: method(t.MethodByName("Type")), bytes: method(t.MethodByName("Bytes")),
	}
	named := t
	if t.Kind() == reflect.Pointer {
		named = t.Elem()
	}
	if s.pkg = named.PkgPath(); named.Kind() == reflect.Struct {
		s.fields = map[string][]int{}
		for _, f := range reflect.VisibleFields(named) {
			s.fields[f.Name] = f.Index
		}
	}
	field := func(name string) getter { return getter{index: s.fields[name]} }

	s.statuses = present(
		method(t.MethodByName("StatusCode")), method(t.MethodByName("GetStatusCode")),
		method(t.MethodByName("HTTPStatusCode")), method(t.MethodByName("GetHTTPStatusCode")),
		method(t.MethodByName("HttpStatusCode")), method(t.MethodByName("GetHttpStatusCode")),
		method(t.MethodByName("HTTPStatus")), method(t.MethodByName("GetHTTPStatus")), method(t.MethodByName("HttpStatus")),
		method(t.MethodByName("HTTPCode")), method(t.MethodByName("GetStatus")), s.status,
		field("StatusCode"), field("HTTPStatusCode"), field("HttpStatusCode"),
		field("HTTPStatus"), field("HttpStatus"), field("HTTPCode"), field("Status"),
	)
	s.codes = present(
		s.code, method(t.MethodByName("ErrorCode")), field("Code"), field("ErrorCode"),
		s.typeName, field("Type"), // LLM APIs, Stripe
		field("Status"), // Gemini
		field("Err"),    // Slack
	)
	s.waits = present(method(t.MethodByName("RetryAfter")), method(t.MethodByName("GetRetryAfter")), field("RetryAfter"))
	s.retryFlags = present(
		method(t.MethodByName("Retryable")), method(t.MethodByName("IsRetryable")), method(t.MethodByName("RetryableError")),
		method(t.MethodByName("Retriable")), method(t.MethodByName("IsRetriable")), method(t.MethodByName("Temporary")),
		field("Retryable"), field("Retriable"),
	)
	return s
}

// A getter is a method that takes nothing and returns one value, or a field. The zero
// getter stands for one that the type lacks.
type getter struct {
	method reflect.Value // takes the receiver
	index  []int
}

func method(m reflect.Method, ok bool) getter {
	if !ok || m.Type.NumIn() != 1 || m.Type.NumOut() != 1 {
		return getter{}
	}
	return getter{method: m.Func}
}

func (g getter) missing() bool { return g.index == nil && !g.method.IsValid() }

// resultPackage returns the import path of the type that a method returns.
func (g getter) resultPackage() string {
	if !g.method.IsValid() {
		return ""
	}
	return g.method.Type().Out(0).PkgPath()
}

func present(all ...getter) []getter { return slices.Clone(slices.DeleteFunc(all, getter.missing)) }

// An object is a value with its type's shape. Where there is nothing to be had, its
// methods answer with the zero Value.
type object struct {
	value reflect.Value
	*shape
}

var noShape shape

func objectOf(v reflect.Value) object {
	if !v.IsValid() {
		return object{v, &noShape}
	}
	return object{v, shapeOf(v.Type())}
}

func (o object) get(g getter) reflect.Value {
	if g.method.IsValid() {
		return g.method.Call([]reflect.Value{o.value})[0]
	}
	return o.at(g.index)
}

// field returns the named field of a struct or of a pointer to one.
func (o object) field(name string) reflect.Value { return o.at(o.fields[name]) }

func (o object) at(index []int) reflect.Value {
	if index == nil || isNilPointer(o.value) {
		return reflect.Value{}
	}
	v, _ := reflect.Indirect(o.value).FieldByIndexErr(index) // zero behind a nil embedded pointer
	return v
}

// has reports whether o has all the named fields.
func (o object) has(names ...string) bool {
	for _, name := range names {
		if !o.field(name).IsValid() {
			return false
		}
	}
	return true
}
