package physics

import (
	"math/bits"
	"slices"

	"github.com/lockstep/lockstep/internal/numeric/contact"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// contactRow is what a step keeps of two shapes within the margin, or of a sensor
// and a shape that it overlaps.
type contactRow struct {
	touch Touch
	// The impulses of a substep, over the reduced mass. Without them to start from,
	// a pile would creep and fall.
	impulse  [2]int32 `show:"q20"`
	friction int32    `show:"q20"`
	points   uint8    // 0 for a sensor
	touching bool     // they have come within the slop, or pushed
	reported bool     // a begin was sent, so an end is owed
	struck   bool     // a hit was sent in the last pass
}

const (
	// colours is the number of sets of contacts in which no dynamic body is twice. A
	// vector loop solves several of a set at once. Every machine goes by this order,
	// so it is part of the result. What fits in no set comes last, one at a time.
	colours = 16

	// bounceSpeed is the least at which shapes bounce, and make a hit.
	bounceSpeed = contact.Speed
)

// solver holds the contacts of a pass.
type solver struct {
	merged  []contactRow // the old rows, if any were woken
	next    []contactRow
	slots   []contactSlot // for each of next
	blocks  [colours + 1][]contact.Block
	filled  [colours + 1]int32 // lanes in use
	impacts []impact
}

// contactSlot says where a contact is solved.
type contactSlot struct {
	a, b   int32 // actors
	lane   int32 // in its colour
	colour uint8
	report bool
}

func (w *solver) at(c contactSlot) (*contact.Block, int) {
	return &w.blocks[c.colour][uint32(c.lane)/contact.Lanes], int(c.lane) & (contact.Lanes - 1)
}

// collide makes the contacts of the pairs. It takes over what they had in the pass
// before, and ends those that are gone.
func (w *stepper) collide(s *Scene, x *index) {
	old := items(&s.contacts)
	if len(w.woken) > 0 {
		w.merged = append(append(w.merged[:0], old...), w.woken...)
		slices.SortStableFunc(w.merged, func(a, b contactRow) int { return compareTouches(&a.touch, &b.touch) })
		old = w.merged
	}
	w.next, w.slots, w.impacts = w.next[:0], w.slots[:0], w.impacts[:0]
	for c := range w.blocks {
		w.blocks[c], w.filled[c] = w.blocks[c][:0], 0
	}
	var m geom.Manifold
	var none contactRow
	for _, p := range w.pairs {
		touch, before := p.touch(), &none
		for len(old) > 0 {
			if old[0].touch == touch {
				before, old = &old[0], old[1:]
				break
			}
			if compareTouches(&old[0].touch, &touch) > 0 {
				break
			}
			s.end(&old[0])
			old = old[1:]
		}
		either := p.a.traits | p.b.traits
		sensed := either&isSensor != 0
		if sensed && geom.Distance(&p.a.Poly, &p.b.Poly).Gap > 0 || !sensed && !w.touches(s, x, &m, p.a, p.b, before.points > 0) {
			s.end(before)
			continue
		}
		w.next = append(w.next, contactRow{touch: touch, touching: sensed || before.touching || m.Gap() <= slop, reported: before.reported})
		w.slots = append(w.slots, contactSlot{a: p.a.actor, b: p.b.actor, report: either&isReported != 0})
		if !sensed {
			w.prepare(p.a, p.b, &m, before)
		}
	}
	for i := range old {
		s.end(&old[i])
	}
}

func (s *Scene) end(c *contactRow) {
	if c.reported {
		s.Ends.Send(c.touch)
	}
}

// seat finds a lane for a contact. Those with a body that cannot yield take the last
// colours, so that a pile is not left pressed into the ground.
func (w *stepper) seat(c *contactSlot, a, b *actor) (*contact.Block, int) {
	free := ^(a.colours | b.colours)
	colour := bits.TrailingZeros16(free)
	if free != 0 && (a.mass == 0 || b.mass == 0) {
		colour = bits.Len16(free) - 1
	}
	if a.mass != 0 {
		a.colours |= 1 << colour
	}
	if b.mass != 0 {
		b.colours |= 1 << colour
	}
	c.colour, c.lane = uint8(colour), w.filled[colour]
	w.filled[colour]++
	if colour == colours {
		w.filled[colour] += contact.Lanes - 1
	}
	if c.lane%contact.Lanes == 0 {
		w.blocks[colour] = append(w.blocks[colour], contact.Block{})
	}
	return w.at(*c)
}

// shareOf returns a's part of an impulse between two bodies, of which one is dynamic.
func shareOf(a, b *actor) int64 {
	switch {
	case a.mass == 0:
		return 0
	case b.mass == 0:
		return geom.Unit
	}
	return share(a.mass, b.mass)
}

// prepare sets up the newest contact for the solver.
func (w *stepper) prepare(pa, pb *piece, m *geom.Manifold, before *contactRow) {
	index := len(w.next) - 1
	c, a, b := &w.slots[index], &w.actors[pa.actor], &w.actors[pb.actor]
	k, l := w.seat(c, a, b)
	l &= contact.Lanes - 1
	n, shareA := m.Normal, shareOf(a, b)
	k.A[l], k.B[l], k.NX[l], k.NY[l], k.Share[l] = c.a, c.b, int32(n.X), int32(n.Y), int32(shareA)
	soft := &w.softContact
	if a.mass == 0 || b.mass == 0 {
		soft = &w.softStatic
	}
	k.Rate[l], k.Softness[l] = soft.rate30, soft.keep30
	k.Friction[l], k.Conveyor[l] = int32(int64(pa.grip)*int64(pb.grip)>>30), -pa.conveyor-pb.conveyor

	// The arms of a body that is not awake may wrap, and are multiplied by 0.
	fromA, fromB := pa.Origin.Sub(a.center), pa.Origin.Sub(b.center)
	fill := func(r *contact.Row, armA, armB int64) {
		const longest = 31 << 26
		leverA, leverB := within(geom.Round(armA*a.perMeter, 16), longest), within(geom.Round(armB*b.perMeter, 16), longest)
		gainA, gainB := geom.Round(leverA*shareA, 30), geom.Round(leverB*(geom.Unit-shareA), 30)
		r.LeverA[l], r.LeverB[l], r.GainA[l], r.GainB[l] = int32(leverA), int32(leverB), int32(gainA), int32(gainB)
		r.Mass[l] = int32(1 << 60 / uint64(geom.Unit+(leverA*gainA+leverB*gainB)>>22))
	}
	for i := range m.Count {
		p := &m.Points[i&1]
		fill(&k.Points[i&1], p.At.Add(fromA).Cross(n), p.At.Add(fromB).Cross(n))
		start := within(p.Gap*w.rate, maxSpeed>>2) // there are 4 substeps, and Start has 2 bits less
		k.Start[i&1][l], k.Gap[i&1][l] = int32(start), int32(start<<2)
	}
	middle := m.Points[0].At.Add(m.Points[(m.Count-1)&1].At)
	middle = geom.Vec{X: middle.X >> 1, Y: middle.Y >> 1}
	fill(&k.Tangent, middle.Add(fromA).Dot(n), middle.Add(fromB).Dot(n))

	// Points keep their order, so they need no names. When one comes or goes, the
	// deeper one has the load.
	w.next[index].points = uint8(m.Count)
	k.Tangent.Impulse[l] = before.friction
	switch load := min(before.impulse[0]+before.impulse[1], contact.MaxImpulse); {
	case m.Count == 2 && before.points == 2:
		k.Points[0].Impulse[l], k.Points[1].Impulse[l] = before.impulse[0], before.impulse[1]
	case m.Count == 2 && m.Points[1].Gap < m.Points[0].Gap:
		k.Points[1].Impulse[l] = load
	default:
		k.Points[0].Impulse[l] = load
	}
	if restitution := max(pa.restitution, pb.restitution); restitution > 0 || c.report {
		w.watchImpact(index, pa, m, restitution, c.report && !before.struck)
	}
}

// solve runs the substeps.
func (w *stepper) solve() {
	each := func(run func([]contact.Block, []contact.Body)) {
		for _, blocks := range &w.blocks {
			if len(blocks) > 0 {
				run(blocks, w.velocity)
			}
		}
	}
	for i := range substeps {
		w.accelerate()
		w.warmJoints()
		each(contact.Warm)
		w.solveJoints(true)
		each(contact.Solve)
		w.advance()
		w.aimJoints()
		w.solveJoints(false)
		each(contact.Relax)
		w.bounce(i == substeps-1)
	}
}

// storeContacts keeps the impulses, and sends the events.
func (w *stepper) storeContacts(s *Scene) {
	for i, c := range w.slots {
		row := &w.next[i]
		if row.points > 0 {
			k, l := w.at(c)
			row.impulse, row.friction = [2]int32{k.Points[0].Impulse[l], k.Points[1].Impulse[l]}, k.Tangent.Impulse[l]
			row.touching = row.touching || k.Pushed[l] != 0
		}
		if c.report && row.touching && !row.reported {
			row.reported = true
			s.Begins.Send(row.touch)
		}
	}
	for i := range w.impacts {
		if hit := &w.impacts[i]; hit.report && hit.done {
			row := &w.next[hit.contact]
			row.struck = true
			s.Hits.Send(Hit{row.touch, s.scale.vector(hit.at), direction(hit.normal), s.scale.real(int64(max(hit.closing[0], hit.closing[1])))})
		}
	}
}
