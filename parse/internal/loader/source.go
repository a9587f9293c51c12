package loader

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/retrygen/retrygen/internal/model"
)

// The limits of one source file. Its syntax tree takes up to a hundred bytes for each
// token, so they keep it within 4 GB, and still admit a long literal of embedded assets.
const (
	maxFileSize   = 128 << 20
	maxFileTokens = 8_000_000
)

// Sources reads and parses each file once. It is safe for concurrent use.
type Sources struct {
	Fset  *token.FileSet
	files sync.Map // by path
}

// A Source is one Go file.
type Source struct {
	Path string
	Text []byte
	Err  error // from reading it, or from parsing it once that is done

	Ours bool // retrygen wrote it

	fset               *token.FileSet
	read, split, parse sync.Once
	outline            *outline
	syntax             *ast.File
	syntaxText         []byte // what syntax was parsed from
}

// Get returns the file at path.
func (s *Sources) Get(path string) *Source {
	entry, _ := s.files.LoadOrStore(path, &Source{Path: path, fset: s.Fset})
	f := entry.(*Source)
	f.read.Do(func() {
		if info, err := os.Stat(path); err == nil && info.Size() > maxFileSize {
			f.Err = fmt.Errorf("file is larger than %d MiB; split it", maxFileSize>>20)
			return
		}
		f.Text, f.Err = os.ReadFile(path)
		if len(f.Text) > maxFileTokens && countTokens(f.Text) > maxFileTokens {
			f.Text, f.Err = nil, fmt.Errorf("file has more than %d tokens and lines; split it", maxFileTokens)
		}
		f.Ours = f.isOutput()
	})
	return f
}

// isOutput reports whether retrygen wrote f. It need not parse, since it may hold
// merge markers or have been cut short.
func (f *Source) isOutput() bool {
	if !strings.Contains(filepath.Base(f.Path), "_retry") || f.Err != nil {
		return false
	}
	text := bytes.TrimPrefix(f.Text, []byte("\ufeff"))
	for line := range bytes.Lines(text) {
		if string(bytes.TrimSpace(line)) == model.Header {
			return true
		}
		if bytes.HasPrefix(line, []byte("package ")) {
			break
		}
	}
	return len(text) == 0
}

// Syntax returns as much of the file as can be parsed. Functions have empty bodies
// if Follow came to the file first.
func (f *Source) Syntax() *ast.File {
	f.parse.Do(func() { f.parseText(f.Text) })
	return f.syntax
}

// declarations is Syntax for a caller with no use for the bodies of functions,
// which are most of the work.
func (f *Source) declarations() *ast.File {
	f.parse.Do(func() { f.parseText(f.outlined().withoutBodies(f.Text)) })
	return f.syntax
}

func (f *Source) parseText(text []byte) {
	const mode = parser.ParseComments | parser.SkipObjectResolution | parser.AllErrors
	syntax, err := parser.ParseFile(f.fset, f.Path, bytes.NewBuffer(text), mode)
	f.syntax, f.syntaxText = syntax, text
	f.Err = cmp.Or(f.Err, err)
}

func (f *Source) outlined() *outline {
	f.split.Do(func() { f.outline = newOutline(f.Text) })
	return f.outline
}
