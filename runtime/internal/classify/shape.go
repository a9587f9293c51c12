package classify

import (
	"reflect"
	"runtime"
	"strings"
	"sync"
)

// A shape is what the rules can read from the values of one type. Searching a type
// for a name is slow, and most names are missing from most types, so it is done once.
type shape struct {
	name    string // with its import path, and without a pointer's star
	members map[string]getter
	isRPC   bool // its first code is a status of gRPC or connect

	client table // the rows of its client, if it has any,
	key    path  // and the path to the code that they go by

	// The paths to the members of each meaning that the type has, the likeliest first.
	holders, statuses, codes, items, messages, waits, details, retryFlags, tries []path
}

// A path is the names of a member, a member of that, and so on.
type path = []string

// A getter reads a field, or calls a method that takes nothing and returns one value.
type getter = func(reflect.Value) reflect.Value

// headerMember stands for a field of type http.Header, whatever its name.
const headerMember = "http.Header"

var (
	shapes  sync.Map // from reflect.Type to *shape
	noShape shape
)

func shapeOf(v reflect.Value) *shape {
	if !v.IsValid() {
		return &noShape
	}
	s, ok := shapes.Load(v.Type())
	if !ok {
		s, _ = shapes.LoadOrStore(v.Type(), newShape(v.Type()))
	}
	return s.(*shape)
}

func newShape(t reflect.Type) *shape {
	s := &shape{members: map[string]getter{}}
	base := t
	if t.Kind() == reflect.Pointer {
		base = t.Elem()
	}
	s.name = base.PkgPath() + "." + base.Name()
	if base.Kind() == reflect.Struct {
		s.addFields(base)
	}
	s.addMethods(t)

	s.holders = s.paths("HTTPResponse RawResponse Response LastResponse")
	s.statuses = s.paths(`StatusCode GetStatusCode HTTPStatusCode GetHTTPStatusCode HttpStatusCode GetHttpStatusCode
		HTTPStatus HttpStatus HTTPCode GetStatus Status Status.Code`) // the last is Kubernetes'
	if s.has(headerMember) {
		s.holders = append(s.holders, nil) // the value itself
	}
	// Elsewhere a Code is no status: SMTP and AMQP use the same numbers for other things.
	if s.has(headerMember) || s.has("IsServerError") {
		s.statuses = append(s.statuses, s.paths("Code")...)
	}
	s.isRPC = s.has("GRPCStatus") || contains(s.name, "connectrpc.com/")
	s.codes = s.paths("GRPCStatus.Code Code ErrorCode Type Status Err") // Status is Gemini's, and Err Slack's
	s.items = s.paths("Errors")                                         // Google's, each with a Reason
	s.messages = s.paths("GRPCStatus.Message Message Reason")
	// Once go-github knows that its quota is spent it sends nothing, so it has a Rate and no headers.
	s.waits = s.paths("RetryAfter GetRetryAfter Status.Details.RetryAfterSeconds Rate.Reset.Time")
	// gRPC's own decoder of details works only in programs that link RetryInfo.
	s.details = s.paths("GRPCStatus.Proto.Details Details")
	s.retryFlags = s.paths("Retryable IsRetryable RetryableError Retriable IsRetriable Temporary")
	if contains(s.name, ".MaxAttemptsError") { // AWS
		s.tries = s.paths("Attempt")
	}

	origin := s.name + sqlDriverSource(t)
	for _, c := range clients {
		if contains(origin, c.types) && (c.code == "" || s.has(c.code)) {
			s.client, s.key = newTable(c.rows), strings.Fields(c.code)
			break
		}
	}
	return s
}

func (s *shape) has(member string) bool { return s.members[member] != nil }

// paths splits those selectors, such as Rate.Reset, that begin with a member of the type.
func (s *shape) paths(selectors string) (paths []path) {
	for _, selector := range strings.Fields(selectors) {
		if p := strings.Split(selector, "."); s.has(p[0]) {
			paths = append(paths, p)
		}
	}
	return paths
}

// addFields adds promoted fields too.
func (s *shape) addFields(t reflect.Type) {
	for _, f := range reflect.VisibleFields(t) {
		s.members[f.Name] = func(v reflect.Value) reflect.Value {
			v, _ = reflect.Indirect(v).FieldByIndexErr(f.Index) // zero behind a nil embedded pointer
			return v
		}
		if !s.has(headerMember) && f.IsExported() && f.Type.String() == headerMember && !begins(f.Name, "Req") {
			s.members[headerMember] = s.members[f.Name]
		}
	}
}

// addMethods gives each MethodByName a constant, which leaves the linker free to drop
// the methods that have other names.
func (s *shape) addMethods(t reflect.Type) {
	add := func(m reflect.Method, ok bool) {
		if ok && m.Type.NumIn() == 1 && m.Type.NumOut() == 1 {
			s.members[m.Name] = func(v reflect.Value) reflect.Value { return m.Func.Call([]reflect.Value{v})[0] }
		}
	}
	add(t.MethodByName("StatusCode"))
	add(t.MethodByName("GetStatusCode"))
	add(t.MethodByName("HTTPStatusCode"))
	add(t.MethodByName("GetHTTPStatusCode"))
	add(t.MethodByName("HttpStatusCode"))
	add(t.MethodByName("GetHttpStatusCode"))
	add(t.MethodByName("HTTPStatus"))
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
	add(t.MethodByName("SQLState"))
}

// sqlDriverSource returns "SQLState() in FILE" if t has that method. The file's path shows the
// driver's version, which the build information of a test does not.
func sqlDriverSource(t reflect.Type) string {
	m, ok := t.MethodByName("SQLState")
	if !ok {
		return ""
	}
	pc := m.Func.Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	return "SQLState() in " + file
}
