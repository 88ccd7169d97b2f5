package physics

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// piece is a shape as it lies in the world: one of a body, a tile, or one of the terrain.
type piece struct {
	body   ecs.Entity
	number int32
	actor  int32 // its body's index in the running step, or 0 unless that is awake
	traits traits

	layers, mask uint32
	grip         int32 // the square root of the friction, with 28 bits of fraction
	restitution  int32 // with 30 bits
	conveyor     int32
	box          broad.Box // with half the margin
	geom.Poly

	id    int32       // of its shape
	row   int32       // of its body
	grid  int32       // for a tile, the row of its map
	up    geom.Vec    // for a one-way shape
	ghost [2]geom.Vec // for a chain, the direction in which it goes on from each end
}

// traits are what a pair of pieces is judged by.
type traits uint16

const (
	isSensor traits = 1 << iota
	isOneWay
	isReported
	isChained
	isTile

	// These come from the body.
	isDynamic
	isStatic
	isAwake
	isDropping
	isJoined

	bodyTraits = isDynamic | isStatic | isAwake | isDropping | isJoined
)

func (t traits) when(on bool) traits {
	if on {
		return t
	}
	return 0
}

func (p *piece) is(t traits) bool { return p.traits&t != 0 }

// admits reports whether the layers of two pieces let them meet.
func (p *piece) admits(q *piece) bool { return p.layers&q.mask != 0 && q.layers&p.mask != 0 }

// slot is an entity's index plus 1, so that the terrain, which has none, comes first.
func slot(e ecs.Entity) uint32 { return uint32(e.Bits()) }

// part is a piece with what it takes to move it.
type part struct {
	piece
	local      geom.Poly // in its body's frame
	localGhost [2]geom.Vec
	still      broad.Leaf
	moving     broad.Leaf
}

// make builds the part for a shape that has passed its check.
func (p *part) make(name shapeName, s *Shape, u scale) {
	*p = part{piece: piece{
		body: name.Body, number: name.Number, layers: s.Layers, mask: s.Mask,
		traits: isSensor.when(s.Sensor) | isOneWay.when(s.OneWay) | isReported.when(s.Report || s.Sensor) | isChained.when(s.chained),
		grip:   int32(s.Friction.Sqrt() >> 4), restitution: int32(s.Restitution >> 2), conveyor: int32(u.length(s.Conveyor)),
	}}
	if s.chained {
		// Face 0 is the solid side, and runs from the second end to the first. An open
		// end goes on as the corner of a box would.
		reversed := Segment(s.points[2], s.points[1])
		_ = reversed.build(&p.local, u)
		for end, pair := range [2][2]fixed.Vector2{{s.points[2], s.points[3]}, {s.points[1], s.points[0]}} {
			d, length := u.vec(pair[1]).Sub(u.vec(pair[0])).Normalize()
			if length == 0 {
				d = p.local.Normal(0).Neg()
			}
			p.localGhost[end] = d
		}
		return
	}
	_ = s.build(&p.local, u)
}

// place puts the part where it is when its body has this position and rotation.
func (p *part) place(position, q geom.Vec) {
	if p.local.Origin != (geom.Vec{}) {
		position = position.Add(p.local.Origin.FarRotate(q))
	}
	lo, hi := p.Place(&p.local, position, q)
	p.box = broad.Around(lo, hi, margin/2)
	if p.is(isOneWay | isChained) {
		p.up, p.ghost = q.Left(), [2]geom.Vec{p.localGhost[0].Rotate(q), p.localGhost[1].Rotate(q)}
	}
}
