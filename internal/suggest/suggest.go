// Package suggest finds the word that someone meant.
package suggest

import (
	"fmt"
	"strings"
)

// Or returns a question that offers the first of the candidates nearest to word, or
// otherwise if none is near.
func Or(word string, candidates []string, otherwise string) string {
	best := ""
	word = strings.ToLower(word)
	least := min(max(len(word)/3, 1), 3) + 1
	for _, c := range candidates {
		if gap := len(c) - len(word); max(gap, -gap) >= least {
			continue
		}
		if d := distance(word, strings.ToLower(c)); d < least {
			best, least = c, d
		}
	}
	for _, c := range candidates { // such as "attempts" for "max-attempts"
		if best == "" && len(word) >= 4 && strings.Contains(strings.ToLower(c), word) {
			best = c
		}
	}
	if best == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// distance counts the insertions, deletions, replacements and swaps from a to b.
func distance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, old, row = old, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := old[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, old[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
