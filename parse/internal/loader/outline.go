package loader

import (
	"bytes"
	"slices"
)

// An outline says what a file declares, at a small part of the cost of parsing it.
// It may have names that the file does not declare, but lacks none that it does.
type outline struct {
	names   []string // with methods as Type.Method
	aliases []string // those of names that are type aliases
	bodies  []lexeme // of functions, the last first
	broken  bool     // a bracket, comment or literal is not closed, so the rest is unreliable
}

func newOutline(text []byte) *outline {
	o := &outline{}
	s := &splitter{src: text}
	all := s.split(0, len(text))
	for end, i := len(all), len(all)-1; i >= 0; i-- {
		if !all[i].startsLine {
			continue
		}
		switch keyword := s.text(all[i]); keyword {
		case "func":
			o.addFunc(s, all[i+1:end])
		case "type", "var", "const":
			o.addSpecs(s, all[i+1:end], keyword == "type")
		default:
			continue
		}
		end = i
	}
	o.broken = s.broken
	return o
}

// addFunc reads what follows the keyword func.
func (o *outline) addFunc(s *splitter, decl []lexeme) {
	if len(decl) < 2 {
		return
	}
	if decl[0].lead == '(' {
		o.names = append(o.names, s.receiver(decl[0])+"."+s.text(decl[1]))
	} else {
		o.names = append(o.names, s.text(decl[0]))
	}
	for i, l := range decl[1:] {
		if l.lead == '{' && s.text(decl[i]) != "struct" && s.text(decl[i]) != "interface" {
			o.bodies = append(o.bodies, l)
			return
		}
	}
}

// addSpecs reads what follows the keyword type, var or const.
func (o *outline) addSpecs(s *splitter, decl []lexeme, types bool) {
	if len(decl) > 0 && decl[0].lead == '(' {
		decl = s.split(decl[0].start+1, decl[0].end-1)
	}
	for i, l := range decl {
		if !isWordByte(l.lead) || i > 0 && !l.startsLine && decl[i-1].lead != ',' {
			continue
		}
		name := s.text(l)
		o.names = append(o.names, name)
		if types && i+1 < len(decl) && decl[i+1].lead == '=' {
			o.aliases = append(o.aliases, name)
		}
	}
}

// withoutBodies returns text with its functions' bodies emptied. Everything else keeps
// its line and column.
func (o *outline) withoutBodies(text []byte) []byte {
	if o.broken {
		return text
	}
	var parts [][]byte
	at := 0
	for _, body := range slices.Backward(o.bodies) {
		inside := text[body.start+1 : body.end-1]
		lines, columns := bytes.Count(inside, []byte("\n")), len(inside)-1-bytes.LastIndexByte(inside, '\n')
		parts = append(parts, text[at:body.start+1], bytes.Repeat([]byte("\n"), lines), bytes.Repeat([]byte(" "), columns))
		at = body.end - 1
	}
	return slices.Concat(append(parts, text[at:])...)
}
