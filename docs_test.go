package retrygen_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/retrygen/retrygen/internal/directive"
)

// readAll returns the repository's files with the given extensions, by path.
func readAll(t *testing.T, extensions ...string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || !slices.Contains(extensions, filepath.Ext(path)) {
			return err
		}
		text, err := os.ReadFile(path)
		files[filepath.ToSlash(path)] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// words drops layout, so that a snippet may be indented and aligned as it likes.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }

// A line "// ..." in a snippet stands for lines that are left out.
func TestEverySnippetIsCompiledCode(t *testing.T) {
	var sources []string
	for _, text := range readAll(t, ".go", ".txtar") {
		sources = append(sources, words(text))
	}
	count := 0
	for page, text := range readAll(t, ".md") {
		for _, snippet := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			count++
			found := slices.ContainsFunc(sources, func(source string) (ok bool) {
				for part := range strings.SplitSeq(snippet[1], "// ...") {
					if _, source, ok = strings.Cut(source, words(part)); !ok {
						break
					}
				}
				return ok
			})
			if !found {
				t.Errorf("%s: no source file holds\n%s", page, snippet[1])
			}
		}
	}
	if count == 0 {
		t.Error("found no snippets")
	}
}

func TestLinksResolve(t *testing.T) {
	pages := readAll(t, ".md")
	code := regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\w -]`)
	for page, text := range pages {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := page
			if m[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(page), m[1]))
			}
			_, err := os.Stat(target)
			if err != nil || m[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}) {
				t.Errorf("%s: broken link %s", page, m[0])
			}
		}
	}
}

func TestEveryDirectiveIsInTheReference(t *testing.T) {
	reference := readAll(t, ".md")["docs/directives.md"]
	for _, m := range regexp.MustCompile(`//retry:([\w-]+)`).FindAllStringSubmatch(directive.Help(), -1) {
		if !strings.Contains(reference, "| `"+m[1]) {
			t.Errorf("no row for %s", m[1])
		}
	}
}
