// Package cubic evaluates the piecewise polynomials that approximate the
// functions of package fixed. The tables come from internal/numeric/tablegen.
package cubic

// Width is log2 of the length of a segment, in steps of its argument.
const Width = 21

// Segment is a cubic polynomial in the distance from the segment's centre.
// The coefficients are scaled by 2^62, 2^70, 2^90 and 2^110.
type Segment struct {
	C0, C1 int64
	C2, C3 int32
}

// At returns the value at |d| <= 2^20 steps from the centre, scaled by 2^62.
// Truncation, here and in the coefficients, costs less than 2^-47.
func (s *Segment) At(d int64) int64 {
	return s.C0 + (s.C1+(int64(s.C2)+int64(s.C3)*d>>20)*d>>20)*d>>8
}

// Split returns the segment whose centre is nearest to x, and the distance
// from that centre. Segment i is centred on i<<Width.
func Split(x uint64) (i uint64, d int64) {
	i = (x + 1<<(Width-1)) >> Width
	return i, int64(x - i<<Width)
}
