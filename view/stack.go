package view

import (
	"fmt"
	"slices"
)

// Stack nests transforms while drawing. Each level holds the product of
// everything pushed up to it, so no operation but Clone and Load depends on the
// depth. The zero value is empty and ready, and acts as the identity.
//
// A Stack is for one goroutine at a time, and must not be copied by assignment.
// Give each worker its own with [Stack.Clone] or [Stack.Load].
type Stack struct{ levels []Matrix4 }

// Push enters the coordinates that m places inside the current ones. It keeps
// the value that m has now.
func (s *Stack) Push(m Matrix4) {
	if n := len(s.levels); n > 0 {
		m = s.levels[n-1].Mul(m)
	}
	s.levels = append(s.levels, m)
}

// Push2 is Push(m.Lift()).
func (s *Stack) Push2(m Matrix3) { s.Push(m.Lift()) }

// Pop undoes the last Push exactly. It panics if the stack is empty.
func (s *Stack) Pop() {
	if len(s.levels) == 0 {
		panic("view: Pop on an empty Stack; every Pop needs a Push")
	}
	s.levels = s.levels[:len(s.levels)-1]
}

// Clear pops every level, and keeps the memory.
func (s *Stack) Clear() { s.levels = s.levels[:0] }

// Len returns the number of levels.
func (s *Stack) Len() int { return len(s.levels) }

var identity = Identity4()

func (s *Stack) top() *Matrix4 {
	if n := len(s.levels); n > 0 {
		return &s.levels[n-1]
	}
	return &identity
}

// Top returns the product of all levels.
func (s *Stack) Top() Matrix4 { return *s.top() }

// Composite returns Top as 12 numbers: the columns X, Y and Z, and then the translation.
func (s *Stack) Composite() [12]float64 {
	m := s.top()
	return [...]float64{m.X.X, m.X.Y, m.X.Z, m.Y.X, m.Y.Y, m.Y.Z, m.Z.X, m.Z.Y, m.Z.Z, m.Origin.X, m.Origin.Y, m.Origin.Z}
}

// TransformPoint returns s.Top().TransformPoint(p).
func (s *Stack) TransformPoint(p Vector3) Vector3 {
	m := s.top()
	return m.turn(p).add(m.Origin)
}

// TransformPoints sets each dst[i] to TransformPoint(src[i]), with the same
// bits. The two may be the same slice, but must not overlap otherwise. It
// panics if dst is shorter than src.
func (s *Stack) TransformPoints(dst, src []Vector3) {
	if len(dst) < len(src) {
		panic(fmt.Sprintf("view: TransformPoints has room for %d of %d points", len(dst), len(src)))
	}
	m := s.top()
	x, y, z, origin := m.X, m.Y, m.Z, m.Origin
	for i, p := range src {
		dst[i] = x.scale(p.X).add(y.scale(p.Y)).add(z.scale(p.Z)).add(origin)
	}
}

// Clone returns an independent copy of every level.
func (s *Stack) Clone() *Stack { return &Stack{slices.Clone(s.levels)} }

// Load makes s an independent copy of from. Like Push, it allocates only to
// make s deeper than it has ever been.
func (s *Stack) Load(from *Stack) { s.levels = append(s.levels[:0], from.levels...) }
