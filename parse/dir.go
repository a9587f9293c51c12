package parse

import (
	"bytes"
	"errors"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/retrygen/retrygen/internal/directive"
	"github.com/retrygen/retrygen/internal/model"
	"github.com/retrygen/retrygen/parse/internal/diag"
	"github.com/retrygen/retrygen/parse/internal/loader"
)

// maxSyntaxErrors is how many are reported for one file.
const maxSyntaxErrors = 10

// A packageDir is a directory that has directives or generated files.
type packageDir struct {
	*model.Package
	sources  []*source                  // the files with directives, for any platform
	outputs  []*loader.Source           // the generated files on disk
	declared map[string]map[string]bool // by package clause: its package-level names
	*diag.Reporter
}

// A source is a file with directives.
type source struct {
	site       // with no package if build constraints leave it out
	interfaces []*annotated
	problems   []*directive.Error // in its directives, which count only if it is built
}

func (d *packageDir) hasTests() bool {
	return slices.ContainsFunc(d.sources, func(s *source) bool { return isTest(s.Path) })
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.go") }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// scanAll reads the directories of the packages that were asked for.
func (r *run) scanAll() {
	dirs := make([]*packageDir, len(r.program.Roots))
	var wg sync.WaitGroup
	workers := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, pkg := range r.program.Roots {
		r.scanned[pkg.Dir] = true
		workers <- struct{}{}
		wg.Go(func() {
			dirs[i] = r.scan(pkg)
			<-workers
		})
	}
	wg.Wait()
	r.dirs = slices.DeleteFunc(dirs, func(d *packageDir) bool { return d == nil })
}

// scan returns pkg's directory, or nil if there is nothing to do in it.
func (r *run) scan(pkg *loader.Package) *packageDir {
	d := &packageDir{
		Package:  &model.Package{Path: pkg.PkgPath, Dir: pkg.Dir},
		declared: map[string]map[string]bool{},
	}
	d.Reporter = &diag.Reporter{Fset: r.sources.Fset, To: d.Package}
	var files []*loader.Source
	entries, _ := os.ReadDir(pkg.Dir) // the go command has reported any failure
	for _, e := range entries {
		name, path := e.Name(), filepath.Join(pkg.Dir, e.Name())
		if !strings.HasSuffix(name, ".go") || name[0] == '.' || name[0] == '_' || !isFile(path) {
			continue
		}
		if file := r.sources.Get(path); file.Ours {
			d.outputs = append(d.outputs, file)
		} else if !errors.Is(file.Err, fs.ErrNotExist) { // another run may have removed it
			files = append(files, file)
		}
	}
	if len(files)+len(d.outputs) == 0 && len(pkg.Errors) > 0 && !r.wasEmptied(pkg) {
		d.ErrorAt(token.Position{}, pkg.Errors[0].Msg)
		return d
	}
	if len(d.outputs) == 0 && !slices.ContainsFunc(files, mayHaveDirectives) {
		return nil
	}

	wanted := map[string]bool{}
	for _, file := range files {
		d.declare(file.Syntax())
		s := &source{site: site{Source: file}}
		s.attach()
		hasDirectives := s.interfaces != nil || s.problems != nil
		if hasDirectives {
			d.sources = append(d.sources, s)
		}
		wanted[outputPath(file.Path)] = hasDirectives || file.Err != nil
		if file.Err != nil && !slices.Contains(pkg.IgnoredFiles, file.Path) && (!isTest(file.Path) || mayHaveDirectives(file)) {
			d.reportSyntax(s, pkg)
		}
	}
	for _, file := range d.outputs {
		if !wanted[file.Path] && len(file.Text) > 0 {
			d.Orphans = append(d.Orphans, file.Path)
		}
	}
	return d
}

// wasEmptied reports whether pkg, which has no files, lost them to another run: a
// wildcard matches only a directory that has some.
func (r *run) wasEmptied(pkg *loader.Package) bool {
	return pkg.Dir != "" && !slices.ContainsFunc(r.config.Patterns, func(p string) bool { return !strings.Contains(p, "...") })
}

var afterRetry = regexp.MustCompile(`^(?i:gen|[\s\p{Z}]*[:：])`)

// mayHaveDirectives spares a large tree from being parsed.
func mayHaveDirectives(file *loader.Source) bool {
	for _, word := range []string{"etry", "ETRY"} {
		for _, rest, ok := bytes.Cut(file.Text, []byte(word)); ok; _, rest, ok = bytes.Cut(rest, []byte(word)) {
			if afterRetry.Match(rest[:min(len(rest), 32)]) {
				return true
			}
		}
	}
	unreadable := file.Err != nil || bytes.IndexByte(file.Text, 0) >= 0 // as UTF-16 is
	return unreadable || bytes.Contains(file.Text, []byte("//retry"))
}

// declare notes the package-level names of file.
func (d *packageDir) declare(file *ast.File) {
	clause := file.Name.Name
	if d.declared[clause] == nil {
		d.declared[clause] = map[string]bool{}
	}
	for name := range loader.Declarations(file) {
		d.declared[clause][name] = true
	}
}

// reportSyntax reports why file does not parse. A module that is newer than this
// program may use syntax that is too, so there only the wrapped interfaces count.
func (d *packageDir) reportSyntax(file *source, pkg *loader.Package) {
	var list scanner.ErrorList
	if !errors.As(file.Err, &list) {
		d.ErrorAt(token.Position{Filename: file.Path, Line: 1, Column: 1}, file.Err.Error())
		return
	}
	newer := pkg.Module != nil && file.Syntax().Package.IsValid() && version.IsValid(runtime.Version()) &&
		version.Compare(version.Lang("go"+pkg.Module.GoVersion), version.Lang(runtime.Version())) > 0
	list = slices.DeleteFunc(slices.Clone(list), func(e *scanner.Error) bool {
		return newer && !slices.ContainsFunc(file.interfaces, func(a *annotated) bool {
			pos := file.Syntax().FileStart + token.Pos(e.Pos.Offset)
			return a.spec.Pos() <= pos && pos <= a.spec.End()
		})
	})
	list.RemoveMultiples()
	for _, e := range list[:min(len(list), maxSyntaxErrors)] {
		d.ErrorAt(e.Pos, e.Msg+"; fix the syntax, and save the file as UTF-8")
	}
}
