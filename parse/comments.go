package parse

import (
	"fmt"
	"go/ast"
	"go/build/constraint"
	"slices"
	"strings"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/parse/internal/diag"
)

// comments is what the comments on one declaration hold.
type comments struct {
	directives []*directive.Directive // those that parse
	problems   []*directive.Error     // what is wrong with the others
	doc        []string               // the lines of text, without comment markers or any tool's directives
}

// readField reads the comments on a method, or on an embedded interface.
func readField(field *ast.Field) comments {
	return readComments(field.Doc, field.Comment, field.Type)
}

// readComments reads the doc comment and the line comment of decl. Any of them may be nil.
func readComments(doc, line *ast.CommentGroup, decl ast.Node) (c comments) {
	params := parameters(decl)
	isProse := func(d *directive.Directive) bool { return d.IsProse(params) }
	for _, group := range []*ast.CommentGroup{doc, line} {
		if group == nil {
			continue
		}
		var prose ast.CommentGroup
		for _, comment := range group.List {
			for _, line := range directive.Read(comment.Slash, comment.Text) {
				found := slices.DeleteFunc(line.Directives, isProse)
				for _, d := range found {
					c.add(d)
				}
				if len(found) == 0 && !constraint.IsPlusBuild(line.Text) { // gofmt would make it the file's own
					prose.List = append(prose.List, &ast.Comment{Text: line.Text})
				}
			}
			if d := directive.Buried(comment.Slash, comment.Text); d != nil && !isProse(d) {
				c.add(d)
			}
		}
		if text := prose.Text(); text != "" &&
			(group == doc || c.doc == nil && strings.HasPrefix(text, "Deprecated:")) {
			c.doc = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		}
	}
	return c
}

func (c *comments) add(d *directive.Directive) {
	if d.Err != nil {
		c.problems = append(c.problems, d.Err)
	} else {
		c.directives = append(c.directives, d)
	}
}

// marked reports whether the comments ask for a wrapper.
func (c *comments) marked() bool { return c.directives != nil || c.problems != nil }

// parameters returns what a directive on decl can name: its parameters, and for replayable its own name.
func parameters(decl ast.Node) map[string]bool {
	if decl == nil {
		return nil
	}
	names := map[string]bool{}
	for node := range ast.Preorder(decl) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			names[node.Name.Name] = true
		case *ast.FuncType:
			for i := range node.Params.NumFields() {
				names[fmt.Sprint("arg", i+1)] = true
			}
			for _, field := range node.Params.List {
				for _, name := range field.Names {
					names[name.Name] = true
				}
			}
		}
	}
	return names
}

// reportAll reports the errors of directives.
func reportAll(report *diag.Reporter, problems []*directive.Error) {
	for _, err := range problems {
		report.Errorf(err.Pos, "%v", err)
	}
}

// deprecation returns the paragraph of the doc that starts "Deprecated:".
func (c *comments) deprecation() []string {
	for paragraph := range strings.SplitSeq(strings.Join(c.doc, "\n"), "\n\n") {
		if strings.HasPrefix(paragraph, "Deprecated:") {
			return strings.Split(paragraph, "\n")
		}
	}
	return nil
}
