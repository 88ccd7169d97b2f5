package secret

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

// ReadKey is ReadFile for a key that is shared with another program. Every byte
// of that counts, so text with a character that its owner cannot see is refused:
// nobody can tell whether the other program's key has it too.
func ReadKey(path string) ([]byte, error) {
	key, err := read(path)
	if err != nil || isRaw(key) {
		return key, err
	}
	if err := checkEncoding(path, key); err != nil {
		return nil, err
	}
	line := 1
	for i, r := range string(key) {
		switch {
		case r == '\n' && (key[i-1] == ' ' || key[i-1] == '\t'):
			return nil, fmt.Errorf("line %d of %s ends in white space, which would be part of the key; remove it", line, path)
		case r == '\n':
			line++
		case r == '\r':
			return nil, fmt.Errorf("%s has several lines, and the carriage return that ends line %d would be part of the key; save it with LF line ends, or use a key of one line", path, line)
		case r == utf8.RuneError:
			return nil, fmt.Errorf("line %d of %s is not valid Unicode; save it as UTF-8", line, path)
		case r != '\t' && !unicode.IsPrint(r):
			return nil, fmt.Errorf("line %d of %s has the invisible character %U, which would be part of the key; remove it", line, path, r)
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
