package retrycontrol

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// The most that one response lists. The rest is counted, and ?q= finds it.
const (
	maxMethods    = 500
	maxPartitions = 200 // for all methods together, though each gets minPartitions
	minPartitions = 3
)

//go:embed page.html
var pageSource string

// Handler returns a read-only status page. It takes these parameters:
//
//	format=json  the [Snapshot] as JSON
//	q=TEXT       only the methods and unhealthy partitions whose name has TEXT in it
//	refresh=5    reload the page every five seconds
//
// A response lists the worst 500 methods, and shares 200 partitions among them, with at least
// three each. It counts the rest. It has no scripts or outside assets.
//
// The page shows method names, partition values and errors, so serve it where you
// would serve /debug/pprof.
func (c *Control) Handler() http.Handler {
	page := template.Must(template.New("").Funcs(template.FuncMap{
		"visible": visible,
		"ago":     func(t time.Time) time.Duration { return time.Since(t).Truncate(time.Second) },
	}).Parse(pageSource))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'")
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			h.Set("Allow", "GET, HEAD")
			http.Error(w, "this page is read-only", http.StatusMethodNotAllowed)
			return
		}
		query, s := r.URL.Query(), c.Snapshot()
		search := strings.TrimSpace(query.Get("q"))
		s.narrow(strings.ToLower(search))
		// Writing fails only if the client has gone.
		if strings.EqualFold(query.Get("format"), "json") {
			h.Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(s)
			return
		}
		refresh, _ := strconv.Atoi(query.Get("refresh"))
		c.mu.Lock()
		data := map[string]any{
			"Snapshot": s, "Search": search, "Refresh": max(refresh, 0),
			"Refused": c.refused, "Healths": healths, "Now": time.Now(),
		}
		c.mu.Unlock()
		h.Set("Content-Type", "text/html; charset=utf-8")
		_ = page.Execute(w, data)
	})
}

// narrow cuts s down to one response, of what has search in its name.
func (s *Snapshot) narrow(search string) {
	lacks := func(name string) bool { return !strings.Contains(strings.ToLower(name), search) }
	found, partitioned := s.Methods[:0], 0
	for _, m := range s.Methods {
		if lacks(m.Name) {
			m.Unhealthy = slices.DeleteFunc(m.Unhealthy, func(p Partition) bool { return lacks(p.Value) })
		}
		if !lacks(m.Name) || len(m.Unhealthy) > 0 {
			found = append(found, m)
			partitioned += min(len(m.Unhealthy), 1)
		}
	}
	s.Methods, s.MethodsLeftOut = head(found, maxMethods)
	for i := range s.Methods {
		m := &s.Methods[i]
		m.Unhealthy, m.UnhealthyLeftOut = head(m.Unhealthy, max(minPartitions, maxPartitions/max(partitioned, 1)))
	}
}

// head returns the first n of all, and how many are left out.
func head[T any](all []T, n int) ([]T, int) { return all[:min(n, len(all))], max(len(all)-n, 0) }

// visible quotes text that is empty, or that holds what a browser would hide or
// obey, such as a line break or a change of direction.
func visible(text string) string {
	hidden := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	if text == "" || text != strings.TrimSpace(text) || strings.ContainsFunc(text, hidden) {
		text = strconv.Quote(text)
	}
	return clip(text)
}
