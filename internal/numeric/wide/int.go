package wide

import "math/bits"

// Int is a signed 192-bit integer in two's complement. It holds any sum of a
// few products of two int64s, and any 3×3 determinant of them.
type Int struct{ Hi, Mid, Lo uint64 }

// Product returns a * b.
func Product(a, b int64) Int {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	mid := int64(hi) - a>>63&b - b>>63&a
	return Int{uint64(mid >> 63), uint64(mid), lo}
}

// Add returns x + y.
func (x Int) Add(y Int) Int {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	mid, carry := bits.Add64(x.Mid, y.Mid, carry)
	hi, _ := bits.Add64(x.Hi, y.Hi, carry)
	return Int{hi, mid, lo}
}

// Sub returns x - y.
func (x Int) Sub(y Int) Int {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	mid, borrow := bits.Sub64(x.Mid, y.Mid, borrow)
	hi, _ := bits.Sub64(x.Hi, y.Hi, borrow)
	return Int{hi, mid, lo}
}

// Neg returns -x.
func (x Int) Neg() Int { return Int{}.Sub(x) }

// Negative reports whether x < 0.
func (x Int) Negative() bool { return int64(x.Hi) < 0 }

// Times returns x * a.
func (x Int) Times(a int64) Int {
	m := Abs(a)
	low, mid := Mul(x.Lo, m), Mul(x.Mid, m)
	p := Int{x.Hi * m, low.Hi, low.Lo}.Add(Int{mid.Hi, mid.Lo, 0})
	if a < 0 {
		return p.Neg()
	}
	return p
}

// Trunc32 returns x / 2^32, truncated toward zero. If that does not fit, it
// returns the nearest int64 and false.
func (x Int) Trunc32() (int64, bool) {
	lo, carry := bits.Add64(x.Lo, uint64(int64(x.Hi)>>63)>>32, 0)
	mid, carry := bits.Add64(x.Mid, 0, carry)
	hi := int64(x.Hi + carry)
	if hi != int64(mid)>>31 || hi != hi>>63 {
		return int64(x.Hi)>>63 ^ (1<<63 - 1), false
	}
	return int64(mid<<32 | lo>>32), true
}

// Trunc64 is like Trunc32, for x / 2^64.
func (x Int) Trunc64() (int64, bool) {
	m := x.abs()
	return Uint{m.Hi, m.Mid}.Signed(int64(x.Hi))
}

// Quo returns x * 2^shift / y, truncated toward zero, for shift <= 64 and
// y != 0. If that does not fit, it returns the nearest int64 and false.
func (x Int) Quo(y Int, shift uint) (int64, bool) {
	sign := int64(x.Hi ^ y.Hi)
	x, y = x.abs(), y.abs()
	// The dividend has four words: top, and then low.
	shifted := x.lsh(shift)
	top, low := Int{x.Hi >> (64 - shift), shifted.Hi, shifted.Mid}, shifted.Lo
	if !top.less(y) {
		return Uint{Hi: 1}.Signed(sign)
	}
	// One step of Knuth's algorithm D: with the divisor's top bit set, the
	// leading words give a quotient that is at most 2 too large.
	for y.Hi == 0 {
		y = Int{y.Mid, y.Lo, 0}
		top, low = Int{top.Mid, top.Lo, low}, 0
	}
	n := uint(bits.LeadingZeros64(y.Hi))
	y, top = y.lsh(n), top.lsh(n)
	top.Lo, low = top.Lo|low>>(64-n), low<<n
	q := ^uint64(0)
	if top.Hi < y.Hi {
		q, _ = bits.Div64(top.Hi, top.Mid, y.Hi)
	}
	for ; ; q-- {
		a, b, c := Mul(y.Hi, q), Mul(y.Mid, q), Mul(y.Lo, q)
		p := Int{a.Hi, a.Lo, c.Hi}.Add(Int{0, b.Hi, b.Lo})
		if p.less(top) || p == top && c.Lo <= low {
			return Uint{Lo: q}.Signed(sign)
		}
	}
}

// abs returns |x| as an unsigned number.
func (x Int) abs() Int {
	if x.Negative() {
		return x.Neg()
	}
	return x
}

// less compares x and y as unsigned numbers.
func (x Int) less(y Int) bool {
	_, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	_, borrow = bits.Sub64(x.Mid, y.Mid, borrow)
	_, borrow = bits.Sub64(x.Hi, y.Hi, borrow)
	return borrow != 0
}

// lsh returns x << n, for n <= 64.
func (x Int) lsh(n uint) Int {
	return Int{x.Hi<<n | x.Mid>>(64-n), x.Mid<<n | x.Lo>>(64-n), x.Lo << n}
}
