package transform

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/kernel"
)

// Transform2 places an entity relative to its parent: scale first, then
// rotation, then translation. The zero value has scale 0, so start from [At] or
// [Identity2]. A negative scale mirrors an axis.
type Transform2 struct {
	Translation fixed.Vector2
	Rotation    fixed.Angle
	Scale       fixed.Vector2
}

// At returns the transform with translation p, no rotation and scale 1.
func At(p fixed.Vector2) Transform2 {
	return Transform2{Translation: p, Scale: fixed.Vector2{X: fixed.One, Y: fixed.One}}
}

// Identity2 returns the transform that changes nothing.
func Identity2() Transform2 { return At(fixed.Vector2{}) }

// Matrix returns t as a matrix. Its X axis is (cos, sin) times Scale.X and its
// Y axis (-sin, cos) times Scale.Y, each entry being one Mul.
func (t Transform2) Matrix() fixed.Matrix3 { return kernel.LocalMatrix2(t) }

// Compose returns the transform that applies child first and then t. It matches
// the product of their matrices, up to rounding, if t is scaled uniformly,
// mirrored or not. Otherwise that product may be sheared, and only the
// translation matches.
//
// The translation is t's matrix applied to the child's, the scales multiply,
// and the child's rotation is added, or subtracted if t is mirrored.
func (t Transform2) Compose(child Transform2) Transform2 {
	return Transform2{
		Translation: t.Matrix().TransformPoint(child.Translation),
		Rotation:    t.Rotation + t.reflect(child.Rotation),
		Scale:       t.Scale.Mul(child.Scale),
	}
}

// reflect returns a rotation below t as it appears above t's scale.
func (t Transform2) reflect(a fixed.Angle) fixed.Angle {
	if (t.Scale.X < 0) != (t.Scale.Y < 0) {
		return -a
	}
	return a
}

// Inverse returns the transform that undoes t, or false if a scale is zero or
// too small to have a reciprocal.
//
// It is the true inverse, up to rounding, if t is scaled uniformly, mirrored or
// not, or is rotated by a multiple of a half turn. Otherwise the true inverse is
// sheared: invert [Transform2.Matrix] instead. The scales are One.Div of t's,
// and the translation is t's negated, rotated back and divided by the scale.
func (t Transform2) Inverse() (Transform2, bool) {
	x, okX := reciprocal(t.Scale.X)
	y, okY := reciprocal(t.Scale.Y)
	if !okX || !okY {
		return Transform2{}, false
	}
	p := t.Translation.Neg().Rotate(-t.Rotation)
	return Transform2{
		Translation: fixed.Vector2{X: p.X.Div(t.Scale.X), Y: p.Y.Div(t.Scale.Y)},
		Rotation:    t.reflect(-t.Rotation),
		Scale:       fixed.Vector2{X: x, Y: y},
	}, true
}

// Interpolate returns the transform a fraction f of the way from t to u: t at 0
// and u at One, exactly. Each part is a Lerp, so translation and scale move
// linearly and the rotation takes the short way.
func (t Transform2) Interpolate(u Transform2, f fixed.Real) Transform2 {
	if f == fixed.One {
		return u
	}
	return Transform2{
		Translation: t.Translation.Lerp(u.Translation, f),
		Rotation:    t.Rotation.Lerp(u.Rotation, f),
		Scale:       t.Scale.Lerp(u.Scale, f),
	}
}

// String returns the translation, rotation and scale as text.
func (t Transform2) String() string { return describe(t.Translation, t.Rotation, t.Scale) }

func describe(translation, rotation, scale fmt.Stringer) string {
	return fmt.Sprintf("{at %v, rotated %v, scaled %v}", translation, rotation, scale)
}

func (t Transform2) global() GlobalTransform2 { return GlobalTransform2{t.Matrix()} }

func (t Transform2) under(parent, want GlobalTransform2) (solved Transform2, exact, ok bool) {
	p, w := parent.Matrix, want.Matrix
	inverse, ok := fixed.Matrix3{X: p.X, Y: p.Y}.Inverse()
	if !ok {
		return Transform2{}, false, false
	}
	solved = t.fit(fixed.Matrix3{
		X:      preimage(p, inverse, w.X),
		Y:      preimage(p, inverse, w.Y),
		Origin: preimage(p, inverse, w.Origin.Sub(p.Origin)),
	})
	got := parent.times(solved.global())
	return solved, got.near(want), reaches(got.Matrix.Origin, w.Origin, max(p.X.Length(), p.Y.Length()))
}

// fit returns the transform that has m's origin, the lengths of its axes and
// the direction of the longer one. Whatever m leaves open comes from t.
func (t Transform2) fit(m fixed.Matrix3) Transform2 {
	turn := m.X.Normalized().Cross(m.Y.Normalized())
	signs := [...]fixed.Real{t.Scale.X, t.Scale.Y}
	chooseSigns(signs[:], turn < 0, turn == 0)
	x, y := m.X.Length(), m.Y.Length()
	switch {
	case y > x:
		t.Rotation = fixed.Vector2{X: m.Y.Y, Y: -m.Y.X}.Scale(signs[1]).Angle()
	case x > 0:
		t.Rotation = m.X.Scale(signs[0]).Angle()
	}
	return Transform2{m.Origin, t.Rotation, fixed.Vector2{X: x.Mul(signs[0]), Y: y.Mul(signs[1])}}
}

// GlobalTransform2 places an entity in the world. It holds a matrix because a
// parent that is not scaled uniformly shears a rotated child.
type GlobalTransform2 struct{ Matrix fixed.Matrix3 }

// GlobalIdentity2 returns the global transform that changes nothing.
func GlobalIdentity2() GlobalTransform2 { return GlobalTransform2{fixed.Identity3()} }

// Position returns where the entity is in the world.
func (g GlobalTransform2) Position() fixed.Vector2 { return g.Matrix.Origin }

// TransformPoint takes a point from the entity's coordinates to the world's.
func (g GlobalTransform2) TransformPoint(p fixed.Vector2) fixed.Vector2 {
	return g.Matrix.TransformPoint(p)
}

// TransformDirection is TransformPoint without the translation. It scales d.
func (g GlobalTransform2) TransformDirection(d fixed.Vector2) fixed.Vector2 {
	return g.Matrix.TransformDirection(d)
}

// Decompose returns g as a translation, a rotation and a scale. The scales are
// the lengths of the axes, with x negative if g is mirrored, and the rotation
// follows the longer axis.
//
// The result is exact if its matrix has each of g's axes to within 2^-16 of that
// axis's length plus 2^-24. That allows for rounding, but not for shear.
func (g GlobalTransform2) Decompose() (t Transform2, exact bool) {
	t = Identity2().fit(g.Matrix)
	return t, t.global().near(g)
}

// String returns the matrix as text.
func (g GlobalTransform2) String() string { return g.Matrix.String() }

func (g GlobalTransform2) near(want GlobalTransform2) bool {
	return near(g.Matrix.X, want.Matrix.X) && near(g.Matrix.Y, want.Matrix.Y)
}

func (g GlobalTransform2) times(child GlobalTransform2) GlobalTransform2 {
	return GlobalTransform2{g.Matrix.Mul(child.Matrix)}
}

func (GlobalTransform2) identity() GlobalTransform2 { return GlobalIdentity2() }
