package fixed

import (
	"fmt"
	"strings"
	"unicode"
)

// Scan makes [fmt.Sscan] and its kin read a decimal number, as [Parse] does. The
// verbs that [Real.Format] prints the raw integer for, such as %d, read that.
// On an error it leaves a alone. As for any [fmt.Scanner], the end of the input
// is io.ErrUnexpectedEOF.
func (a *Real) Scan(s fmt.ScanState, verb rune) error { return plain.scan((*int64)(a), s, verb) }

// Scan is like [Real.Scan], and reads degrees with or without "°".
func (a *Angle) Scan(s fmt.ScanState, verb rune) error { return degrees.scan((*int64)(a), s, verb) }

func (u unit) scan(dst *int64, s fmt.ScanState, verb rune) error {
	s.SkipSpace()
	if _, _, err := s.ReadRune(); err != nil {
		return err
	}
	if err := s.UnreadRune(); err != nil {
		return err
	}
	if !strings.ContainsRune("vseEfFgG", verb) {
		_, err := fmt.Fscanf(s, "%"+string(verb), dst)
		return err
	}
	// The number ends at punctuation, as in "(1, 2)". Under %v it takes in the
	// letters that follow, so that "0x10" is an error and not 0.
	signed, words := true, verb == 'v' || verb == 's'
	token, err := s.Token(false, func(r rune) bool {
		isSign := signed && (r == '+' || r == '-')
		signed = r == 'e' || r == 'E'
		return isSign || strings.ContainsRune("0123456789._eE"+u.suffix, r) || words && unicode.IsLetter(r)
	})
	if err != nil {
		return err
	}
	return u.set(dst, string(token))
}
