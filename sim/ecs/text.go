package ecs

import (
	"fmt"
	"unicode/utf8"

	"github.com/lockstep/lockstep/internal/world/store"
)

// MaxText is the most bytes of UTF-8 that a [Text] holds: 64.
const MaxText = store.TextSize

// Text takes the place of a short string, such as a name, inside a world. It is
// plain data of [MaxText] bytes, so it fits in a row and can be the key of a [Map].
// It compares with ==, and the zero value is empty.
type Text struct{ s store.Text }

// NewText returns as many characters of s as fit. It puts U+FFFD in place of each
// byte that is 0 or not UTF-8. To learn whether s was kept whole, compare it with
// [Text.String].
func NewText(s string) Text {
	var t Text
	n := 0
	for _, r := range s {
		if r == 0 {
			r = utf8.RuneError
		}
		if n+utf8.RuneLen(r) > MaxText {
			break
		}
		n += utf8.EncodeRune(t.s[n:], r)
	}
	return t
}

// String returns the text.
func (t Text) String() string { return string(t.s.Bytes()) }

// MarshalText returns the text, so that it keeps its value in JSON.
func (t Text) MarshalText() ([]byte, error) { return t.s.Bytes(), nil }

// UnmarshalText is [NewText], but refuses a text that would not be kept whole.
func (t *Text) UnmarshalText(text []byte) error {
	read := NewText(string(text))
	if read.String() != string(text) {
		return fmt.Errorf("%.40q does not fit an ecs.Text; use at most %d bytes of UTF-8, none of them 0", text, MaxText)
	}
	*t = read
	return nil
}
