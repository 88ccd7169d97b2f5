package fixed

import "github.com/lockstep/lockstep/internal/numeric/wide"

// Vector2 is a point or a direction in the plane.
type Vector2 struct{ X, Y Real }

// Add returns v + w. It wraps on overflow.
func (v Vector2) Add(w Vector2) Vector2 { return Vector2{add(v.X, w.X), add(v.Y, w.Y)} }

// Sub returns v - w. It wraps on overflow.
func (v Vector2) Sub(w Vector2) Vector2 { return Vector2{sub(v.X, w.X), sub(v.Y, w.Y)} }

// Neg returns -v. It wraps on overflow.
func (v Vector2) Neg() Vector2 { return Vector2{}.Sub(v) }

// Scale multiplies each component by s, with [Real.Mul].
func (v Vector2) Scale(s Real) Vector2 { return Vector2{v.X.Mul(s), v.Y.Mul(s)} }

// Div divides each component by s, with [Real.Div].
func (v Vector2) Div(s Real) Vector2 { return Vector2{v.X.Div(s), v.Y.Div(s)} }

// Mul multiplies component by component, with [Real.Mul].
func (v Vector2) Mul(w Vector2) Vector2 { return Vector2{v.X.Mul(w.X), v.Y.Mul(w.Y)} }

// Lerp applies [Real.Lerp] to each component.
func (v Vector2) Lerp(w Vector2, t Real) Vector2 {
	return Vector2{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t)}
}

// Dot returns the dot product, summed wide and saturating.
func (v Vector2) Dot(w Vector2) Real {
	r, fits := v.dot(w).Trunc32()
	if checked && !fits {
		fail(overflow, "Dot", v, w)
	}
	return Real(r)
}

// Cross returns v.X×w.Y - v.Y×w.X, summed wide and saturating. It is positive
// if the short way from v to w is a positive angle.
func (v Vector2) Cross(w Vector2) Real {
	r, fits := v.cross(w).Trunc32()
	if checked && !fits {
		fail(overflow, "Cross", v, w)
	}
	return Real(r)
}

// Length returns the exact length, rounded down and saturating.
func (v Vector2) Length() Real {
	r, fits := v.squares().root()
	if checked && !fits {
		fail(overflow, "Length", v)
	}
	return Real(r)
}

// LengthSquared returns v.Dot(v). It saturates from a length of about 46,341.
func (v Vector2) LengthSquared() Real {
	r, fits := v.squares().total()
	if checked && !fits {
		fail(overflow, "LengthSquared", v)
	}
	return Real(r)
}

// Distance returns the exact distance to w, rounded down and saturating.
func (v Vector2) Distance(w Vector2) Real {
	r, fits := v.squaresTo(w).root()
	if checked && !fits {
		fail(overflow, "Distance", v, w)
	}
	return Real(r)
}

// DistanceSquared returns the square of the exact distance to w, rounded down
// and saturating. To test a range, use [Vector2.WithinDistance].
func (v Vector2) DistanceSquared(w Vector2) Real {
	r, fits := v.squaresTo(w).total()
	if checked && !fits {
		fail(overflow, "DistanceSquared", v, w)
	}
	return Real(r)
}

// WithinDistance reports whether the exact distance to w is at most r. It takes
// no root, and is right for all values.
func (v Vector2) WithinDistance(w Vector2, r Real) bool { return v.squaresTo(w).within(r) }

// Normalized returns the vector of length 1 in the direction of v, or zero if v
// is zero. It shifts v until the largest component has 62 bits, and divides
// each component by the Length of that, truncating toward zero. So the shortest
// vector gets as precise a direction as the longest.
func (v Vector2) Normalized() Vector2 { return v.resized(One) }

// ClampLength returns v if it is no longer than limit. Otherwise it is like
// Normalized, with each component multiplied exactly by limit before the
// division. A negative limit counts as 0.
func (v Vector2) ClampLength(limit Real) Vector2 {
	limit = nonNegative("ClampLength", limit)
	if v.squares().within(limit) {
		return v
	}
	return v.resized(limit)
}

// MoveToward returns v + (target - v).ClampLength(distance), with an exact
// difference. It arrives exactly and never overshoots.
func (v Vector2) MoveToward(target Vector2, distance Real) Vector2 {
	distance = nonNegative("MoveToward", distance)
	if v.WithinDistance(target, distance) {
		return target
	}
	var r [2]Real
	resize(r[:], distance, between(v.X, target.X), between(v.Y, target.Y))
	return v.Add(Vector2{r[0], r[1]})
}

// Reflect bounces v off a surface with the given unit normal. It subtracts
// normal.Scale(v.Dot(normal)) twice.
func (v Vector2) Reflect(normal Vector2) Vector2 {
	along := normal.Scale(v.Dot(normal))
	return v.Sub(along).Sub(along)
}

// Perpendicular returns (-v.Y, v.X), which is v after a quarter turn. It wraps
// on overflow.
func (v Vector2) Perpendicular() Vector2 { return Vector2{sub(0, v.Y), v.X} }

// Rotate returns Rotation2(a).TransformDirection(v).
func (v Vector2) Rotate(a Angle) Vector2 { return Rotation2(a).TransformDirection(v) }

// Angle returns Atan2(v.Y, v.X).
func (v Vector2) Angle() Angle { return Atan2(v.Y, v.X) }

// String returns text such as "(1.5, -2)".
func (v Vector2) String() string { return tuple(v.X, v.Y) }

func (v Vector2) dot(w Vector2) wide.Int {
	return product(v.X, w.X).Add(product(v.Y, w.Y))
}

func (v Vector2) cross(w Vector2) wide.Int { return product(v.X, w.Y).Sub(product(v.Y, w.X)) }

func (v Vector2) squares() squares { return square(size(v.X)).plus(size(v.Y)) }

func (v Vector2) squaresTo(w Vector2) squares {
	return square(gap(v.X, w.X)).plus(gap(v.Y, w.Y))
}

func (v Vector2) resized(length Real) Vector2 {
	var r [2]Real
	resize(r[:], length, component(v.X), component(v.Y))
	return Vector2{r[0], r[1]}
}
