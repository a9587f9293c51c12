package classify

import "testing"

// A misspelt verdict would silently mean "unknown", and most clients' rows are never read in these tests.
func TestEveryRowHasAVerdict(t *testing.T) {
	tables := []table{codes, redisReplies, sentinels, openings, networkWords}
	for _, c := range clients {
		tables = append(tables, newTable(c.rows))
	}
	for _, table := range tables {
		for key, rows := range table {
			for _, row := range rows {
				if (key == "") != (row.Verdict == unknown) {
					t.Errorf("key %q: %+v", key, row)
				}
			}
		}
	}
}
