// Package text makes text from peers and files safe for terminals and file
// names.
package text

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Printable reports whether s is valid UTF-8 with no control, formatting or
// line-breaking character. The invisible characters that spell words and emoji
// are allowed, as they neither move the cursor nor reorder a line.
func Printable(s string) bool { return Unprintable(s) == "" }

// Unprintable returns the first character of s that is not printable, or "".
func Unprintable(s string) string {
	for s != "" {
		char, printable := first(s)
		if !printable {
			return char
		}
		s = s[len(char):]
	}
	return ""
}

// Line returns s with whatever is not printable written as a Go escape, so
// that it stays on one line and cannot steer a terminal.
func Line(s string) string {
	if Printable(s) {
		return s
	}
	var b strings.Builder
	for s != "" {
		char, printable := first(s)
		s = s[len(char):]
		if !printable {
			quoted := strconv.Quote(char)
			char = quoted[1 : len(quoted)-1]
		}
		b.WriteString(char)
	}
	return b.String()
}

// taggedFlags are the emoji of England, Scotland and Wales. Anywhere else, their
// tag characters would be hidden text.
var taggedFlags = [...]string{
	"\U0001F3F4\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
	"\U0001F3F4\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	"\U0001F3F4\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
}

// first returns the character that s begins with, or its first byte if that is
// not UTF-8.
func first(s string) (char string, printable bool) {
	for _, flag := range taggedFlags {
		if strings.HasPrefix(s, flag) {
			return flag, true
		}
	}
	r, n := utf8.DecodeRuneInString(s)
	switch {
	case r == utf8.RuneError && n == 1:
		return s[:n], false
	case r == '\u200c', r == '\u200d': // the non-joiner and the joiner
		return s[:n], true
	case r >= 0x1F000 && r <= 0x1FAFF: // set aside for emoji, which phones get before Go does
		return s[:n], true
	}
	return s[:n], strconv.IsGraphic(r)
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
