package physics

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// Contacts reach only as far as the margin, so that nothing bumps into what it would
// have passed. A body that moves farther in a pass is swept along its path afterwards,
// and stopped just inside of the first shape. The next pass then has the contact.

// bite is how far inside that is, at most. A body that slides on a row of shapes has
// sunk less, and is not stopped by the next.
const bite = geom.Meter / 1024

// sweeper is the working memory of the sweeps.
type sweeper struct {
	paths       []path
	pathOf      []int32 // by actor: the index plus 1, or 0
	swept       []*part
	tracks      []broad.Box
	here, there part // a piece on its way, and the one that it may meet
}

// path is the sweep of a dynamic body.
type path struct {
	actor  int32
	half   int64 // of its thinnest shape
	swing  int64 // how far turning moves a corner
	fast   bool  // it could end up on the wrong side of a thin shape
	bullet bool
	single bool // it has one shape
	stop   stop
}

// stop is the earliest meeting on a path. Times have 30 bits of fraction.
type stop struct {
	time    int64
	touch   Touch // for ties
	normal  geom.Vec
	carried geom.Vec // how far what it met moves in the pass
	bouncy  bool
	deep    bool // a contact should have stopped it before
}

// never is the end of a pass, by which nothing was met.
const never = geom.Unit

// swing returns how far a turn moves a point at some distance.
func swing(turn fixed.Angle, radius int64) int64 {
	return int64(mul(mul(fixed.Real(turn.Abs()), tau), fixed.Real(radius)))
}

func (w *stepper) sweepFast(s *Scene, x *index) {
	w.paths = w.paths[:0]
	var anyFast, anyBullet, anyKinematic bool
	for i := 1; i < len(w.actors); i++ {
		m := &w.actors[i]
		if m.mass == 0 {
			anyKinematic = true
			continue
		}
		b := &values(&s.bodies)[m.row]
		p := path{actor: int32(i), half: b.bulk.half, swing: swing(m.turn, b.bulk.swing), bullet: b.Bullet}
		passes := func(limit int64) bool {
			limit -= p.swing
			return limit < 0 || m.move.X*m.move.X+m.move.Y*m.move.Y > limit*limit
		}
		if passes(margin) {
			p.fast, p.stop.time = passes(p.half/2), never
			p.single = b.shapes != 0 && items(&s.shapes)[b.shapes-1].next == 0
			anyFast, anyBullet = anyFast || p.fast, anyBullet || p.fast && p.bullet
			w.paths = append(w.paths, p)
		}
	}
	if anyBullet || anyFast && anyKinematic {
		w.sweepActors(s, x, anyBullet)
	}
	for i := range w.paths {
		p := &w.paths[i]
		m := &w.actors[p.actor]
		for id := x.bodies[m.row].shapes; id != 0; id = items(&s.shapes)[id-1].next {
			if own := &x.parts[id-1]; !own.is(isSensor) && own.mask != 0 {
				w.search.cover(own.box.Swept(m.move, p.swing))
				x.searchStill(s, &w.search, func(other *piece) { w.meetOnPath(s, x, p, own, other, nil) })
			}
		}
		w.halt(p)
	}
}

// sweepActors stops fast bodies at kinematic ones, and bullets at dynamic ones.
func (w *stepper) sweepActors(s *Scene, x *index, bullets bool) {
	w.pathOf = extend(w.pathOf[:0], len(w.actors))
	for i, p := range w.paths {
		if p.fast {
			w.pathOf[p.actor] = int32(i + 1)
		}
	}
	w.swept, w.tracks = w.swept[:0], w.tracks[:0]
	for i := 1; i < len(w.actors); i++ {
		m := &w.actors[i]
		if !bullets && m.mass != 0 && w.pathOf[i] == 0 {
			continue
		}
		turning := swing(m.turn, values(&s.bodies)[m.row].bulk.swing)
		for id := x.bodies[m.row].shapes; id != 0; id = items(&s.shapes)[id-1].next {
			if own := &x.parts[id-1]; !own.is(isSensor) {
				w.swept, w.tracks = append(w.swept, own), append(w.tracks, own.box.Swept(m.move, min(turning, 2*geom.MaxReach)))
			}
		}
	}
	for _, pair := range w.sweep.Pairs(w.tracks) {
		a, b := w.swept[pair.A], w.swept[pair.B]
		for range 2 {
			if i := w.pathOf[a.actor]; i != 0 {
				w.meetOnPath(s, x, &w.paths[i-1], a, &b.piece, b)
			}
			a, b = b, a
		}
	}
	for i := range w.paths {
		w.halt(&w.paths[i])
	}
}

// meetOnPath notes when a part of a body first meets another piece. Moving is the part
// of that piece, if it is awake.
func (w *stepper) meetOnPath(s *Scene, x *index, p *path, own *part, other *piece, moving *part) {
	switch {
	case other.is(isSensor), !p.fast && !other.is(isStatic):
		return
	case other.is(isDynamic) && (!p.bullet || values(&s.bodies)[other.row].Bullet):
		return
	case !x.wants(s, &own.piece, other):
		return
	}
	time, normal := w.outlineMeets(s, x, p, own, other, moving)
	deep := time == 0
	if p.fast {
		if t, n := w.middleMeets(s, x, p, own, other); t < time {
			time, normal, deep = t, n, true
		}
	}
	touch := Touch{own.body, other.body, own.number, other.number}
	if time < p.stop.time || time == p.stop.time && time < never && compareTouches(&touch, &p.stop.touch) < 0 {
		p.stop = stop{time, touch, normal, w.actors[other.actor].move, own.restitution|other.restitution != 0, deep}
	}
}

// middleMeets sweeps a small disc in the middle of a part. It catches what the sweep of
// the outline gives up on, such as a stick that has spun half way through a wall.
func (w *stepper) middleMeets(s *Scene, x *index, p *path, own *part, other *piece) (time int64, normal geom.Vec) {
	m := &w.actors[own.actor]
	move := m.move.Sub(w.actors[other.actor].move)
	if m.turn != 0 && own.Origin != m.center {
		move = move.Sub(m.move).Add(w.here.follow(own, x, m, geom.Unit).Origin.Sub(own.Origin))
	}
	along, length := move.Normalize()
	disc := geom.Poly{Origin: own.Origin, Radius: int32(p.half / 4), Reach: int32(p.half / 4), Count: 1}
	travel, near, hit := geom.Cast(&other.Poly, &disc, along, length)
	if !hit || length == 0 || other.is(isOneWay) && own.is(isDropping) || !x.stops(s, other, &near, along, own.mask) {
		return never, normal
	}
	return travel << 30 / length, near.Normal
}

// outlineMeets advances a part by as much as is sure to be free, until it is there.
func (w *stepper) outlineMeets(s *Scene, x *index, p *path, own *part, other *piece, moving *part) (time int64, normal geom.Vec) {
	m, o := &w.actors[own.actor], &w.actors[other.actor]
	move, turning := m.move.Sub(o.move), p.swing
	if moving != nil {
		turning += swing(o.turn, values(&s.bodies)[o.row].bulk.swing)
	}
	near := geom.Distance(&other.Poly, &own.Poly)
	goal := -min(bite, p.half/8)
	if near.Gap <= margin { // the solver has had this contact, and only its failure matters
		if !p.fast {
			return never, normal
		}
		goal = max(min(near.Gap, 0)-p.half/4, -p.half*3/4)
	}
	here, there := &own.piece, other
	for tries := 0; ; tries++ {
		closing := -move.Dot(near.Normal)
		if near.Gap <= goal+bite/8 || tries == 24 {
			// What has only turned into the shape, or grazes it, is left to the next pass.
			if (tries == 0 || tries == 24) && geom.Round(closing*(geom.Unit-time), 30) < p.half/4 {
				return never, normal
			}
			break
		}
		closing += turning
		if closing <= 0 {
			return never, normal
		}
		time += (near.Gap - goal) << 30 / closing
		if time >= never {
			return never, normal
		}
		here = w.here.follow(own, x, m, time)
		if moving != nil {
			there = w.there.follow(moving, x, o, time)
		}
		near = geom.Distance(&there.Poly, &here.Poly)
	}
	var contact geom.Manifold
	oneWay := x.meet(s, &contact, there, here, margin)
	if contact.Count == 0 || oneWay && contact.Gap() < goal-landing ||
		there.rank(here) > 0 && contact.Gap() > goal/2 { // it met a side that the surface does not have
		return never, normal
	}
	return time, contact.Normal
}

// follow makes p the part from, as it lies at a time of its body's path.
func (p *part) follow(from *part, x *index, m *actor, time int64) *piece {
	b := &x.bodies[m.row]
	q := rotation(b.rotation + fixed.Angle(geom.Far(int64(m.turn), time)))
	*p = *from
	p.place(m.center.Add(m.move.Times(time)).Sub(b.center.Rotate(q)), q)
	return &p.piece
}

// halt cuts a body's move short at the stop of its path, if there is one.
func (w *stepper) halt(p *path) {
	at := p.stop
	if at.time == never {
		return
	}
	m, v := &w.actors[p.actor], &w.velocity[p.actor]
	left := geom.Unit - at.time
	lost := m.move.Sub(at.carried).Times(left)
	if !p.fast && !at.bouncy { // it slides on, so that landing at a run loses no ground
		lost = at.normal.Times(lost.Dot(at.normal))
	}
	m.move, m.stopped, p.stop = m.move.Sub(lost), true, stop{time: never}
	if at.deep {
		// The contact has answered by turning the body, and would do so for ever if the
		// body were held still. So take the speed that leads in. One shape can go on
		// turning about its middle, but several would turn each other through.
		inward := geom.Vec{X: int64(v.X), Y: int64(v.Y)}.Dot(at.normal) - at.carried.Dot(at.normal)*w.rate
		lost := at.normal.Times(min(inward, 0))
		jolt(v, -lost.X, -lost.Y, 0)
		if p.single {
			return
		}
		v.Spin = 0
		if at.time == 0 { // it is wedged
			jolt(v, within(at.carried.X*w.rate, maxSpeed)-int64(v.X), within(at.carried.Y*w.rate, maxSpeed)-int64(v.Y), 0)
		}
	}
	if p.swing > 0 {
		m.turn, p.swing = fixed.Angle(geom.Far(int64(m.turn), at.time)), geom.Far(p.swing, at.time)
	}
	if at.bouncy { // it did not fall for the whole pass, and must not bounce as if it had
		gained := at.normal.Times(substeps * geom.Vec{X: int64(m.x), Y: int64(m.y)}.Times(left).Dot(at.normal))
		jolt(v, -gained.X, -gained.Y, 0)
	}
}
