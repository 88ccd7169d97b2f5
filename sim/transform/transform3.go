package transform

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/kernel"
)

// Transform3 is [Transform2] in three dimensions. Rotation has length 1. The
// zero value has scale 0, so start from [At3] or [Identity3].
type Transform3 struct {
	Translation fixed.Vector3
	Rotation    fixed.Quaternion
	Scale       fixed.Vector3
}

// At3 returns the transform with translation p, no rotation and scale 1.
func At3(p fixed.Vector3) Transform3 {
	return Transform3{p, fixed.IdentityQuaternion(), fixed.Vector3{X: fixed.One, Y: fixed.One, Z: fixed.One}}
}

// Identity3 returns the transform that changes nothing.
func Identity3() Transform3 { return At3(fixed.Vector3{}) }

// Matrix returns t as a matrix. Its axes are those of Rotation.Matrix(), each
// scaled by its component of Scale.
func (t Transform3) Matrix() fixed.Matrix4 { return kernel.LocalMatrix3(t) }

// Compose returns the transform that applies child first and then t, under the
// conditions of [Transform2.Compose]. The rotations multiply, after the child's
// has been mirrored in each axis on which t's scale is negative.
func (t Transform3) Compose(child Transform3) Transform3 {
	return Transform3{
		Translation: t.Matrix().TransformPoint(child.Translation),
		Rotation:    t.Rotation.Mul(t.reflect(child.Rotation)),
		Scale:       t.Scale.Mul(child.Scale),
	}
}

// reflect returns a rotation below t as it appears above t's scale. A mirror
// keeps the sense of a turn about its normal, and reverses the other two.
func (t Transform3) reflect(q fixed.Quaternion) fixed.Quaternion {
	if t.Scale.X < 0 {
		q.Y, q.Z = -q.Y, -q.Z
	}
	if t.Scale.Y < 0 {
		q.Z, q.X = -q.Z, -q.X
	}
	if t.Scale.Z < 0 {
		q.X, q.Y = -q.X, -q.Y
	}
	return q
}

// Inverse returns the transform that undoes t, or false if a scale is zero or
// too small to have a reciprocal. It is the true inverse, up to rounding, if t
// is scaled uniformly, mirrored or not, or is not rotated. It is computed as
// [Transform2.Inverse] is, with the conjugate rotation.
func (t Transform3) Inverse() (Transform3, bool) {
	x, okX := reciprocal(t.Scale.X)
	y, okY := reciprocal(t.Scale.Y)
	z, okZ := reciprocal(t.Scale.Z)
	if !okX || !okY || !okZ {
		return Transform3{}, false
	}
	back := t.Rotation.Conjugate()
	p := back.Rotate(t.Translation.Neg())
	return Transform3{
		Translation: fixed.Vector3{X: p.X.Div(t.Scale.X), Y: p.Y.Div(t.Scale.Y), Z: p.Z.Div(t.Scale.Z)},
		Rotation:    t.reflect(back),
		Scale:       fixed.Vector3{X: x, Y: y, Z: z},
	}, true
}

// Interpolate returns the transform a fraction f of the way from t to u: t at 0
// and u at One, exactly. Translation and scale are a Lerp, and the rotation is a
// Slerp, which takes the short way.
func (t Transform3) Interpolate(u Transform3, f fixed.Real) Transform3 {
	return Transform3{t.Translation.Lerp(u.Translation, f), t.Rotation.Slerp(u.Rotation, f), t.Scale.Lerp(u.Scale, f)}
}

// String returns the translation, rotation and scale as text.
func (t Transform3) String() string { return describe(t.Translation, t.Rotation, t.Scale) }

func (t Transform3) global() GlobalTransform3 { return GlobalTransform3{t.Matrix()} }

func (t Transform3) under(parent, want GlobalTransform3) (solved Transform3, exact, ok bool) {
	p, w := parent.Matrix, want.Matrix
	inverse, ok := fixed.Matrix4{X: p.X, Y: p.Y, Z: p.Z}.Inverse()
	if !ok {
		return Transform3{}, false, false
	}
	solved = t.fit(fixed.Matrix4{
		X:      preimage(p, inverse, w.X),
		Y:      preimage(p, inverse, w.Y),
		Z:      preimage(p, inverse, w.Z),
		Origin: preimage(p, inverse, w.Origin.Sub(p.Origin)),
	})
	got := parent.times(solved.global())
	return solved, got.near(want), reaches(got.Matrix.Origin, w.Origin, max(p.X.Length(), p.Y.Length(), p.Z.Length()))
}

// fit returns the transform that has m's origin, the lengths of its axes, the
// direction of the longest and the plane of the longest two. Whatever m leaves
// open comes from t.
func (t Transform3) fit(m fixed.Matrix4) Transform3 {
	axes := [...]fixed.Vector3{m.X.Normalized(), m.Y.Normalized(), m.Z.Normalized()}
	lengths := [...]fixed.Real{m.X.Length(), m.Y.Length(), m.Z.Length()}
	volume := axes[0].Cross(axes[1]).Dot(axes[2])
	signs := [...]fixed.Real{t.Scale.X, t.Scale.Y, t.Scale.Z}
	chooseSigns(signs[:], volume < 0, volume == 0)

	first := 0
	for i := range axes {
		axes[i] = axes[i].Scale(signs[i])
		if lengths[i] > lengths[first] {
			first = i
		}
	}
	second, third := (first+1)%3, (first+2)%3
	normal := axes[first].Cross(axes[second])
	if lengths[third] > lengths[second] {
		second, third = third, second
		normal = axes[second].Cross(axes[first])
	}
	switch {
	case normal.Length() > fixed.One>>12:
		axes[third] = normal.Normalized()
		axes[second] = axes[(second+1)%3].Cross(axes[(second+2)%3])
		t.Rotation = fixed.Matrix4{X: axes[0], Y: axes[1], Z: axes[2]}.Rotation()
	case lengths[first] > 0: // m is a line, so turn that axis into place
		r := t.Rotation.Normalized()
		if r == (fixed.Quaternion{}) {
			r = fixed.IdentityQuaternion()
		}
		old := r.Matrix()
		t.Rotation = fixed.RotationBetween([...]fixed.Vector3{old.X, old.Y, old.Z}[first], axes[first]).Mul(r)
	}
	scale := fixed.Vector3{X: lengths[0].Mul(signs[0]), Y: lengths[1].Mul(signs[1]), Z: lengths[2].Mul(signs[2])}
	return Transform3{m.Origin, t.Rotation, scale}
}

// GlobalTransform3 is [GlobalTransform2] in three dimensions.
type GlobalTransform3 struct{ Matrix fixed.Matrix4 }

// GlobalIdentity3 returns the global transform that changes nothing.
func GlobalIdentity3() GlobalTransform3 { return GlobalTransform3{fixed.Identity4()} }

// Position returns where the entity is in the world.
func (g GlobalTransform3) Position() fixed.Vector3 { return g.Matrix.Origin }

// TransformPoint takes a point from the entity's coordinates to the world's.
func (g GlobalTransform3) TransformPoint(p fixed.Vector3) fixed.Vector3 {
	return g.Matrix.TransformPoint(p)
}

// TransformDirection is TransformPoint without the translation. It scales d.
func (g GlobalTransform3) TransformDirection(d fixed.Vector3) fixed.Vector3 {
	return g.Matrix.TransformDirection(d)
}

// Decompose is like [GlobalTransform2.Decompose]. The rotation follows the
// longest axis, and keeps the second longest in its plane.
func (g GlobalTransform3) Decompose() (t Transform3, exact bool) {
	t = Identity3().fit(g.Matrix)
	return t, t.global().near(g)
}

// String returns the matrix as text.
func (g GlobalTransform3) String() string { return g.Matrix.String() }

func (g GlobalTransform3) near(want GlobalTransform3) bool {
	return near(g.Matrix.X, want.Matrix.X) && near(g.Matrix.Y, want.Matrix.Y) && near(g.Matrix.Z, want.Matrix.Z)
}

func (g GlobalTransform3) times(child GlobalTransform3) GlobalTransform3 {
	return GlobalTransform3{g.Matrix.Mul(child.Matrix)}
}

func (GlobalTransform3) identity() GlobalTransform3 { return GlobalIdentity3() }
