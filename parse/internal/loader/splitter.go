package loader

import (
	"bytes"
	"slices"
	"strings"
)

// A lexeme is a word, a literal, a byte of punctuation, or a pair of brackets with
// all that they hold.
type lexeme struct {
	start, end int
	lead       byte // its first
	startsLine bool // or follows a semicolon
}

// A splitter cuts source into lexemes. go/scanner would do, but it is several times
// slower, and this reads every file of every package that a signature reaches.
type splitter struct {
	src    []byte
	broken bool
}

func (s *splitter) text(l lexeme) string { return string(s.src[l.start:l.end]) }

// receiver returns the name of the type in a method's receiver, such as (r *(T[P])).
func (s *splitter) receiver(parentheses lexeme) string {
	var name []byte
	for at := parentheses.start; at < parentheses.end; {
		start := at
		at++
		if s.src[start] != '(' {
			at = s.skip(start)
		}
		if isWordByte(s.src[start]) {
			name = s.src[start:at]
		}
	}
	return string(name)
}

func (s *splitter) split(at, end int) (all []lexeme) {
	startsLine := true
	for at < end {
		l := lexeme{start: at, lead: s.src[at], startsLine: startsLine}
		at = s.skip(at)
		l.end = at
		switch {
		case l.lead == '\n' || l.lead == ';':
			startsLine = true
		case l.lead == '/' && l.end > l.start+1: // a comment
			startsLine = startsLine || slices.Contains(s.src[l.start:l.end], '\n')
		case l.lead == ')' || l.lead == ']' || l.lead == '}':
			s.broken = true
		case l.lead > ' ':
			all, startsLine = append(all, l), false
		}
	}
	return all
}

// countTokens returns the number of words, literals, comments, bytes of punctuation and lines in text.
func countTokens(text []byte) (n int) {
	s := &splitter{src: text}
	for at := 0; at < len(text); {
		if text[at] > ' ' {
			n++
		}
		if strings.IndexByte("([{", text[at]) >= 0 {
			at++
		} else {
			at = s.skip(at)
		}
	}
	if s.broken { // the parser goes on after a literal that is not closed
		return len(text)
	}
	return n + bytes.Count(text, []byte("\n"))
}

// skip returns the end of the lexeme, comment or blank that starts at the given offset.
func (s *splitter) skip(at int) int {
	switch c := s.src[at]; {
	case c == '(' || c == '[' || c == '{':
		return s.skipBrackets(at)
	case c == '"' || c == '\'':
		return s.skipQuoted(at)
	case c == '`':
		return s.skipPast(at+1, "`")
	case isWordByte(c):
		for at < len(s.src) && isWordByte(s.src[at]) {
			at++
		}
		return at
	case bytes.HasPrefix(s.src[at:], []byte("/*")):
		return s.skipPast(at+2, "*/")
	case bytes.HasPrefix(s.src[at:], []byte("//")):
		line, _, _ := bytes.Cut(s.src[at:], []byte("\n"))
		return at + len(line)
	}
	return at + 1
}

func (s *splitter) skipBrackets(at int) int {
	for depth := 0; at < len(s.src); at++ {
		switch s.src[at] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
			if depth == 0 {
				return at + 1
			}
		case '"', '\'', '`', '/':
			at = s.skip(at) - 1
		}
	}
	return s.unclosed()
}

func (s *splitter) skipQuoted(start int) int {
	for at := start + 1; at < len(s.src) && s.src[at] != '\n'; at++ {
		switch s.src[at] {
		case '\\':
			at++
		case s.src[start]:
			return at + 1
		}
	}
	return s.unclosed()
}

func (s *splitter) skipPast(at int, closing string) int {
	if i := bytes.Index(s.src[at:], []byte(closing)); i >= 0 {
		return at + i + len(closing)
	}
	return s.unclosed()
}

func (s *splitter) unclosed() int {
	s.broken = true
	return len(s.src)
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
