package steer

import "github.com/lockstep/lockstep/internal/numeric/wide"

// One is the side of a cell, and the length of a unit vector.
const (
	Shift = 16
	One   = 1 << Shift
)

// Point is a position or a displacement. Quotients are truncated toward zero, so
// that no direction is favoured.
type Point struct{ X, Y int32 }

// Add returns p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p - q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

func (p Point) neg() Point { return Point{-p.X, -p.Y} }

// turned returns p after a quarter turn, toward y from x if side is 1, or back if -1.
func (p Point) turned(side int32) Point { return Point{-p.Y * side, p.X * side} }

func mul(a, b int32) int32 { return int32(int64(a) * int64(b) / One) }

// Scale returns p times s, of which [One] is 1.
func (p Point) Scale(s int32) Point { return Point{mul(p.X, s), mul(p.Y, s)} }

func (p Point) dot(q Point) int32 {
	return int32((int64(p.X)*int64(q.X) + int64(p.Y)*int64(q.Y)) / One)
}

// cross is positive if q lies to side 1 of p.
func (p Point) cross(q Point) int32 { return p.turned(1).dot(q) }

func (p Point) squared() int64 { return int64(p.X)*int64(p.X) + int64(p.Y)*int64(p.Y) }

func square(x int32) int64 { return int64(x) * int64(x) }

// Root returns the square root of x, from 0 to 2^62, rounded down.
func Root(x int64) int32 { return int32(wide.Uint{Lo: uint64(x)}.Sqrt()) }

// Length returns the length of p, rounded down.
func (p Point) Length() int32 { return Root(p.squared()) }

// Within reports whether p is no longer than limit.
func (p Point) Within(limit int32) bool { return p.squared() <= square(limit) }

// Split returns the direction of p and its length. Zero has the direction zero.
func (p Point) Split() (unit Point, length int32) {
	length = p.Length()
	if length == 0 {
		return Point{}, 0
	}
	inverse := (1<<46)/int64(length) + 1
	return Point{int32(int64(p.X) * inverse / (1 << 30)), int32(int64(p.Y) * inverse / (1 << 30))}, length
}

// Veer returns the unit vector p, plus the part of q that is across it, as a unit vector.
func (p Point) Veer(q Point) Point {
	unit, _ := p.Add(p.turned(1).Scale(p.cross(q))).Split()
	return unit
}

// limit shortens p to at most length.
func (p Point) limit(length int32) Point {
	if p.Within(length) {
		return p
	}
	unit, _ := p.Split()
	return unit.Scale(length)
}

func abs(x int32) int32 { return max(x, -x) }
