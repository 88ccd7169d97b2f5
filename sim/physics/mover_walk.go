package physics

import (
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

const (
	// maxTurns is how many surfaces a mover follows in one move. It stops at the next.
	maxTurns = 12
	// feel is how far a mover looks for ground that it should be touching.
	feel = geom.Meter / 1024
	// partingSpeed is how fast a mover leaves a dynamic body that it is inside of.
	partingSpeed = 3 * geom.Meter
	// maxLeap is how much farther than its speed accounts for the ground may go in a
	// pass. Beyond that it was teleported, and leaves the mover behind.
	maxLeap = geom.Meter / 2
)

// walker is one mover during its move. Only advance changes its place, so it gets
// into nothing that it was not in.
type walker struct {
	s      *Scene
	x      *index
	search search
	rate   int64
	plan

	self           piece
	from           geom.Vec // where its middle was
	lo, hi         geom.Vec // its bounds, from its middle
	tangled        int64    // a dynamic body that is deeper in it does not hold it back
	dropping, airy bool     // it ignores one-way shapes; gravity

	carried          geom.Vec
	grounded         bool
	ground           meeting
	wall             geom.Vec
	ceiling, crushed bool
}

func (k *walker) start(s *Scene, p *plan, m *mover, rate int64) {
	x, b, u := s.queryIndex(), &values(&s.bodies)[p.row], s.scale
	*k = walker{
		s: s, x: x, rate: rate, plan: *p, self: x.parts[b.shapes-1].piece,
		dropping: b.DropThrough, airy: b.NoGravity, carried: u.vec(m.carried),
	}
	k.from, k.tangled = k.self.Origin, k.self.Width()/4
	k.lo = geom.Vec{X: k.extent(geom.Vec{X: -geom.Unit}).X, Y: k.extent(geom.Vec{Y: -geom.Unit}).Y}
	k.hi = geom.Vec{X: k.extent(geom.Vec{X: geom.Unit}).X, Y: k.extent(geom.Vec{Y: geom.Unit}).Y}
}

// travel makes the whole move of a pass, from the footing that the last one left.
func (k *walker) travel(f *footing, fastest int64) {
	k.ground.floor, k.grounded = k.groundOf(f)
	if k.grounded {
		k.ride(f)
	} else {
		k.move = k.move.Add(divided(k.carried, k.rate))
		k.leave()
	}
	jumping := k.grounded && k.rising(k.velocity)
	if hit, ok := k.overtaker(fastest); ok {
		k.yield(&hit, ignored{hit.firmness, hit.body})
	}
	k.emerge()
	switch {
	case jumping:
		k.jump(f)
	case k.grounded && k.dropping:
		k.drop()
	}
	if k.grounded {
		k.walk(k.move.Dot(k.right))
	} else {
		k.fly()
	}
}

// ride moves the mover as the point under its foot has moved.
func (k *walker) ride(f *footing) {
	u := k.s.scale
	foot := u.vec(f.point)
	carry, leap := divided(k.ground.floor.Left().Times(-u.length(f.conveyor)), k.rate), int64(maxLeap)
	if m, ok := k.s.motions.Get(f.Ground); ok {
		moved := u.vec(m.Position).Sub(u.vec(f.position))
		if arm := foot.Sub(u.vec(f.position)); m.Rotation != f.rotation {
			moved = moved.Add(arm.FarRotate(rotation(m.Rotation - f.rotation))).Sub(arm)
		}
		if leap += (k.carried.Span() + u.vec(m.Velocity).Span()) / k.rate; moved.Span() <= leap {
			carry = carry.Add(moved)
		}
	}
	k.ground.body, k.ground.at = f.Ground, foot.Add(carry)
	pass := ignored{below: driven}
	if b, _ := k.s.bodies.Get(f.Ground); b.Kind != Static {
		pass.body = f.Ground
	}
	along, left := carry.Normalize()
	for range 2 {
		hit, blocked := k.advance(along, left, pass)
		if !blocked {
			return
		}
		along, left = slide(along, left-hit.travel, hit.normal)
	}
}

// slide returns the part of a move that runs along a surface.
func slide(along geom.Vec, length int64, normal geom.Vec) (geom.Vec, int64) {
	tangent := toward(normal.Left(), along)
	return tangent, geom.Far(length, tangent.Dot(along))
}

// toward returns d or its opposite, whichever does not lead against goal.
func toward(d, goal geom.Vec) geom.Vec {
	if d.Dot(goal) < 0 {
		return d.Neg()
	}
	return d
}

// emerge takes the mover out of the shapes that it is in, the firmest first.
func (k *walker) emerge() {
	limit, tries := rooted, 0
	for {
		hit, found, buried := k.overlap(limit)
		k.crushed = buried || k.crushed && limit != rooted
		if !found {
			return
		}
		if hit.firmness == loose {
			hit.depth = min(hit.depth, partingSpeed/k.rate)
			k.yield(&hit, ignored{body: hit.body})
			return
		}
		tries++
		if !k.yield(&hit, ignored{below: hit.firmness}) || tries >= maxTurns {
			_, _, buried = k.overlap(limit)
			k.crushed, limit = k.crushed || buried, hit.firmness-1
		}
	}
}

// yield moves the mover out of a shape, along others if need be, and reports whether
// it got all the way.
func (k *walker) yield(to *meeting, pass ignored) bool {
	along, need := to.normal, to.depth
	for range 3 {
		gain := along.Dot(to.normal)
		if need == 0 || gain < geom.Unit/4 { // it would shoot out of so narrow a wedge
			break
		}
		hit, blocked := k.advance(along, need<<30/gain, pass)
		need = max(need-geom.Far(hit.travel, gain), 0)
		if !blocked {
			need = 0
		}
		along = toward(hit.normal.Left(), to.normal)
	}
	if k.grounded || to.firmness == rooted {
		return need == 0
	}
	// The shape moved while the mover did, so some of this was its own way.
	own := k.move.Dot(to.normal)
	k.move = k.move.Sub(to.normal.Times(max(0, min(own, to.depth))))
	if to.isGround() && own <= to.depth && k.velocity.Add(k.carried).Sub(to.flow).Dot(to.normal) <= 0 {
		k.grounded, k.ground = true, *to
	}
	return need == 0
}

// leave takes the mover off the ground. It keeps the ground's sideways speed apart
// from its own, so that a game which sets that on every tick does not undo it.
func (k *walker) leave() {
	sideways := k.right.Times(k.carried.Dot(k.right))
	k.grounded, k.velocity, k.carried = false, k.velocity.Add(k.carried).Sub(sideways), sideways
}

// jump is leave with a push. A lift that rises adds its speed, and one that sinks takes
// none away. A body no heavier than the mover would give way under the push, so it adds
// only what keeps the mover ahead of it: or a rope bridge would be a trampoline.
func (k *walker) jump(f *footing) {
	rise := k.carried.Dot(k.up)
	kept := rise
	if b, ok := k.s.bodies.Get(f.Ground); ok && b.Kind == Dynamic && b.bulk.mass <= values(&k.s.bodies)[k.row].bulk.mass {
		kept -= k.velocity.Dot(k.up)
	}
	k.carried = k.carried.Sub(k.up.Times(rise - max(kept, 0)))
	k.leave()
}

// drop sinks the mover into one-way ground, so far that this no longer holds it.
func (k *walker) drop() {
	at := k.self.Origin
	k.dropping = false
	hit, found := k.advance(k.up.Neg(), feel, ignored{})
	k.dropping, k.self.Origin = true, at
	if found && hit.oneWay {
		if _, held := k.advance(k.up.Neg(), (landing+feel)<<30/max(hit.normal.Dot(k.up), geom.Unit/4), ignored{}); !held {
			k.leave()
		}
	}
}

// walk moves the mover along the ground, to the right by a distance, and keeps it there.
func (k *walker) walk(distance int64) {
	ahead, left := k.right.Times(sign(distance)*geom.Unit), geom.Abs(distance)
	floor, climbed := k.ground.floor, int64(0)
	for range maxTurns {
		along := toward(floor.Left(), ahead)
		hit, blocked := k.advance(along, left, ignored{})
		left, climbed = left-hit.travel, geom.Far(hit.travel, along.Dot(k.up))
		if !blocked {
			break
		}
		if k.walkable(hit.normal) {
			floor, k.ground.at = hit.normal, hit.at
			continue
		}
		gone, ok := k.stepUp(ahead, left)
		if short := k.step / 2; !ok && short < left { // it may have reached for the step after
			gone, ok = k.stepUp(ahead, short)
		}
		if !ok {
			k.wall = hit.normal
			k.brake(ahead.Neg(), &hit, k.carried)
			break
		}
		floor, left, climbed = k.up, left-gone, 0
	}
	reach := int64(feel)
	if !k.airy { // past a crest, it has gone on up while the ground went down
		reach += k.step + max(climbed, 0) + geom.Abs(distance)*k.steepest>>20
	}
	if !k.settle(reach) {
		k.velocity = k.right.Times(k.velocity.Dot(k.right))
		k.leave()
	}
}

// stepUp tries to go up, ahead and down again, and returns how far ahead it got.
func (k *walker) stepUp(ahead geom.Vec, length int64) (gone int64, ok bool) {
	from := k.self.Origin
	up, _ := k.advance(k.up, k.step+give, ignored{})
	if over, _ := k.advance(ahead, length, ignored{}); over.travel > give {
		down, landed := k.advance(k.up.Neg(), up.travel, ignored{})
		if !landed {
			return over.travel, true
		}
		foot := max(k.sole, k.height(k.ground.at, from))
		if down.isGround() && k.height(down.at, from)-foot <= k.step+2*give {
			k.ground.at = down.at
			return over.travel, true
		}
	}
	k.self.Origin = from
	return 0, false
}

func (k *walker) height(point, over geom.Vec) int64 {
	return geom.Far(point.X-over.X, k.up.X) + geom.Far(point.Y-over.Y, k.up.Y)
}

// settle puts the mover on ground that is within reach below it, if there is any.
func (k *walker) settle(reach int64) bool {
	from, down := k.self.Origin, k.up.Neg()
	hit, found := k.advance(down, reach, ignored{})
	if found && !hit.isGround() {
		steep, rest := hit.normal, int64(feel)
		if hit.corner && k.grounded { // a round foot is still over the step that it comes from
			rest += reach - hit.travel
		}
		hit, found = k.advance(toward(steep.Left(), down), rest, ignored{})
		// Two steep sides that hold it between them are ground too, or it could never jump out.
		if found && !hit.isGround() {
			hit.floor, found = k.up, sign(hit.normal.Dot(k.right)) != sign(steep.Dot(k.right))
		}
	}
	if !found {
		k.self.Origin = from
		return false
	}
	carried := hit.flow.Add(hit.floor.Left().Times(-hit.conveyor))
	if !k.grounded && hit.firmness == loose { // the next pass hands it the blow of the landing
		carried = carried.Add(k.up.Times(min(k.velocity.Sub(carried).Dot(k.up), 0)))
	}
	k.grounded, k.ground, k.carried, k.velocity = true, hit, slowed(carried), k.right.Times(k.velocity.Dot(k.right))
	return true
}

// fly moves a mover that is not on the ground.
func (k *walker) fly() {
	along, left := k.move.Normalize()
	falling, touched := k.up != geom.Vec{} && !k.rising(k.velocity), false
	var last geom.Vec
	for range maxTurns {
		hit, blocked := k.advance(along, left, ignored{})
		if !blocked {
			break
		}
		left, touched = left-hit.travel, true
		if hit.isGround() && falling && k.settle(feel) {
			if rest := geom.Far(left, along.Dot(k.right)); rest != 0 {
				k.walk(rest)
			}
			return
		}
		along, left = k.glance(along, left, &hit)
		if along.Dot(last) < 0 { // in a corner
			if k.up == (geom.Vec{}) {
				k.brake(along.Neg(), &hit, geom.Vec{})
			}
			break
		}
		last = hit.normal
	}
	if falling && (touched || k.airy) {
		k.settle(feel)
	}
}

// glance returns how a move through the air goes on along a surface.
func (k *walker) glance(along geom.Vec, length int64, hit *meeting) (geom.Vec, int64) {
	n, rise := hit.normal, hit.normal.Dot(k.up)
	if k.walkable(n) { // a jump up a slope
		return slide(along, length, n)
	}
	if k.walkable(n.Neg()) {
		k.ceiling = true
	} else if !hit.isGround() {
		k.wall = n
	}
	if k.carried.Dot(n) < -geom.Hair {
		k.velocity, k.carried = k.velocity.Add(k.carried), geom.Vec{}
	}
	if rise <= 0 {
		k.brake(n, hit, k.carried)
		return slide(along, length, n)
	}
	// Pressing against a steep slope neither climbs it nor slows the fall.
	if !hit.isGround() {
		k.brake(k.right.Times(sign(n.Dot(k.right))*geom.Unit), hit, k.carried)
	}
	climb := geom.Far(length, along.Dot(k.up))
	return toward(n.Left(), k.up.Times(sign(climb)*geom.Unit)), geom.Abs(climb)
}

// brake takes away the velocity with which the mover gains on a shape, against a
// direction. With a dynamic body that is up to the solver, which knows the masses.
func (k *walker) brake(against geom.Vec, hit *meeting, frame geom.Vec) {
	if hit.firmness != loose {
		gain := min(hit.flow.Sub(frame).Dot(against), 0) - k.velocity.Dot(against)
		k.velocity = k.velocity.Add(against.Times(max(gain, 0)))
	}
}

// store writes the result to the state.
func (k *walker) store(m *mover) {
	u, to := k.s.scale, edit(&k.s.motions, k.row)
	at := u.vec(to.Position).Add(k.self.Origin.Sub(k.from))
	to.Position = u.vector(geom.Vec{X: within(at.X, maxPosition), Y: within(at.Y, maxPosition)})
	to.Velocity = u.vector(slowed(k.velocity.Add(k.carried)))
	m.position, m.carried, m.footing = to.Position, u.vector(slowed(k.carried)), footing{}
	m.Wall, m.Ceiling, m.Crushed = direction(k.wall), k.ceiling, k.crushed
	if g := &k.ground; k.grounded {
		pose, _ := k.s.motions.Get(g.body)
		m.footing = footing{g.body, g.number, direction(g.floor), u.vector(g.at), u.real(g.conveyor), pose.Position, pose.Rotation}
	}
}
