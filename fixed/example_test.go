package fixed_test

import (
	"encoding/json"
	"fmt"

	"github.com/lockstep/lockstep/fixed"
)

func ExampleReal() {
	const gravity = -98 * fixed.One / 10
	dt := fixed.Ratio(1, 60)
	speed := fixed.FromInt(5)
	speed += gravity.Mul(dt)
	fmt.Printf("%.4f %v\n", speed, speed < 5*fixed.One)
	// Output: 4.8367 true
}

func ExampleFromInt() {
	ships := []string{"a", "b", "c"}
	fmt.Println(fixed.FromInt(len(ships)), fixed.Real(3))
	// Output: 3 0.0000000007
}

func ExampleRatio() {
	fmt.Println(fixed.Ratio(3, 4), fixed.Ratio(-1, 3))
	// Output: 0.75 -0.3333333333
}

func ExampleFromFloat64() {
	stick := fixed.FromFloat64(-0.625)
	fmt.Println(stick, stick.Float64())
	// Output: -0.625 -0.625
}

func ExampleParse() {
	fmt.Println(fixed.Parse(" 1e-3 "))
	_, err := fixed.Parse("1,5")
	fmt.Println(err)
	// Output:
	// 0.001 <nil>
	// fixed: cannot read "1,5" as a number: it has a comma; write a decimal point, and no separators
}

func ExampleReal_Mul() {
	a := fixed.MustParse("1.5")
	fmt.Println(a.Mul(a), 3*a)
	// Output: 2.25 4.5
}

func ExampleReal_Div() {
	fmt.Println(fixed.One.Div(8*fixed.One), fixed.One/8)
	// Output: 0.125 0.125
}

func ExampleReal_Round() {
	a := fixed.MustParse("-2.5")
	fmt.Println(a.Floor(), a.Ceil(), a.Round(), a.Int())
	// Output: -3 -2 -3 -2
}

func ExampleReal_Mod() {
	x, width := -fixed.One, 10*fixed.One
	fmt.Println(x.Mod(width), x%width)
	// Output: 9 -1
}

func ExampleReal_Lerp() {
	fmt.Println((10 * fixed.One).Lerp(20*fixed.One, fixed.One/4))
	// Output: 12.5
}

func ExampleReal_Sqrt() {
	fmt.Println((9 * fixed.One).Sqrt(), (2 * fixed.One).Sqrt())
	// Output: 3 1.4142135622
}

func ExampleReal_Exp() {
	e := fixed.One.Exp()
	fmt.Printf("%.6f %v\n", e, e.Log())
	// Output: 2.718282 1
}

func ExampleReal_Pow() {
	fmt.Println((10 * fixed.One).Pow(9*fixed.One), (16 * fixed.One).Pow(-fixed.Half))
	// Output: 1000000000 0.25
}

func ExampleReal_UnmarshalJSON() {
	var gun struct {
		Range  fixed.Real
		Spread fixed.Angle // in degrees
	}
	err := json.Unmarshal([]byte(`{"Range": 12.3, "Spread": 22.5}`), &gun)
	fmt.Println(gun.Range, gun.Spread == fixed.Turn/16, err)
	// Output: 12.3 true <nil>
}

func ExampleAngle() {
	heading, target := fixed.Turn*7/16, -fixed.Turn*7/16
	const turnRate = fixed.Turn / 32
	heading += max(-turnRate, min(heading.To(target), turnRate))
	fmt.Println(heading, heading.To(target))
	// Output: 168.75° 33.75°
}

func ExampleDegrees() {
	a := fixed.Degrees(450 * fixed.One)
	fmt.Println(a, a.Normalized() == fixed.QuarterTurn, fixed.Radians(fixed.Pi))
	// Output: 450° true 180°
}

func ExampleAngle_Sincos() {
	fmt.Println(fixed.QuarterTurn.Sincos())
	fmt.Println((fixed.Turn / 8).Sincos())
	// Output:
	// 1 0
	// 0.7071067812 0.7071067812
}

func ExampleAtan2() {
	fmt.Println(fixed.Atan2(fixed.One, -fixed.One), fixed.Asin(fixed.Half), fixed.Acos(-fixed.One))
	// Output: 135° 30° 180°
}

func ExampleVector2() {
	v := fixed.Vector2{X: 3 * fixed.One, Y: 4 * fixed.One}
	fmt.Println(v.Length(), v.Rotate(fixed.QuarterTurn), v.ClampLength(5*fixed.Half))
	// Output: 5 (-4, 3) (1.5, 2)
}

func ExampleVector2_Normalized() {
	fmt.Println(fixed.Vector2{Y: fixed.Real(1)}.Normalized(), fixed.Vector2{X: fixed.MinReal}.Normalized(), fixed.Vector2{}.Normalized())
	// Output: (0, 1) (-1, 0) (0, 0)
}

func ExampleVector2_WithinDistance() {
	var home fixed.Vector2
	far := fixed.Vector2{X: 300_000 * fixed.One, Y: 400_000 * fixed.One}
	fmt.Println(home.WithinDistance(far, 500_000*fixed.One), home.WithinDistance(far, 499_999*fixed.One))
	// Output: true false
}

func ExampleVector2_MoveToward() {
	var at fixed.Vector2
	for target := (fixed.Vector2{X: 5 * fixed.One}); at != target; {
		at = at.MoveToward(target, 2*fixed.One)
		fmt.Println(at)
	}
	// Output:
	// (2, 0)
	// (4, 0)
	// (5, 0)
}

func ExampleVector3() {
	x, y := fixed.Vector3{X: fixed.One}, fixed.Vector3{Y: 2 * fixed.One}
	fmt.Println(x.Cross(y), x.Dot(y), x.Add(y).LengthSquared())
	// Output: (0, 0, 2) 0 5
}

func ExampleMatrix2() {
	m := fixed.Rotation2(fixed.QuarterTurn)
	fmt.Println(m, m.Mul(m.Transpose()) == fixed.Identity2())
	// Output: [(0, 1) (-1, 0)] true
}

func ExampleMatrix3() {
	m := fixed.Identity3()
	m.X.X, m.Origin.Y = 2*fixed.One, 5*fixed.One
	fmt.Println(m.TransformPoint(fixed.Vector2{X: fixed.One, Y: fixed.One}))
	fmt.Println(m.Inverse())
	// Output:
	// (2, 6)
	// [(0.5, 0) (0, 1) (0, -5)] true
}

func ExampleMatrix4() {
	m := fixed.Identity4()
	m.Z = fixed.Vector3{} // flattens space onto a plane
	_, ok := m.Inverse()
	fmt.Println(m.TransformPoint(fixed.Vector3{X: fixed.One, Z: fixed.One}), m.Determinant(), ok)
	// Output: (1, 0, 0) 0 false
}

func ExampleQuaternion() {
	q := fixed.AxisAngle(fixed.Vector3{Z: fixed.One}, fixed.QuarterTurn)
	fmt.Println(q.Rotate(fixed.Vector3{X: 2 * fixed.One}))
	fmt.Println(q.Mul(q).AxisAngle())
	// Output:
	// (0, 2, 0)
	// (0, 0, 1) 180°
}

func ExampleQuaternion_Slerp() {
	turned := fixed.Euler(fixed.QuarterTurn, 0, 0)
	fmt.Println(fixed.IdentityQuaternion().Slerp(turned, fixed.Half).AxisAngle())
	// Output: (0, 1, 0) 45°
}

func ExampleRotationBetween() {
	fmt.Println(fixed.RotationBetween(fixed.Vector3{Y: fixed.One}, fixed.Vector3{Z: 7 * fixed.One}).AxisAngle())
	// Output: (1, 0, 0) 90°
}
