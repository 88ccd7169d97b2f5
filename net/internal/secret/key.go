package secret

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// ReadKey is ReadFile for a key that is shared with another program. Every byte
// of that counts, so text with an invisible character at either end of a line, where
// editors and clipboards leave them, is refused: nobody can tell whether the other
// program's key has it too. One within a line is taken to be meant.
func ReadKey(path string) ([]byte, error) {
	key, err := read(path)
	if err != nil || isRaw(key) {
		return key, err
	}
	if err := checkEncoding(path, key); err != nil {
		return nil, err
	}
	lines := bytes.Split(key, []byte("\n"))
	for i, line := range lines {
		first, _ := utf8.DecodeRune(line)
		last, _ := utf8.DecodeLastRune(line)
		switch {
		case last == '\r':
			return nil, fmt.Errorf("%s has several lines, and the carriage return that ends line %d would be part of the key; save it with LF line ends, or use a key of one line", path, i+1)
		case bytes.HasSuffix(line, []byte("\ufffd")), last == utf8.RuneError && bytes.HasSuffix(line, []byte{0xa0}):
			return nil, fmt.Errorf("line %d of %s is not valid Unicode; save it as UTF-8", i+1, path)
		}
		for _, r := range []rune{first, last} {
			if r != '\t' && !unicode.IsPrint(r) {
				return nil, fmt.Errorf("line %d of %s has the invisible character %U, which would be part of the key; remove it", i+1, path, r)
			}
		}
	}
	return key, nil
}

// isRaw reports whether a key is random bytes, which no editor has been at. Half
// of those lie beyond ASCII, against a stray one or two in a text.
func isRaw(key []byte) bool {
	high := 0
	for _, b := range key {
		if b >= utf8.RuneSelf {
			high++
		}
	}
	return !utf8.Valid(key) && high > len(key)/8
}
