package transform

import (
	"testing"

	"github.com/lockstep/lockstep/fixed"
)

func close3(t *testing.T, what string, got, want fixed.Matrix4) {
	t.Helper()
	const tolerance = 4 * tolerance
	if !got.X.WithinDistance(want.X, tolerance) || !got.Y.WithinDistance(want.Y, tolerance) ||
		!got.Z.WithinDistance(want.Z, tolerance) || !got.Origin.WithinDistance(want.Origin, 8*tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// uniform3 gives all scales one size, and keeps their signs.
func uniform3(t Transform3) Transform3 {
	size := t.Scale.X.Abs()
	t.Scale.Y, t.Scale.Z = size.Mul(t.Scale.Y.Sign()), size.Mul(t.Scale.Z.Sign())
	return t
}

func aboutZ(a fixed.Angle) fixed.Quaternion { return fixed.AxisAngle(v3(0, 0, one), a) }

func TestIdentity3IsNeutral(t *testing.T) {
	equal(t, "the matrix", Identity3().Matrix(), GlobalIdentity3().Matrix)
	r := seeded(1)
	for range 200 {
		a := random3(r)
		equal(t, "identity × a", Identity3().Compose(a), a)
		equal(t, "a × identity", a.Compose(Identity3()), a)
	}
}

func TestCompose3AgreesWithMatrices(t *testing.T) {
	r := seeded(2)
	for range 1000 {
		parent, child := uniform3(random3(r)), random3(r)
		close3(t, "the composition", parent.Compose(child).Matrix(), parent.Matrix().Mul(child.Matrix()))
	}
}

func TestInverse3(t *testing.T) {
	r := seeded(3)
	for range 1000 {
		a := uniform3(random3(r))
		inverse, ok := a.Inverse()
		equal(t, "ok", ok, true)
		close3(t, "a × inverse", a.Compose(inverse).Matrix(), fixed.Identity4())
		close3(t, "inverse × a", inverse.Compose(a).Matrix(), fixed.Identity4())

		a = random3(r)
		a.Rotation = fixed.IdentityQuaternion()
		inverse, _ = a.Inverse()
		close3(t, "the inverse of a stretched transform", a.Matrix().Mul(inverse.Matrix()), fixed.Identity4())
	}
	for _, scale := range []fixed.Vector3{v3(0, one, one), v3(one, 0, one), v3(one, one, 0)} {
		if inverse, ok := (Transform3{Rotation: fixed.IdentityQuaternion(), Scale: scale}).Inverse(); ok {
			t.Errorf("scale %v has the inverse %v", scale, inverse)
		}
	}
}

func TestInterpolate3(t *testing.T) {
	a := Transform3{v3(0, 2*one, 0), aboutZ(degrees(170)), v3(one, one, one)}
	b := Transform3{v3(10*one, -4*one, 2*one), aboutZ(degrees(-170)), v3(3*one, one, 2*one)}
	want := Transform3{v3(5*one, -one, one), aboutZ(2 * quarter), v3(2*one, one, 3*one/2)}
	close3(t, "halfway", a.Interpolate(b, one/2).Matrix(), want.Matrix())

	r := seeded(4)
	for range 200 {
		a, b := random3(r), random3(r)
		equal(t, "at 0", a.Interpolate(b, 0), a)
		equal(t, "at 1", a.Interpolate(b, one), b)
	}
}

func TestGlobal3TransformsPointsAndDirections(t *testing.T) {
	g := Transform3{v3(10*one, 0, one), aboutZ(quarter), v3(2*one, 3*one, 4*one)}.global()
	equal(t, "the position", g.Position(), v3(10*one, 0, one))
	equal(t, "the point", g.TransformPoint(v3(one, one, one)), v3(7*one, 2*one, 5*one))
	equal(t, "the direction", g.TransformDirection(v3(one, one, one)), v3(-3*one, 2*one, 4*one))
}

func TestDecompose3(t *testing.T) {
	r := seeded(5)
	for i := range 1600 {
		a := random3(r)
		if flat := fixed.Real(i % 16); flat < 8 { // every set of axes of length zero
			a.Scale = a.Scale.Mul(v3(flat&1*one, flat>>1&1*one, flat>>2*one))
		}
		got, exact := a.global().Decompose()
		equal(t, "exact", exact, true)
		equal(t, "y or z is mirrored", min(got.Scale.Y, got.Scale.Z) < 0, false)
		close3(t, "the parts", got.Matrix(), a.Matrix())
	}
	for _, m := range []fixed.Matrix4{
		{X: v3(2*one, 0, 0), Y: v3(0, one, 0), Z: v3(one/1000, 0, one)},
		{X: v3(2*one, 0, 0), Y: v3(one, 0, 0), Z: v3(one, 0, 0)},
	} {
		got, exact := GlobalTransform3{m}.Decompose()
		equal(t, "exact under shear", exact, false)
		equal(t, "the longest axis", got.Matrix().X, m.X)
	}
}
