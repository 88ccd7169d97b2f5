package view

import (
	"iter"
	"time"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// Smoother2 is a [Blend2] that hides rollbacks. An entity that one has moved or
// turned goes on from where it was drawn, with an offset that fades.
//
// An offset is relative to the entity's parent, and carries the children along.
// An entity has none once it is teleported or given another parent, nor if the
// rollback went back to before it was spawned.
//
// Several goroutines may call Global and All between two calls of Update.
type Smoother2[W any] struct {
	// Fade is the time in which an offset shrinks to nothing. 0 means 263 ms,
	// and a negative time turns smoothing off.
	Fade time.Duration

	space  func(*W) *transform.Space2
	limit  float64
	blend  Blend2
	fading fading[ecs.Entity, poseOffset]
	shifts shifts
}

// poseOffset is what is added to an entity's local transform.
type poseOffset struct {
	move    glide[Vector2]
	turn    glide[turn]
	footing footing
}

func (o poseOffset) end() time.Duration { return max(o.move.end, o.turn.end) }

// footing is what must stay the same for an entity's motion to be continuous.
type footing struct {
	parent    ecs.Parent
	teleports transform.Teleports
}

func footingOf(s *transform.Space2, e ecs.Entity) (f footing) {
	f.parent, _ = s.Parents.Get(e)
	f.teleports, _ = s.Teleports.Get(e)
	return f
}

// NewSmoother2 returns a smoother of the space that the function picks from a world.
// An entity whose offset would be longer than limit, in the world's units, snaps
// to its place. It panics unless limit is positive.
func NewSmoother2[W any](space func(*W) *transform.Space2, limit float64) *Smoother2[W] {
	checkLimit(limit)
	return &Smoother2[W]{space: space, limit: limit}
}

func checkLimit(limit float64) {
	if !(limit > 0) {
		panic("view: a smoother's limit is not positive; give the longest correction that should glide, or math.Inf(1)")
	}
}

// Update takes the fields of a client's frame, and the time at which it is drawn.
// Call it after each Update of the client, also for a frame without worlds.
// It allocates only when more
// entities or offsets are in play than ever before.
func (s *Smoother2[W]) Update(previous, current *W, blend float64, c rollback.Correction[W], now time.Time) {
	if s.fading.advance(now, s.Fade, c.Reset || current == nil || s.blend.Current == nil) && c.Depth > 0 {
		s.correct(&c)
	}
	s.blend = Blend2{Previous: s.spaceOf(previous), Current: s.spaceOf(current), Factor: blend}
	s.shifts.find(s.blend, s.fading.offsets, s.fading.now, s.limit)
}

func (s *Smoother2[W]) spaceOf(w *W) *transform.Space2 {
	if w == nil {
		return nil
	}
	return s.space(w)
}

// correct adds to the offsets the errors of the last frame, whose factor s.blend still has.
func (s *Smoother2[W]) correct(c *rollback.Correction[W]) {
	spaces := [...]*transform.Space2{s.space(c.OldPrevious), s.space(c.OldCurrent), s.space(c.NewPrevious), s.space(c.NewCurrent)}
	common, newest := s.space(c.Common), spaces[3]
	for row := range newest.Locals.Len() {
		e := newest.Locals.OwnerAt(row)
		locals := [4]transform.Transform2{3: newest.Locals.ValueAt(row)}
		continuous := true
		for i, space := range spaces[:3] {
			local, ok := space.Locals.Get(e)
			locals[i], continuous = local, continuous && ok
		}
		if locals[0] == locals[2] && locals[1] == locals[3] {
			continue
		}
		footing := footingOf(newest, e)
		for _, space := range spaces[:3] {
			continuous = continuous && footingOf(space, e) == footing
		}
		if !continuous || !common.Locals.Has(e) {
			delete(s.fading.offsets, e)
			continue
		}
		drawnAt, drawnAngle := blendLocals(locals[0], locals[1], s.blend.Factor)
		trueAt, trueAngle := blendLocals(locals[2], locals[3], s.blend.Factor)
		o := s.fading.offsets[e]
		if o.footing != footing {
			o = poseOffset{footing: footing}
		}
		o.move = o.move.plus(drawnAt.sub(trueAt), &s.fading.clock)
		o.turn = o.turn.plus(turn(drawnAngle-trueAngle), &s.fading.clock)
		s.fading.offsets[e] = o
	}
}

func blendLocals(a, b transform.Transform2, t float64) (translation Vector2, radians float64) {
	t = min(max(t, 0), 1)
	radians = a.Rotation.Normalized().Radians().Float64() + t*a.Rotation.To(b.Rotation).Radians().Float64()
	return FromVector2(a.Translation).lerp(FromVector2(b.Translation), t), radians
}

// Global is [Blend2.Global] with the offsets of e and its ancestors. Without any,
// it returns the same bits.
func (s *Smoother2[W]) Global(e ecs.Entity) (Matrix3, bool) {
	m, ok := s.blend.Global(e)
	if ok {
		m = s.shifts.apply(e, m)
	}
	return m, ok
}

// All is [Blend2.All] with the offsets.
func (s *Smoother2[W]) All() iter.Seq2[ecs.Entity, Matrix3] {
	return func(yield func(ecs.Entity, Matrix3) bool) {
		for e, m := range s.blend.All() {
			if !yield(e, s.shifts.apply(e, m)) {
				return
			}
		}
	}
}
