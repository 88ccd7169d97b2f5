package transform

import (
	"testing"

	"github.com/lockstep/lockstep/fixed"
)

const (
	quarter   = fixed.Turn / 4
	tolerance = one >> 20
)

func degrees(d int) fixed.Angle { return fixed.Degrees(fixed.FromInt(d)) }

func close2(t *testing.T, what string, got, want fixed.Matrix3) {
	t.Helper()
	if !got.X.WithinDistance(want.X, tolerance) || !got.Y.WithinDistance(want.Y, tolerance) || !got.Origin.WithinDistance(want.Origin, tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// uniform2 gives both scales one size, and keeps their signs.
func uniform2(t Transform2) Transform2 {
	t.Scale.Y = t.Scale.X.Abs().Mul(t.Scale.Y.Sign())
	return t
}

func TestIdentity2IsNeutral(t *testing.T) {
	equal(t, "the matrix", Identity2().Matrix(), GlobalIdentity2().Matrix)
	r := seeded(1)
	for range 200 {
		a := random2(r)
		equal(t, "identity × a", Identity2().Compose(a), a)
		equal(t, "a × identity", a.Compose(Identity2()), a)
	}
}

func TestCompose2AgreesWithMatrices(t *testing.T) {
	r := seeded(2)
	for range 500 {
		parent, child := random2(r), random2(r)
		equal(t, "the translation under any scale", parent.Compose(child).Translation, parent.Matrix().Mul(child.Matrix()).Origin)
		parent = uniform2(parent)
		close2(t, "the composition", parent.Compose(child).Matrix(), parent.Matrix().Mul(child.Matrix()))
	}
}

func TestInverse2(t *testing.T) {
	r := seeded(3)
	for range 500 {
		a := uniform2(random2(r))
		inverse, ok := a.Inverse()
		equal(t, "ok", ok, true)
		close2(t, "a × inverse", a.Compose(inverse).Matrix(), fixed.Identity3())
		close2(t, "inverse × a", inverse.Compose(a).Matrix(), fixed.Identity3())

		a = random2(r)
		a.Rotation = fixed.Angle(r.IntN(3)) * 2 * quarter
		inverse, _ = a.Inverse()
		close2(t, "the inverse of a stretched transform", a.Matrix().Mul(inverse.Matrix()), fixed.Identity3())
	}
	for _, scale := range []fixed.Vector2{{}, v2(one, 0), v2(0, one), v2(one, 2), v2(-1, one)} {
		if inverse, ok := (Transform2{Scale: scale}).Inverse(); ok {
			t.Errorf("scale %v has the inverse %v", scale, inverse)
		}
	}
}

func TestInterpolate2(t *testing.T) {
	a := Transform2{v2(0, 2*one), 0, v2(one, one)}
	b := Transform2{v2(10*one, -4*one), quarter, v2(3*one, -one)}
	equal(t, "halfway", a.Interpolate(b, one/2), Transform2{v2(5*one, -one), quarter / 2, v2(2*one, 0)})

	a.Rotation, b.Rotation = 7*quarter/4, -7*quarter/4
	equal(t, "the rotation across the half turn", a.Interpolate(b, one/2).Rotation, 2*quarter)
	equal(t, "the rotation back across it", b.Interpolate(a, one/2).Rotation, -2*quarter)

	r := seeded(4)
	for range 200 {
		a, b := random2(r), random2(r)
		equal(t, "at 0", a.Interpolate(b, 0), a)
		equal(t, "at 1", a.Interpolate(b, one), b)
	}
}

func TestGlobal2TransformsPointsAndDirections(t *testing.T) {
	g := Transform2{v2(10*one, 0), quarter, v2(2*one, 3*one)}.global()
	equal(t, "the position", g.Position(), v2(10*one, 0))
	equal(t, "the point", g.TransformPoint(v2(one, one)), v2(7*one, 2*one))
	equal(t, "the direction", g.TransformDirection(v2(one, one)), v2(-3*one, 2*one))
}

func TestDecompose2(t *testing.T) {
	r := seeded(5)
	for i := range 600 {
		a := random2(r)
		a.Scale = a.Scale.Mul([]fixed.Vector2{v2(one, one), v2(0, one), v2(one, 0), {}, v2(one>>20, 100*one), v2(one>>18, one>>18)}[i%6])
		got, exact := a.global().Decompose()
		equal(t, "exact", exact, true)
		equal(t, "y is mirrored", got.Scale.Y < 0, false)
		close2(t, "the parts", got.Matrix(), a.Matrix())
	}
	sheared := GlobalTransform2{fixed.Matrix3{X: v2(2*one, 0), Y: v2(one/1000, one), Origin: v2(one, one)}}
	got, exact := sheared.Decompose()
	equal(t, "exact under shear", exact, false)
	equal(t, "the translation", got.Translation, v2(one, one))
	equal(t, "the rotation", got.Rotation, 0)
}
