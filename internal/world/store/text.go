package store

import (
	"bytes"
	"unicode/utf8"
)

// TextSize is the number of bytes in a Text.
const TextSize = 64

// Text is UTF-8 without the character 0, and then zeros.
type Text [TextSize]byte

// Bytes returns the text without the zeros at its end.
func (t *Text) Bytes() []byte { return bytes.TrimRight(t[:], "\x00") }

// Valid reports whether t is as its type says.
func (t *Text) Valid() bool { return utf8.Valid(t[:]) && bytes.IndexByte(t.Bytes(), 0) < 0 }
