package parse

import (
	"go/ast"
	"go/token"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
)

// An annotated type is one that has a directive, on itself or on a method.
type annotated struct {
	source *source
	spec   *ast.TypeSpec
	comments
	model model.Interface // which others may point to before it is built
}

// attach finds the file's annotated types, and the directives that stand on nothing.
func (s *source) attach() {
	placed := map[*ast.CommentGroup]bool{}
	for _, decl := range s.Syntax().Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.TYPE {
			continue
		}
		for _, spec := range group.Specs {
			spec := spec.(*ast.TypeSpec)
			doc := spec.Doc
			if doc == nil && len(group.Specs) == 1 {
				doc = group.Doc
			}
			s.attachType(spec, doc, placed)
		}
	}
	for _, group := range s.Syntax().Comments {
		if placed[group] {
			continue
		}
		for _, c := range group.List {
			for _, line := range directive.Read(c.Slash, c.Text) {
				for _, d := range line.Directives {
					if !d.Stray && !d.IsProse(nil) {
						s.misplaced(d, "this directive is not attached to an interface or a method",
							"put it directly above a package-level interface or one of its methods, with no blank line between")
					}
				}
			}
		}
	}
}

func (s *source) misplaced(d *directive.Directive, reason, fix string) {
	s.problems = append(s.problems, &directive.Error{Pos: d.Pos, Reason: reason, Fix: fix})
}

func (s *source) attachType(spec *ast.TypeSpec, doc *ast.CommentGroup, placed map[*ast.CommentGroup]bool) {
	placed[doc], placed[spec.Comment] = true, true
	a := &annotated{source: s, spec: spec, comments: readComments(doc, spec.Comment, spec)}
	a.model.Name = spec.Name.Name
	nameWrapper(&a.model, prefixed("Retrying", "retrying", a.model.Name))
	wrapped := a.marked()
	s.problems = append(s.problems, a.problems...)
	if literal, ok := ast.Unparen(spec.Type).(*ast.InterfaceType); ok {
		for _, field := range literal.Methods.List {
			placed[field.Doc], placed[field.Comment] = true, true
			c := readField(field)
			wrapped = wrapped || c.marked()
			if field.Names != nil {
				continue // its comments are read with the method
			}
			s.problems = append(s.problems, c.problems...)
			for _, d := range c.directives {
				s.misplaced(d, "an embedded interface takes no directive",
					"put it above "+spec.Name.Name+", with methods=GLOB to choose among the methods")
			}
		}
	}
	if wrapped {
		s.interfaces = append(s.interfaces, a)
	}
}
