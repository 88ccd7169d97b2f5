package brawl

import (
	"cmp"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// BlastRadius is how far a bomb reaches.
const BlastRadius = 140 * cm

const (
	maxDamage = 999

	// A punch winds up, can hit, and then leaves its fighter open.
	windUpTicks, strikeTicks, openTicks = 4, 5, 11
	punchTicks                          = windUpTicks + strikeTicks + openTicks

	liftSpeed   = 1050 * cm // of an uppercut in the air
	reloadTicks = 5 * second / 2
	fuseTicks   = 5 * second / 4
	bombSize    = 40 * cm
	crateSpeed  = 1400 * cm // of one that is punched or blasted
	harmless    = 500 * cm  // a slower crate hurts nobody
)

// blow is what a hit does to a fighter.
type blow struct {
	damage       int16
	base, growth fixed.Real // its speed, and what each percent of damage adds
}

var blast, crush = blow{14, 800 * cm, 10 * cm}, blow{12, 700 * cm, 10 * cm}

const (
	jab = iota
	uppercut
	sweep
	stomp
)

// The punches, for a fighter who faces right.
var punches = [...]struct {
	reach, launch fixed.Vector2
	blow
}{
	jab:      {xy(80, 10), xy(82, 57), blow{10, 550 * cm, 13 * cm}},
	uppercut: {xy(35, 85), xy(20, 98), blow{9, 900 * cm, 12 * cm}},
	sweep:    {xy(75, -40), xy(50, 87), blow{7, 800 * cm, 6 * cm}},
	stomp:    {xy(10, -85), xy(20, -98), blow{12, 600 * cm, 11 * cm}},
}

func (f *Fighter) facing(v fixed.Vector2) fixed.Vector2 {
	return fixed.Vector2{X: v.X * fixed.Real(f.Facing), Y: v.Y}
}

// attack starts a punch or throws a bomb, either of which ends a shield, and moves the fist.
func (w *World) attack(f *Fighter) {
	runOut(&f.swing)
	switch {
	case f.swing > 0:
	case f.wantPunch > 0 || f.held.Punch:
		w.startPunch(f)
	case f.held.Throw && f.Reload == 0 && f.bomb.IsZero():
		w.throw(f)
	}
	out, back := fixed.Ratio(int64(punchTicks+1-f.swing), windUpTicks+1), fixed.Ratio(int64(f.swing), openTicks)
	f.Fist = f.facing(punches[f.punch].reach).Scale(min(out, back, fixed.One))
}

func (w *World) startPunch(f *Fighter) {
	f.Facing = cmp.Or(f.held.X, f.Facing)
	switch {
	case f.held.Y > 0:
		f.punch = uppercut
		if !f.Grounded && f.airLift {
			f.Velocity.Y, f.airLift, f.rising = max(f.Velocity.Y, liftSpeed), false, false
		}
	case f.held.Y == 0:
		f.punch = jab
	case f.Grounded:
		f.punch = sweep
	default:
		f.punch = stomp
	}
	f.swing, f.wantPunch, f.struck, f.Shield = punchTicks, 0, 0, 0
	w.tell(Swung, f)
}

// landPunches goes by the fighters as they were before any hit, so that two can trade blows.
func (w *World) landPunches() {
	const crates = 1 << Seats
	var striking [Seats]bool
	for f := range w.onStage {
		striking[f.slot] = f.Freeze == 0 && f.swing > openTicks && f.swing <= openTicks+strikeTicks
	}
	var found [16]physics.Overlap
	for f := range w.onStage {
		if !striking[f.slot] {
			continue
		}
		p, struck := &punches[f.punch], f.struck
		launch := f.facing(p.launch)
		// The whole arm hits, or a foe who stands too close would be missed.
		arm := physics.Capsule(f.facing(p.reach).Scale(fixed.Half), f.facing(p.reach), FistRadius).At(f.Position)
		for _, o := range w.Scene.AppendOverlaps(found[:0], arm, targetsOf(f)) {
			if foe := w.fighterOf(o.Entity); foe == nil && struck&crates == 0 {
				f.struck |= crates
				w.fling(o.Entity, f.slot, launch.Add(f.facing(p.reach)).Normalized(), o.Point)
			} else if foe != nil && struck&(1<<foe.slot) == 0 && w.hurt(foe, f.slot, p.blow, launch) {
				f.struck |= 1 << foe.slot
				f.Freeze = max(f.Freeze, foe.Freeze)
			}
		}
		if (f.struck^struck)&crates != 0 {
			w.tell(CrateHit, f)
		}
	}
}

func targetsOf(f *Fighter) physics.Filter {
	return physics.Filter{Mask: fighterLayer | crateLayer, Except: f.Body}
}

func (w *World) fighterOf(e ecs.Entity) *Fighter {
	for f := range w.onStage {
		if f.Body == e {
			return f
		}
	}
	return nil
}

// hurt sends a fighter flying in a direction, and reports whether it could.
func (w *World) hurt(f *Fighter, by int8, b blow, direction fixed.Vector2) bool {
	if f.Shield > 0 || w.Phase != Fighting {
		return false
	}
	f.Damage = min(f.Damage+b.damage, maxDamage)
	speed := b.base + b.growth*fixed.Real(f.Damage)
	if f.Grounded {
		direction.Y = direction.Y.Abs()
	}
	f.Velocity = direction.Scale(speed)
	f.Freeze, f.Stun = min(3+int16(speed.Int())/3, 12), min(6+int16(speed.Int())*5/4, second)
	f.swing, f.Fist, f.coyote = 0, fixed.Vector2{}, 0
	f.Grounded, f.rising, f.airLift = false, false, true
	if by != f.slot {
		f.hitBy = by
	}
	w.Events.Send(Event{Kind: Hit, Slot: f.slot, By: by})
	return true
}

// fling sends a crate flying. It spins by how far the point is from its middle.
func (w *World) fling(crate ecs.Entity, by int8, direction, point fixed.Vector2) {
	thing, _ := w.Things.Get(crate)
	thing.Slot = by
	w.Things.Put(crate, thing)
	body, _ := w.Scene.Body(crate)
	w.Scene.ApplyImpulse(crate, direction.Scale(crateSpeed.Mul(body.Mass)), point.Lerp(body.Position, fixed.Half))
}

// tendCrates lets flying crates hurt, and drops those that are lost back in from above.
func (w *World) tendCrates() {
	for hit := range w.Scene.Hits.Read(&w.hits) {
		for f := range w.onStage {
			other, mine := hit.Other(f.Body)
			thing, _ := w.Things.Get(other)
			hostile := mine && thing.Kind == Crate && thing.Slot != Nobody && thing.Slot != f.slot
			if hostile && hit.Speed > harmless && f.Stun == 0 {
				crate, _ := w.Scene.Body(other)
				w.hurt(f, thing.Slot, crush, upward(crate.Velocity))
			}
		}
	}
	for e, thing := range ecs.Query(&w.Things) {
		if thing.Kind != Crate {
			continue
		}
		body, _ := w.Scene.Body(e)
		if outside(body.Position) {
			body = physics.Body{Position: fixed.Vector2{X: thing.home.X, Y: Top + thing.Size.Y + thing.home.Y/2}, Mass: body.Mass}
			must(w.Scene.SetBody(e, body))
			w.Space.Teleport(e)
		}
		if thing.Slot != Nobody && body.Velocity.Length() < harmless/2 {
			thing.Slot = Nobody
			w.Things.Put(e, thing)
		}
	}
}

// upward returns a vector's direction, bent upward.
func upward(v fixed.Vector2) fixed.Vector2 { return v.Normalized().Add(xy(0, 70)).Normalized() }

func (w *World) throw(f *Fighter) {
	velocity := [...]fixed.Vector2{xy(300, -600), xy(1000, 600), xy(350, 1500)}[f.held.Y+1]
	ball := physics.Circle(bombSize / 2)
	ball.Layers, ball.Mask, ball.Restitution = bombLayer, floorLayer, fixed.Half
	f.bomb = w.spawn(physics.Body{Position: f.Position, Velocity: f.facing(velocity), Mass: 4 * fixed.One, SpinDamping: 8 * fixed.One}, ball)
	w.Things.Put(f.bomb, Thing{Kind: Bomb, Size: fixed.Vector2{X: bombSize, Y: bombSize}, Slot: f.slot, Fuse: fuseTicks})
	f.Reload, f.Shield = reloadTicks, 0
	w.tell(Threw, f)
}

// tendBombs sets off each bomb that has burnt down, or come close to a crate or a foe.
func (w *World) tendBombs() {
	var found [8]physics.Overlap
	for slot := range w.Fighters {
		f := &w.Fighters[slot]
		bomb, ok := w.Things.Get(f.bomb)
		if !ok {
			continue
		}
		at := w.Scene.Center(f.bomb)
		near := w.Scene.AppendOverlaps(found[:0], physics.Circle(bombSize).At(at), targetsOf(f))
		if runOut(&bomb.Fuse) || len(near) > 0 {
			w.explode(f, at)
		} else {
			w.Things.Put(f.bomb, bomb)
		}
	}
}

// explode spares nobody in reach, not even the thrower.
func (w *World) explode(f *Fighter, at fixed.Vector2) {
	sim.Despawn(w, f.bomb)
	f.bomb, f.blast = ecs.Entity{}, at
	w.tell(Exploded, f)
	var found [16]physics.Overlap
	reach := physics.Circle(BlastRadius).At(at)
	for _, o := range w.Scene.AppendOverlaps(found[:0], reach, physics.Filter{Mask: fighterLayer | crateLayer}) {
		direction := upward(w.Scene.Center(o.Entity).Sub(at))
		if victim := w.fighterOf(o.Entity); victim != nil {
			w.hurt(victim, f.slot, blast, direction)
		} else {
			w.fling(o.Entity, f.slot, direction, o.Point)
		}
	}
}
