package fixed

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lockstep/lockstep/internal/numeric/wide"
)

// Parse returns the nearest Real to a decimal number, with ties away from zero.
// No float is involved, and every digit counts. It accepts surrounding white
// space, a sign, a point with digits on either side, and an exponent: " 1.5 ",
// "+2", ".5", "5.", "1e-3".
//
// An error names the cause, and matches [strconv.ErrSyntax] or
// [strconv.ErrRange] under [errors.Is].
func Parse(s string) (Real, error) {
	raw, err := plain.parse(s)
	return Real(raw), err
}

// MustParse is [Parse] for literals in a program. It panics on an error.
func MustParse(s string) Real {
	a, err := Parse(s)
	if err != nil {
		panic(err)
	}
	return a
}

type parseError struct {
	text, noun, cause string
	kind              error
}

func (e *parseError) Error() string {
	const most = 40
	text := e.text
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	return fmt.Sprintf("fixed: cannot read %q as %s: %s", text, e.noun, e.cause)
}

func (e *parseError) Unwrap() error { return e.kind }

func (u unit) parse(s string) (int64, error) {
	d, err := scan(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(s), u.suffix)))
	if err != nil {
		return 0, &parseError{s, u.noun, err.Error(), strconv.ErrSyntax}
	}
	raw, fits := d.round(u.factor)
	if !fits {
		cause := fmt.Sprintf("it is out of the range %s to %s", u.append(nil, math.MinInt64), u.append(nil, math.MaxInt64))
		return 0, &parseError{s, u.noun, cause, strconv.ErrRange}
	}
	return raw, nil
}

// decimal is ±whole.fraction × 10^exponent.
type decimal struct {
	sign            int64
	whole, fraction string
	exponent        int64
}

func scan(s string) (d decimal, err error) {
	if s == "" {
		return d, errors.New("it is empty")
	}
	d.sign, s = cutSign(s)
	for _, name := range [...]string{"nan", "inf", "infinity"} {
		if strings.EqualFold(s, name) {
			return d, errors.New("fixed-point numbers have no NaN or infinity")
		}
	}
	d.whole, s = cutDigits(s)
	if rest, ok := strings.CutPrefix(s, "."); ok {
		d.fraction, s = cutDigits(rest)
	}
	hasDigits := d.whole != "" || d.fraction != ""
	if hasDigits && s != "" && (s[0] == 'e' || s[0] == 'E') {
		sign, rest := cutSign(s[1:])
		var digits string
		digits, s = cutDigits(rest)
		if digits == "" {
			return d, errors.New("the exponent has no digits")
		}
		for _, c := range []byte(digits) {
			// The cap exceeds the length of any string, so no run of zeros makes up for it.
			d.exponent = min(d.exponent*10+int64(c-'0'), 1<<56)
		}
		d.exponent *= sign
	}
	if s != "" {
		r, _ := utf8.DecodeRuneInString(s)
		if r == ',' {
			return d, errors.New("it has a comma; write a decimal point, and no separators")
		}
		return d, fmt.Errorf("unexpected %q", r)
	}
	if !hasDigits {
		return d, errors.New("it has no digits")
	}
	return d, nil
}

func cutSign(s string) (sign int64, rest string) {
	if rest, ok := strings.CutPrefix(s, "-"); ok {
		return -1, rest
	}
	return 1, strings.TrimPrefix(s, "+")
}

func cutDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return s[:n], s[n:]
}

// digit returns digit i of whole and fraction together, which is 0 beyond either end.
func (d *decimal) digit(i int64) uint64 {
	switch n := int64(len(d.whole)); {
	case i < 0 || i >= n+int64(len(d.fraction)):
		return 0
	case i < n:
		return uint64(d.whole[i] - '0')
	default:
		return uint64(d.fraction[i-n] - '0')
	}
}

// round returns the nearest Q32.32 value to d / factor.
func (d *decimal) round(factor uint64) (int64, bool) {
	// Nothing in range has more whole digits than this. Ties are multiples of
	// 2^-33, so digits after the 33rd decimal cannot carry a number across one.
	const wholeDigits, decimals = 13, 33
	count := int64(len(d.whole) + len(d.fraction))
	point := int64(len(d.whole)) + d.exponent
	for i := range min(count, point-wholeDigits) {
		if d.digit(i) != 0 {
			return 0, false
		}
	}
	var whole, halfSteps uint64
	for i := max(point-wholeDigits, 0); i < point; i++ {
		whole = whole*10 + d.digit(i)
	}
	for i := min(point+decimals, count) - 1; i >= point; i-- {
		halfSteps = (halfSteps + d.digit(i)<<33) / 10
	}
	total, _ := wide.Mul(whole, 1<<33).Add(wide.Uint{Lo: halfSteps}).QuoRem(factor)
	return total.Round(1).Signed(d.sign)
}
