package classify

import (
	"reflect"
	"strings"
	"sync"
)

// A shape is what the rules can read from the values of one type. Searching a type
// for a name is slow, and most names are missing from most types, so it is done once.
type shape struct {
	name    string            // with its import path, and without a pointer's star
	members map[string]member // fields as "Code", promoted ones too, and methods as "Code()"
	server  server            // whose numbers it holds, if any
	header  string            // the field of type http.Header

	// Each of these names the members of one meaning, the likeliest first.
	statuses, codes, waits, retryFlags []string
}

// A member is a method that takes nothing and returns one value, or a field.
type member struct {
	method reflect.Value // takes the receiver
	index  []int
}

var shapes sync.Map // from reflect.Type to *shape

// newShape gives each MethodByName a constant, which leaves the linker free to drop
// the methods that have other names.
func newShape(t reflect.Type) *shape {
	s := &shape{members: map[string]member{}}
	add := func(m reflect.Method, ok bool) {
		if ok && m.Type.NumIn() == 1 && m.Type.NumOut() == 1 {
			s.members[m.Name+"()"] = member{method: m.Func}
		}
	}
	add(t.MethodByName("StatusCode"))
	add(t.MethodByName("GetStatusCode"))
	add(t.MethodByName("HTTPStatusCode"))
	add(t.MethodByName("GetHTTPStatusCode"))
	add(t.MethodByName("HttpStatusCode"))
	add(t.MethodByName("GetHttpStatusCode"))
	add(t.MethodByName("HTTPStatus"))
	add(t.MethodByName("GetHTTPStatus"))
	add(t.MethodByName("HttpStatus"))
	add(t.MethodByName("HTTPCode"))
	add(t.MethodByName("GetStatus"))
	add(t.MethodByName("Status"))
	add(t.MethodByName("IsServerError"))
	add(t.MethodByName("Code"))
	add(t.MethodByName("ErrorCode"))
	add(t.MethodByName("Type"))
	add(t.MethodByName("Details"))
	add(t.MethodByName("Message"))
	add(t.MethodByName("GRPCStatus"))
	add(t.MethodByName("Proto"))
	add(t.MethodByName("Bytes"))
	add(t.MethodByName("RetryAfter"))
	add(t.MethodByName("GetRetryAfter"))
	add(t.MethodByName("Retryable"))
	add(t.MethodByName("IsRetryable"))
	add(t.MethodByName("RetryableError"))
	add(t.MethodByName("Retriable"))
	add(t.MethodByName("IsRetriable"))
	add(t.MethodByName("Temporary"))

	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s.name = t.PkgPath() + "." + t.Name()
	if t.Kind() == reflect.Struct {
		for _, f := range reflect.VisibleFields(t) {
			s.members[f.Name] = member{index: f.Index}
			if s.header == "" && f.IsExported() && f.Type.String() == "http.Header" && !strings.HasPrefix(f.Name, "Req") {
				s.header = f.Name
			}
		}
	}

	for _, server := range servers {
		if s.from(server.types) {
			s.server = server
		}
	}
	s.statuses = s.present(`StatusCode() GetStatusCode() HTTPStatusCode() GetHTTPStatusCode() HttpStatusCode()
		GetHttpStatusCode() HTTPStatus() GetHTTPStatus() HttpStatus() HTTPCode() GetStatus() Status()
		StatusCode HTTPStatusCode HttpStatusCode HTTPStatus HttpStatus HTTPCode Status`)
	// Elsewhere a Code is no status: SMTP and AMQP use the same numbers for other things.
	if s.header != "" || s.has("IsServerError()") {
		s.statuses = append(s.statuses, s.present("Code() Code")...)
	}
	s.codes = s.present("Code() ErrorCode() Code ErrorCode Type() Type Status Err") // Status is Gemini's, and Err Slack's
	s.waits = s.present("RetryAfter() GetRetryAfter() RetryAfter")
	s.retryFlags = s.present("Retryable() IsRetryable() RetryableError() Retriable() IsRetriable() Temporary() Retryable Retriable")
	return s
}

func (s *shape) present(names string) (present []string) {
	for name := range strings.FieldsSeq(names) {
		if s.has(name) {
			present = append(present, name)
		}
	}
	return present
}

// has reports whether the type has all the named members.
func (s *shape) has(names ...string) bool {
	for _, name := range names {
		if _, ok := s.members[name]; !ok {
			return false
		}
	}
	return true
}

// from reports whether the type's import path and name contain one of parts.
func (s *shape) from(parts phrases) bool { return parts.in(s.name) }
