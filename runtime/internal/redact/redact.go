// Package redact takes queries and credentials out of text that is to be logged.
// Clients put whole URLs and connection strings into their errors.
package redact

import "strings"

const mask = "REDACTED"

// secrets are the endings of names whose values are credentials, in lower case.
var secrets = []string{
	"password", "passwd", "pwd", "secret", "token",
	"apikey", "api_key", "api-key", "accountkey", "accesskey", "signature",
}

// Text returns s with a mask in place of each URL's query, fragment and user, the
// user of a MySQL data source name, what follows "Bearer" or "Authorization: Basic",
// and the value in pairs such as password=x. It takes linear time.
func Text(s string) string {
	var out strings.Builder
	for s != "" {
		before := out.String()
		word := s[:max(wordLength(s), 1)]
		shown, found := cutSecret(before, word)
		out.WriteString(maskUser(shown))
		s = s[len(shown):]
		if found {
			out.WriteString(mask)
			s = skipSecret(s, strings.HasSuffix(before, `"`) && !strings.HasSuffix(word, `\`))
		}
	}
	return out.String()
}

// wordLength measures the text before the first space or double quote.
func wordLength(s string) int {
	if n := strings.IndexAny(s, " \t\r\n\""); n >= 0 {
		return n
	}
	return len(s)
}

// cutSecret returns the part of word before a token, a query, a fragment or a secret value.
func cutSecret(before, word string) (shown string, found bool) {
	if strings.HasSuffix(before, "Bearer ") || strings.HasSuffix(before, "uthorization: Basic ") {
		return "", true
	}
	query := strings.IndexAny(word[:len(word)-1], "?#")
	for i, c := range word {
		isQuery := i == query && (strings.Contains(word[:i], "://") || strings.Contains(word[i:], "="))
		if isQuery || c == '=' && isSecret(word[:i]) {
			return word[:i+1], true
		}
	}
	return word, false
}

func isSecret(name string) bool {
	for _, s := range secrets {
		if strings.EqualFold(name[max(len(name)-len(s), 0):], s) {
			return true
		}
	}
	return false
}

// skipSecret returns what follows the secret at the start of s. A secret may have spaces if it has
// quotes of its own, or if its word began with one, as a URL does in the errors of net/url.
func skipSecret(s string, inQuotes bool) string {
	switch {
	case strings.HasPrefix(s, `"`), strings.HasPrefix(s, "'"):
		return strings.TrimPrefix(skipTo(s[1:], s[0]), s[:1])
	case inQuotes:
		return skipTo(s, '"')
	}
	return s[wordLength(s):]
}

// skipTo returns s from the first quote that is not escaped.
func skipTo(s string, quote byte) string {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case quote:
			return s[i:]
		case '\\':
			i++
		}
	}
	return ""
}

// maskUser masks the user and password of a URL or of a MySQL data source name.
func maskUser(word string) string {
	if at := max(strings.LastIndex(word, "@tcp("), strings.LastIndex(word, "@unix(")); at > 0 {
		return mask + word[at:]
	}
	scheme, rest, _ := strings.Cut(word, "://")
	host, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		return scheme + "://" + mask + rest[at:]
	}
	return word
}
