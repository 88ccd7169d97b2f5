package main

import (
	"math"
	"math/rand/v2"

	"github.com/lockstep/lockstep/fixed"
)

// TreeSize is the number of entities in a tree: a root, 3 children and 6 grandchildren.
const TreeSize = 10

// Node is one entity of the scene.
type Node struct {
	Parent                       int // index of an earlier node, or -1 for a root
	Translation, Scale, Velocity fixed.Vector2
	Rotation                     fixed.Angle
}

// NewRand returns a generator that gives the same values on every run.
func NewRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// RandomReal returns a value in [lo, hi).
func RandomReal(r *rand.Rand, lo, hi fixed.Real) fixed.Real {
	return lo + fixed.Real(r.Int64N(int64(hi-lo)))
}

// Scene returns n nodes, tree after tree, with every parent before its
// children. It is the same on every call.
func Scene(n int) []Node {
	parents := [TreeSize]int{-1, 0, 0, 0, 1, 1, 2, 2, 3, 3}
	r := NewRand()
	vector := func(lo, hi fixed.Real) fixed.Vector2 {
		return fixed.Vector2{X: RandomReal(r, lo, hi), Y: RandomReal(r, lo, hi)}
	}
	nodes := make([]Node, n)
	for i := range nodes {
		parent := parents[i%TreeSize]
		if parent >= 0 {
			parent += i - i%TreeSize
		}
		nodes[i] = Node{
			Parent:      parent,
			Translation: vector(-100*fixed.One, 100*fixed.One),
			Scale:       vector(fixed.Half, 2*fixed.One),
			Velocity:    vector(-fixed.One, fixed.One),
			Rotation:    fixed.Angle(r.Uint32()),
		}
	}
	return nodes
}

// FloatScene is the scene as a Go programmer would keep it with floats and
// without an engine: slices in parent-first order.
type FloatScene struct {
	Parents    []int32
	Locals     []FloatLocal
	Velocities []FloatVector
	Globals    []FloatMatrix
}

// FloatVector is the float64 twin of fixed.Vector2.
type FloatVector struct{ X, Y float64 }

// FloatLocal is a local transform with its rotation in radians.
type FloatLocal struct {
	Translation FloatVector
	Rotation    float64
	Scale       FloatVector
}

// FloatMatrix is the float64 twin of fixed.Matrix3.
type FloatMatrix struct{ X, Y, Origin FloatVector }

// NewFloatScene converts Scene(n).
func NewFloatScene(n int) *FloatScene {
	vector := func(v fixed.Vector2) FloatVector { return FloatVector{v.X.Float64(), v.Y.Float64()} }
	s := &FloatScene{Globals: make([]FloatMatrix, n)}
	for _, node := range Scene(n) {
		s.Parents = append(s.Parents, int32(node.Parent))
		s.Locals = append(s.Locals, FloatLocal{vector(node.Translation), node.Rotation.Radians().Float64(), vector(node.Scale)})
		s.Velocities = append(s.Velocities, vector(node.Velocity))
	}
	return s
}

// Move adds each velocity to its translation.
func (s *FloatScene) Move() {
	locals := s.Locals[:len(s.Velocities)]
	for i, v := range s.Velocities {
		locals[i].Translation.X += v.X
		locals[i].Translation.Y += v.Y
	}
}

// Turn draws new rotations, since a branch predictor can learn those that repeat.
func (s *FloatScene) Turn(r *rand.Rand) {
	for i := range s.Locals {
		s.Locals[i].Rotation = r.Float64() * 2 * math.Pi
	}
}

// Propagate computes every global.
func (s *FloatScene) Propagate() {
	locals, globals := s.Locals[:len(s.Parents)], s.Globals[:len(s.Parents)]
	for i, parent := range s.Parents {
		l, g := &locals[i], &globals[i]
		sin, cos := math.Sincos(l.Rotation)
		x := FloatVector{cos * l.Scale.X, sin * l.Scale.X}
		y := FloatVector{-sin * l.Scale.Y, cos * l.Scale.Y}
		origin := l.Translation
		if parent >= 0 {
			p := &globals[parent]
			x, y, origin = p.turn(x), p.turn(y), p.turn(origin)
			origin = FloatVector{origin.X + p.Origin.X, origin.Y + p.Origin.Y}
		}
		g.X, g.Y, g.Origin = x, y, origin
	}
}

func (m *FloatMatrix) turn(v FloatVector) FloatVector {
	return FloatVector{m.X.X*v.X + m.Y.X*v.Y, m.X.Y*v.X + m.Y.Y*v.Y}
}
