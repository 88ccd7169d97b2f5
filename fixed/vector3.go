package fixed

import "github.com/lockstep/lockstep/internal/numeric/wide"

// Vector3 is a point or a direction in space.
type Vector3 struct{ X, Y, Z Real }

// Add returns v + w. It wraps on overflow.
func (v Vector3) Add(w Vector3) Vector3 { return Vector3{add(v.X, w.X), add(v.Y, w.Y), add(v.Z, w.Z)} }

// Sub returns v - w. It wraps on overflow.
func (v Vector3) Sub(w Vector3) Vector3 { return Vector3{sub(v.X, w.X), sub(v.Y, w.Y), sub(v.Z, w.Z)} }

// Neg returns -v. It wraps on overflow.
func (v Vector3) Neg() Vector3 { return Vector3{}.Sub(v) }

// Scale multiplies each component by s, with [Real.Mul].
func (v Vector3) Scale(s Real) Vector3 { return Vector3{v.X.Mul(s), v.Y.Mul(s), v.Z.Mul(s)} }

// Div divides each component by s, with [Real.Div].
func (v Vector3) Div(s Real) Vector3 { return Vector3{v.X.Div(s), v.Y.Div(s), v.Z.Div(s)} }

// Mul multiplies component by component, with [Real.Mul].
func (v Vector3) Mul(w Vector3) Vector3 { return Vector3{v.X.Mul(w.X), v.Y.Mul(w.Y), v.Z.Mul(w.Z)} }

// Lerp applies [Real.Lerp] to each component.
func (v Vector3) Lerp(w Vector3, t Real) Vector3 {
	return Vector3{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t), v.Z.Lerp(w.Z, t)}
}

// Dot returns the dot product, summed wide and saturating.
func (v Vector3) Dot(w Vector3) Real {
	r, fits := v.dot(w).Trunc32()
	if checked && !fits {
		fail(overflow, "Dot", v, w)
	}
	return Real(r)
}

// Cross returns the cross product, in which x × y = z. Each component is summed
// wide and saturates.
func (v Vector3) Cross(w Vector3) Vector3 {
	var n narrower
	c := v.cross(w)
	r := Vector3{n.keep(c[0].Trunc32()), n.keep(c[1].Trunc32()), n.keep(c[2].Trunc32())}
	if checked && n.saturated {
		fail(overflow, "Cross", v, w)
	}
	return r
}

// Length returns the exact length, rounded down and saturating.
func (v Vector3) Length() Real {
	r, fits := v.squares().root()
	if checked && !fits {
		fail(overflow, "Length", v)
	}
	return Real(r)
}

// LengthSquared returns v.Dot(v). It saturates from a length of about 46,341.
func (v Vector3) LengthSquared() Real {
	r, fits := v.squares().total()
	if checked && !fits {
		fail(overflow, "LengthSquared", v)
	}
	return Real(r)
}

// Distance returns the exact distance to w, rounded down and saturating.
func (v Vector3) Distance(w Vector3) Real {
	r, fits := v.squaresTo(w).root()
	if checked && !fits {
		fail(overflow, "Distance", v, w)
	}
	return Real(r)
}

// DistanceSquared returns the square of the exact distance to w, rounded down
// and saturating. To test a range, use [Vector3.WithinDistance].
func (v Vector3) DistanceSquared(w Vector3) Real {
	r, fits := v.squaresTo(w).total()
	if checked && !fits {
		fail(overflow, "DistanceSquared", v, w)
	}
	return Real(r)
}

// WithinDistance reports whether the exact distance to w is at most r. It takes
// no root, and is right for all values.
func (v Vector3) WithinDistance(w Vector3, r Real) bool { return v.squaresTo(w).within(r) }

// Normalized returns the vector of length 1 in the direction of v, or zero if v
// is zero. It rounds as [Vector2.Normalized] does.
func (v Vector3) Normalized() Vector3 { return v.resized(One) }

// ClampLength returns v if it is no longer than limit. Otherwise it is like
// Normalized, with each component multiplied exactly by limit before the
// division. A negative limit counts as 0.
func (v Vector3) ClampLength(limit Real) Vector3 {
	limit = nonNegative("ClampLength", limit)
	if v.squares().within(limit) {
		return v
	}
	return v.resized(limit)
}

// MoveToward returns v + (target - v).ClampLength(distance), with an exact
// difference. It arrives exactly and never overshoots.
func (v Vector3) MoveToward(target Vector3, distance Real) Vector3 {
	distance = nonNegative("MoveToward", distance)
	if v.WithinDistance(target, distance) {
		return target
	}
	var r [3]Real
	resize(r[:], distance, between(v.X, target.X), between(v.Y, target.Y), between(v.Z, target.Z))
	return v.Add(Vector3{r[0], r[1], r[2]})
}

// Reflect bounces v off a surface with the given unit normal. It subtracts
// normal.Scale(v.Dot(normal)) twice.
func (v Vector3) Reflect(normal Vector3) Vector3 {
	along := normal.Scale(v.Dot(normal))
	return v.Sub(along).Sub(along)
}

// String returns text such as "(1.5, -2, 0)".
func (v Vector3) String() string { return tuple(v.X, v.Y, v.Z) }

func (v Vector3) dot(w Vector3) wide.Int {
	return product(v.X, w.X).Add(product(v.Y, w.Y)).Add(product(v.Z, w.Z))
}

func (v Vector3) cross(w Vector3) wideVector {
	return wideVector{
		product(v.Y, w.Z).Sub(product(v.Z, w.Y)),
		product(v.Z, w.X).Sub(product(v.X, w.Z)),
		product(v.X, w.Y).Sub(product(v.Y, w.X)),
	}
}

// wideVector is an exact cross product, scaled by 2^64.
type wideVector [3]wide.Int

// dot returns the exact dot product, scaled by 2^96.
func (c wideVector) dot(v Vector3) wide.Int {
	return c[0].Times(int64(v.X)).Add(c[1].Times(int64(v.Y))).Add(c[2].Times(int64(v.Z)))
}

func (v Vector3) squares() squares { return square(size(v.X)).plus(size(v.Y)).plus(size(v.Z)) }

func (v Vector3) squaresTo(w Vector3) squares {
	return square(gap(v.X, w.X)).plus(gap(v.Y, w.Y)).plus(gap(v.Z, w.Z))
}

func (v Vector3) resized(length Real) Vector3 {
	var r [3]Real
	resize(r[:], length, component(v.X), component(v.Y), component(v.Z))
	return Vector3{r[0], r[1], r[2]}
}
