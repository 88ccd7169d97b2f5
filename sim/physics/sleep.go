package physics

import (
	"slices"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/contact"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

const (
	sleepSpeed = contact.Speed / 20
	sleepTime  = fixed.Half
)

// disturbance is a change to a body that was not awake, or is not now. The next step
// wakes what rested on it or lies where it is. So no change needs the cache, and many
// in a row cost no more than one each.
type disturbance struct {
	body ecs.Entity
	cell int64 // of a tile map
}

const wholeBody = -1

// disturb notes a change to e's body, unless that is awake and so has no sleeping neighbour.
func (s *Scene) disturb(e ecs.Entity) {
	if m, ok := s.motions.Get(e); ok && !m.awake() {
		s.note(disturbance{e, wholeBody})
	}
}

func (s *Scene) note(d disturbance) {
	if n := s.disturbed.Len(); n == 0 || s.disturbed.At(n-1) != (disturbance{d.body, wholeBody}) {
		s.disturbed.Append(d)
	}
}

// rouse disturbs the body in a row, and wakes it unless it is static.
func (s *Scene) rouse(e ecs.Entity, row int) {
	s.disturb(e)
	if values(&s.bodies)[row].Kind != Static && values(&s.motions)[row].calm != 0 {
		edit(&s.motions, row).calm = 0
	}
}

// waker wakes islands. It comes upon bodies in an order that depends on the cache,
// so all that it does must depend only on the set of them.
type waker struct {
	queue []ecs.Entity // whose neighbours must wake
	risen bitset       // rows of resting
	rows  []int32
	woken []contactRow // taken from resting in this pass
}

func (w *stepper) wakeDisturbed(s *Scene, x *index) {
	w.queue, w.woken = w.queue[:0], w.woken[:0]
	if s.Gravity != s.lastGravity || s.terrain != s.lastTerrain {
		s.lastGravity, s.lastTerrain = s.Gravity, s.terrain
		for row := range s.bodies.Len() {
			w.wake(s, row)
		}
	}
	q := &w.search
	wakeIn := func(b broad.Box) {
		q.cover(b)
		x.still.Search(&q.Probe, func(id int32) { w.wake(s, int(x.parts[id].row)) })
	}
	for _, d := range items(&s.disturbed) {
		if d.cell == wholeBody {
			w.queue = append(w.queue, d.body)
		}
		row, ok := rowOf(&s.bodies, d.body)
		if !ok || x.bodies[row].traits&isStatic == 0 {
			continue
		}
		if i, tiled := rowOf(&s.grids, d.body); tiled {
			g := &x.grids[i]
			c := cells{0, 0, g.Width, g.Height}
			if d.cell != wholeBody {
				cellX, cellY := int32(d.cell)%g.Width, int32(d.cell)/g.Width
				c = cells{cellX, cellY, cellX + 1, cellY + 1}
			}
			wakeIn(g.box(c).Swept(geom.Vec{}, margin))
			continue
		}
		for id := x.bodies[row].shapes; id != 0; id = items(&s.shapes)[id-1].next {
			wakeIn(x.parts[id-1].box)
		}
	}
	replace(&s.disturbed, nil)
	w.spread(s, x)
}

// wake wakes the body in a row, if it sleeps, and queues it.
func (w *waker) wake(s *Scene, row int) {
	if values(&s.bodies)[row].Kind != Static && !values(&s.motions)[row].awake() {
		edit(&s.motions, row).calm = 0
		w.queue = append(w.queue, s.bodies.OwnerAt(row))
	}
}

// spread wakes the dynamic bodies that touch or are joined to those in the queue, and
// so on, and takes their contacts out of resting. The queue then has all of them.
func (w *waker) spread(s *Scene, x *index) {
	if len(w.queue) == 0 {
		return
	}
	resting, joints := items(&s.resting), values(&s.joints)
	wakeBoth := func(a, b ecs.Entity) {
		for _, e := range [2]ecs.Entity{a, b} {
			if row, ok := rowOf(&s.bodies, e); ok && values(&s.bodies)[row].Kind == Dynamic {
				w.wake(s, row)
			}
		}
	}
	for i := 0; i < len(w.queue); i++ {
		for row := range x.restingOf.of(w.queue[i]) {
			w.risen.set(row)
			if resting[row].points > 0 {
				wakeBoth(resting[row].touch.A, resting[row].touch.B)
			}
		}
		for row := range x.jointsOf.of(w.queue[i]) {
			wakeBoth(joints[row].A, joints[row].B)
		}
	}
	w.rows = w.rows[:0]
	for row := range w.risen.drain() {
		w.rows = append(w.rows, int32(row))
	}
	for _, row := range slices.Backward(w.rows) {
		last := s.resting.Len() - 1
		w.woken = append(w.woken, s.resting.At(int(row)))
		s.resting.Set(int(row), s.resting.At(last))
		s.resting.Truncate(last)
	}
	s.index()
}

// isSlow reports whether no point of a body moves fast enough to keep it awake, nor
// was pushed out of an overlap at twice that speed.
func (m *actor) isSlow(v *contact.Body, reach int64) bool {
	slow := func(x, y, spin, limit int64) bool {
		limit -= geom.Abs(spin) * (m.perMeter * reach >> 32) >> 10
		return limit > 0 && max(x, -x, y, -y) < limit && x*x+y*y < limit*limit
	}
	return slow(int64(v.X), int64(v.Y), int64(v.Spin), sleepSpeed) &&
		slow(int64(v.TravelX), int64(v.TravelY), int64(v.TravelSpin), 2*substeps*sleepSpeed)
}

// sleep puts to sleep the islands in which no body is restless, and stores the contacts.
func (w *stepper) sleep(s *Scene, x *index) {
	if slices.ContainsFunc(w.actors[1:], func(m actor) bool { return !m.restless }) && w.findIslands() {
		for i := range w.actors[1:] {
			if m := &w.actors[i+1]; !m.restless {
				to := edit(&s.motions, int(m.row))
				to.Velocity, to.Spin, to.calm = fixed.Vector2{}, 0, asleep
			}
		}
		awake := w.next[:0]
		for i, c := range w.next {
			if w.actors[w.slots[i].a].restless || w.actors[w.slots[i].b].restless {
				awake = append(awake, c)
			} else {
				s.resting.Append(c)
			}
		}
		w.next = awake
	}
	replace(&s.contacts, w.next)
}

// findIslands makes every body restless that is tied to one that is, and reports
// whether any is left. A kinematic body keeps others awake, but nothing keeps it.
func (w *stepper) findIslands() (found bool) {
	actors := w.actors
	for i := range actors {
		actors[i].island = int32(i)
	}
	root := func(i int32) int32 {
		for actors[i].island != i {
			actors[i].island = actors[actors[i].island].island
			i = actors[i].island
		}
		return i
	}
	tie := func(i, j int32) {
		if actors[i].mass == 0 {
			i, j = j, i
		}
		a, b := root(i), root(j)
		if actors[j].mass != 0 {
			a, b = min(a, b), max(a, b)
			actors[b].island = a
		}
		if actors[a].mass != 0 && actors[b].restless {
			actors[a].restless = true
		}
	}
	for i, c := range w.slots {
		if w.next[i].points > 0 {
			tie(c.a, c.b)
		}
	}
	for i := range w.links {
		tie(w.links[i].a, w.links[i].b)
	}
	for i := 1; i < len(actors); i++ {
		actors[i].restless = actors[root(int32(i))].restless
		found = found || !actors[i].restless
	}
	return found
}
