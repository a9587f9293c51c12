package retrywrap

import (
	"errors"
	"math"
	"reflect"
	"time"

	"github.com/retrygen/retrygen/runtime/retryarg"
)

// Resume says how a stream goes on if it fails after it has delivered something.
type Resume uint8

// The ways to resume.
const (
	NoResume Resume = iota // it stops with retry.ErrUnsafe
	ByCount                // every attempt calls Advance
	ByField                // every attempt calls Move, and Mark for each item
)

const (
	forever  = time.Duration(math.MaxInt64)
	overflow = "the offset does not fit its type"
)

var errSecondLoop = errors.New("its stream has been resumed, so a second loop would not start where the first did")

// A position is how much of a stream the caller has had.
type position struct {
	count     int64 // of bytes or items
	brokeWith error // the latest failure of an open stream
	resume    Resume
	alone     bool // the stream is the call's only result, so a fallback's can replace it

	// For ByCount.
	negative bool   // the offset began below zero
	oneChunk bool   // the last chunk had just the length
	offset   uint64 // where the caller asked to start
	length   int64  // how much the caller asked for; 0 for all there is

	// For ByField.
	last     any  // points to the latest position
	marked   bool // it is that of the latest item
	tied     bool // two items have had one position
	repeated bool // the latest two have
	follows  bool // this attempt has delivered an item
}

// obstacle says why the stream cannot be opened again at p, or returns "".
func (p *position) obstacle() string {
	why := ""
	switch {
	case p.count == 0:
		return ""
	case p.resume == NoResume:
		return "it has delivered a part of its stream, and does not resume; see //retry:resume"
	case p.resume == ByField && !p.marked:
		why = "the last item has no position"
	case p.tied:
		why = "two items had one position, so that identifies neither"
	case p.count < 0:
		why = "it has been moved to before its offset"
	case p.count == p.length:
		why = "its length may be that of the stream or of a chunk"
	case p.negative:
		why = "its offset is negative"
	default:
		return ""
	}
	return "it cannot be resumed: " + why
}

func (p *position) complete() bool { return p.length > 0 && p.count == p.length && !p.oneChunk }

// movedPast reports whether the latest item took the stream on from the given count. A server
// that only repeats the item that it was to start after is making no progress.
func (p *position) movedPast(count int64) bool {
	return p.count > count && (p.resume != ByField || p.marked && !p.repeated)
}

// pass says that an item goes to the caller. It returns the count if adding to that is all
// that further items of the attempt need, and otherwise nil.
func pass[T any](s *Stream, item T) *int64 {
	note, _ := s.note.(func(T))
	before := s.flow.position.open()
	if note != nil {
		note(item)
	}
	s.shut(before)
	if note != nil || !s.progressed {
		return nil
	}
	return &s.flow.position.count
}

// A before is how a position stood ahead of an item.
type before struct {
	count  int64
	marked bool
}

// open counts an item as one, with no position until [Mark] gives it one.
func (p *position) open() before {
	b := before{p.count, p.marked}
	p.count, p.marked = p.count+1, false
	return b
}

// shut follows open, once the item has been noted.
func (s *Stream) shut(b before) {
	if p := &s.flow.position; p.count == b.count { // an empty page
		p.marked = b.marked
	}
	if !s.progressed {
		s.passed(b.count)
	}
}

// mismatch says why the source of s cannot follow on from that of first, or returns "".
func (s *Stream) mismatch(first *Stream) string {
	switch {
	case s.problem != "":
		return s.problem
	case s.source == nil:
		return "the method returned no stream"
	case s.object != nil && first.object != nil:
		return s.object.mismatch(first.object, s.start)
	}
	return ""
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Advance adds to *offset the bytes or items that have been delivered. A stream whose
// offset is negative, or would overflow, is not resumed.
func Advance[N integer](s *Stream, offset *N) {
	p := &s.flow.position
	if s.start == 0 { // the attempt has the caller's own variable, which may change later
		p.offset, p.negative = uint64(*offset), *offset < 0
		return
	}
	*offset = N(p.offset) + N(p.count)
	if int64(N(p.count)) != p.count || *offset < N(p.offset) {
		s.problem = overflow
	}
}

// Shorten takes what has been delivered from *length, if that is positive. If more than
// that has come, it is the size of something else, such as a chunk.
func Shorten[N integer](s *Stream, length *N) {
	switch p := &s.flow.position; {
	case s.start == 0 && *length > 0:
		p.length = int64(min(uint64(*length), math.MaxInt64))
	case s.start != 0 && p.count < p.length:
		*length = N(p.length - p.count)
	}
}

// Count says that the item which is being delivered counts as n, not as one.
func (s *Stream) Count(n int) {
	p := &s.flow.position
	p.count += int64(n - 1)
	if n > 0 {
		p.oneChunk = int64(n) == p.length
	}
}

// Move sets *after to the position of the last item delivered, if there is one.
func Move[P any](s *Stream, after *P) {
	p := &s.flow.position
	p.follows = false // a server may begin with the item that it was to start after
	if last, ok := p.last.(*P); ok && p.marked {
		*after = retryarg.Own(*last)
	} else if !ok {
		*lastOf[P](s) = *after
	}
}

// Mark gives the position of the item that is being delivered. A stream is not resumed after
// an item whose position is empty, since asking for that would start it over. Only a zero
// that follows a negative number is taken at its word. Nor is it once two items have had one position.
func Mark[P comparable](s *Stream, at P) {
	var zero P
	last := lastOf[P](s)
	known := at != zero || isNegative(*last)
	s.flow.position.mark(known, *last == at)
	*last = at
}

// MarkCopy is [Mark] for a position that is a slice or a pointer, which the caller may change.
func MarkCopy[P any](s *Stream, at P) {
	last, v := lastOf[P](s), reflect.ValueOf(&at).Elem()
	known := !v.IsZero() && (v.Kind() != reflect.Slice || v.Len() > 0)
	s.flow.position.mark(known, reflect.DeepEqual(*last, at))
	*last = retryarg.Own(at)
}

func (p *position) mark(known, same bool) {
	p.repeated = known && same
	p.tied = p.tied || p.repeated && p.follows
	p.marked, p.follows = known, true
}

func lastOf[P any](s *Stream) *P {
	p := &s.flow.position
	last, ok := p.last.(*P)
	if !ok {
		last = new(P)
		p.last = last
	}
	return last
}

func isNegative[P any](position P) bool {
	v := reflect.ValueOf(position)
	return v.CanInt() && v.Int() < 0
}
