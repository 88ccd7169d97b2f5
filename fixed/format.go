package fixed

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/internal/numeric/wide"
)

// unit relates a raw Q32.32 value to the decimal number that stands for it.
type unit struct {
	factor uint64 // the decimal number for a raw 2^32
	suffix string
	noun   string
}

var (
	plain   = unit{1, "", "a number"}
	degrees = unit{360, "°", "an angle in degrees"}
)

// append adds the decimal with the fewest digits that parses back to raw, and
// of those the nearest.
func (u unit) append(dst []byte, raw int64) []byte {
	if raw < 0 {
		dst = append(dst, '-')
	}
	exact := wide.Mul(wide.Abs(raw), u.factor)
	whole, fraction := exact.Rsh(32).Lo, exact.Lo&(1<<32-1)
	var digits [10]byte
	n := 0
	// After n digits, what is left of the fraction and the width of a step are
	// both scaled by 10^n. Stop when half a step reaches a neighbouring decimal.
	for step := u.factor; 2*fraction > step && 2*(1<<32-fraction) >= step; step *= 10 {
		fraction *= 10
		digits[n] = '0' + byte(fraction>>32)
		fraction &= 1<<32 - 1
		n++
	}
	// Rounding up never carries, or the loop would have stopped a digit sooner.
	if fraction >= 1<<31 {
		if n == 0 {
			whole++
		} else {
			digits[n-1]++
		}
	}
	dst = strconv.AppendUint(dst, whole, 10)
	if n > 0 {
		dst = append(append(dst, '.'), digits[:n]...)
	}
	return dst
}

// String returns the shortest decimal that [Parse] turns back into a.
func (a Real) String() string {
	var buf [24]byte
	return string(plain.append(buf[:0], int64(a)))
}

// String returns the angle in degrees, such as "22.5°": the shortest decimal
// that [Angle.UnmarshalText] turns back into a.
func (a Angle) String() string {
	var buf [32]byte
	return string(append(degrees.append(buf[:0], int64(a)), degrees.suffix...))
}

// Format makes the verbs %e, %f and %g of package fmt print a.Float64(), so that
// %.2f works, and so does %v if it has a precision. Otherwise %v, %s and %q print
// a.String(), and the other verbs the raw integer.
func (a Real) Format(f fmt.State, verb rune) { format(f, verb, a, int64(a), plain) }

// Format is like [Real.Format]. The verbs %e, %f and %g print degrees.
func (a Angle) Format(f fmt.State, verb rune) { format(f, verb, a, int64(a), degrees) }

func format(f fmt.State, verb rune, text fmt.Stringer, raw int64, u unit) {
	_, precise := f.Precision()
	switch {
	case strings.ContainsRune("eEfFgG", verb) || verb == 'v' && precise:
		fmt.Fprintf(f, fmt.FormatString(f, verb), math.Ldexp(float64(raw), -32)*float64(u.factor)) //lockstep:ignore the caller asked for a float
	case verb == 's' || verb == 'q' || verb == 'v' && !f.Flag('#'):
		fmt.Fprintf(f, fmt.FormatString(f, verb), text.String())
	default:
		fmt.Fprintf(f, fmt.FormatString(f, verb), raw)
	}
}

func tuple(components ...Real) string { return join("(", ", ", ")", components) }

func columns[V Vector2 | Vector3](vectors ...V) string { return join("[", " ", "]", vectors) }

func join[T any](open, separator, end string, items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return open + strings.Join(texts, separator) + end
}
