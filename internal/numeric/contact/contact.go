// Package contact holds the inner loops of the physics solver: sequential
// impulses with soft contacts, in 32-bit integers. The portable loops define the
// result, and the vector loops give the same bits for all operands.
//
// A speed has 20 bits of fraction. Spin is kept times the radius of gyration, and
// an impulse divided by the reduced mass of its two bodies, so both are speeds
// too. Mass then enters only as each body's share of an impulse, and no inverse
// mass or inertia can overflow. Each product is 32 × 32 → 64 bits, rounded once.
package contact

import "github.com/lockstep/lockstep/internal/numeric/kernel"

const (
	// Speed is a speed of 1.
	Speed = 1 << 20
	// MaxSpeed is the most that a body may have, by moving and again by turning.
	// Four of them still add up in 32 bits.
	MaxSpeed = 400 * Speed
	// MaxImpulse stops a head-on collision at MaxSpeed.
	MaxImpulse = 2 * MaxSpeed
	// MaxPush is the greatest speed at which an overlap is undone.
	MaxPush = 3 * Speed

	// Lanes is the number of contacts in a block.
	Lanes = 4
)

// Body is the velocity of a body, and the sum of those of the substeps so far.
// Body 0 must stay at rest: the unused lanes of a block name it.
type Body struct {
	X, Y, Spin, _                   int32
	TravelX, TravelY, TravelSpin, _ int32
}

// Lane has a value for each contact of a block.
type Lane [Lanes]int32

// Block is contacts of one or two points, no two of which push the same body. An
// unused lane or point is all zeros.
type Block struct {
	A, B   Lane // indexes of bodies
	NX, NY Lane // the normal from A to B, with 30 bits of fraction
	Share  Lane // A's part of an impulse, with 30 bits; B takes the rest

	Points [2]Row
	// Start is each point's gap over the length of a substep, with 18 bits of fraction.
	Start [2]Lane
	// Gap is that speed as of the last substep, within ±MaxSpeed.
	Gap [2]Lane
	// Rate is the part of an overlap that a substep undoes, and Softness the part of
	// an impulse that then remains. Both have 30 bits.
	Rate, Softness Lane

	// One row serves both points, since they lie on the line along which it acts.
	Tangent  Row
	Friction Lane // with 26 bits
	Conveyor Lane // the speed of B along the tangent, relative to A, that friction aims for

	// Pushed is not 0 once either point has had an impulse.
	Pushed Lane
}

// Row is one direction in which a contact acts.
type Row struct {
	// A lever is the arm of the impulse over the radius of gyration, and a gain is
	// that times the body's share. They have 26 bits of fraction.
	LeverA, LeverB, GainA, GainB Lane
	Mass                         Lane // the impulse that changes the speed by 1, with 30 bits
	Impulse                      Lane // of one substep
}

// Warm applies the impulses that the contacts have.
func Warm(blocks []Block, bodies []Body) {
	if kernel.Vector() {
		vectorWarm(blocks, bodies)
		return
	}
	portableWarm(blocks, bodies)
}

// Solve corrects the impulses, so that no gap closes too far and overlaps shrink.
func Solve(blocks []Block, bodies []Body) {
	if kernel.Vector() {
		vectorSolve(blocks, bodies)
		return
	}
	portableSolve(blocks, bodies)
}

// Relax follows a move of the bodies. It measures the gaps again, and takes back
// the speed that Solve added to shrink overlaps.
func Relax(blocks []Block, bodies []Body) {
	if kernel.Vector() {
		vectorRelax(blocks, bodies)
		return
	}
	portableRelax(blocks, bodies)
}
