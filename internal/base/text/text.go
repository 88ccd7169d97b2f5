// Package text makes text from peers and files safe for terminals and file
// names.
package text

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Printable reports whether s is valid UTF-8 with no control, formatting or
// line-breaking character.
func Printable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsGraphic(r) })
}

// Line returns s with whatever is not printable written as a Go escape, so
// that it stays on one line and cannot steer a terminal.
func Line(s string) string {
	if Printable(s) {
		return s
	}
	var b strings.Builder
	for s != "" {
		_, n := utf8.DecodeRuneInString(s)
		char := s[:n]
		if !Printable(char) {
			quoted := strconv.Quote(char)
			char = quoted[1 : len(quoted)-1]
		}
		b.WriteString(char)
		s = s[n:]
	}
	return b.String()
}

// Clip returns at most limit bytes of s, without splitting a character.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// FileName returns a part of a file name that resembles s: at most 48 ASCII
// letters, digits, underscores and inner hyphens. It may be empty, and two
// strings may give the same result.
func FileName(s string) string {
	words := strings.FieldsFunc(s, func(r rune) bool {
		return !(r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_')
	})
	return strings.TrimRight(Clip(strings.Join(words, "-"), 48), "-")
}
