package redact

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		`Get "http://u:***@h:1/o?sig=S&b=2": EOF`:            `Get "http://REDACTED@h:1/o?REDACTED": EOF`,
		`Get "https://h/o?q=a \"b\" S": EOF`:                 `Get "https://h/o?REDACTED": EOF`,
		`Get "/o?sig=S": unsupported`:                        `Get "/o?REDACTED": unsupported`,
		"GET https://h/o?S\n503 https://S@h/a@b#S done":      "GET https://h/o?REDACTED\n503 https://REDACTED@h/a@b#REDACTED done",
		"POST 'https://h/o?sig=S': 503":                      "POST 'https://h/o?REDACTED 503",
		"redis://:S@h:6379/0 is down":                        "redis://REDACTED@h:6379/0 is down",
		"open u:S@tcp(h:3306)/db: refused":                   "open REDACTED@tcp(h:3306)/db: refused",
		"host=h Password=S user=u":                           "host=h Password=REDACTED user=u",
		`host=h password="S S" user=u`:                       `host=h password=REDACTED user=u`,
		`host=h password='S S' user=u`:                       `host=h password=REDACTED user=u`,
		"sent Authorization: Bearer S and Basic things":      "sent Authorization: Bearer REDACTED and Basic things",
		"Authorization: Basic S":                             "Authorization: Basic REDACTED",
		`said "see /a and https://S@h/ or token=S" at 5`:     `said "see /a and https://REDACTED@h/ or token=REDACTED" at 5`,
		`{"url":"https://h/o?sig=S","code":503}`:             `{"url":"https://h/o?REDACTED","code":503}`,
		`said "Get \"https://h/o?sig=S\": EOF"`:              `said "Get \"https://h/o?REDACTED": EOF"`,
		`is it up? WHERE id = ? is "a/b" at ann@example.com`: `is it up? WHERE id = ? is "a/b" at ann@example.com`,
		"":  "",
		`"`: `"`,
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%s)\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestLongTextIsReadInLinearTime(t *testing.T) {
	for _, part := range []string{"?", "=", `"`, `\"a?=`, "token=' ", "Bearer ", "://@"} {
		if got := Text(strings.Repeat(part, 1<<17) + " https://h/o?sig=HUSH"); strings.Contains(got, "HUSH") {
			t.Errorf("the query is shown after many of %q", part)
		}
	}
}

func FuzzQueryIsGone(f *testing.F) {
	f.Add(`Get "`, `": EOF`)
	f.Add(`" "/`, ` `)
	f.Fuzz(func(t *testing.T, before, after string) {
		if got := Text(before + " https://h/o?sig=HUSH" + after); strings.Contains(got, "HUSH") && !strings.Contains(before+after, "HUSH") {
			t.Error(got)
		}
	})
}
