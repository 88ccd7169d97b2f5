//go:build fixedcheck

package fixed

import "testing"

func TestChecksNameTheOperands(t *testing.T) {
	const big = 65536 * One
	for want, f := range map[string]func(){
		"fixed: overflow in Mul(65536, 65536)":         func() { big.Mul(big) },
		"fixed: overflow in LengthSquared((65536, 0))": func() { Vector2{X: big}.LengthSquared() },
		"fixed: domain error in Sqrt(-0.5)":            func() { (-Half).Sqrt() },
		"fixed: divide by zero in Div(65536, 0)":       func() { big.Div(0) },
		"fixed: overflow in Add(-2147483648, -0.5)":    func() { Vector3{Z: MinReal}.Add(Vector3{Z: -Half}) },
	} {
		if got := panicOf(f); got != want {
			t.Errorf("panic %q, want %q", got, want)
		}
	}
}
