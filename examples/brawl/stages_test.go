package brawl

import (
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

func TestStagesStayInThePictureAndCratesStayStacked(t *testing.T) {
	for stage := range uint8(len(Stages)) {
		m := newMatch(t, Settings{Stage: stage, Bots: Dummy, Training: true}, 1, 0)
		for range 15 {
			m.run(second)
			for e, thing := range ecs.Query(&m.Things) {
				at := m.Scene.Center(e)
				lo, hi := at.Sub(thing.Size.Scale(fixed.Half)), at.Add(thing.Size.Scale(fixed.Half))
				if lo.X < Left || hi.X > Right || lo.Y < Bottom || hi.Y > Top-FighterHeight {
					t.Fatalf("stage %d has %+v at %.2f", stage, thing, at)
				}
				if thing.Kind == Crate && (!at.WithinDistance(thing.home, 3*cm) || !m.Scene.Asleep(e)) {
					t.Fatalf("on stage %d, the crate of %.2f is at %.2f, or awake", stage, thing.home, at)
				}
			}
		}
		for slot, f := range m.Fighters {
			if !f.Grounded || !f.Position.WithinDistance(Stages[stage].Starts[slot], cm) {
				t.Errorf("on stage %d, fighter %d has gone to %.2f", stage, slot, f.Position)
			}
		}
	}
}

// A player who steers at a platform and jumps at it, with no uppercut, gets there from the floor.
func TestEveryPlatformCanBeReached(t *testing.T) {
	for stage := range uint8(len(Stages)) {
		first, _, _ := duel(t, stage)
		for goal, thing := range ecs.Query(&first.Things) {
			if thing.Kind == Crate {
				continue
			}
			m, a, _ := duel(t, stage)
			for tick := 0; ; tick++ {
				if mover, _ := m.Scene.Mover(a.Body); mover.Grounded && mover.Ground == goal {
					break
				} else if tick == 10*second || !a.OnStage() {
					t.Errorf("on stage %d, %+v was not reached: the fighter is at %.2f", stage, thing, a.Position)
					break
				}
				to := m.Scene.Center(goal).Sub(a.Position)
				in := Input{X: sign(to.X - a.Velocity.X/8)}
				wanted := to.Y > 0 || a.Grounded && a.Velocity.X.Abs() < runSpeed/3 && to.X.Abs() > fixed.One && tick%20 == 19
				in.Jump = a.held.Jump && a.Velocity.Y > 0 || !a.held.Jump && wanted
				if to.Y < -fixed.One && to.X.Abs() < fixed.One && a.Grounded {
					in = down
				}
				m.run(1, in)
			}
		}
	}
}

func TestLiftsCarryAFighter(t *testing.T) {
	for stage := range uint8(len(Stages)) {
		m, a, _ := duel(t, stage)
		lift := m.all(Lift)[0]
		at := m.Scene.Center(lift).Scale(100 * fixed.One)
		m.place(a, at.X.Int(), at.Y.Int()+30)
		m.run(second / 2)
		offset, far := a.Position.Sub(m.Scene.Center(lift)), fixed.Real(0)
		for from := a.Position; m.tick.Number < 8*second; m.run(1) {
			far = max(far, a.Position.Distance(from))
			if !a.Grounded || !a.Position.WithinDistance(m.Scene.Center(lift).Add(offset), cm) {
				t.Fatalf("on stage %d it slipped on tick %d", stage, m.tick.Number)
			}
		}
		between(t, "the ride", far.Float64(), 2, 5)
	}
}

func TestTheBridgeSagsAndIsNoTrampoline(t *testing.T) {
	m, a, _ := duel(t, gorge)
	m.remove(Lift)
	m.place(a, 0, 0)
	m.run(3 * second)
	between(t, "the sag", -feet(a), 0.2, 0.6)
	lowest, highest := 99.0, 0.0
	for wait := range 30 {
		m.until(t, func() bool { return a.Grounded })
		m.run(1 + wait)
		from := feet(a)
		height := m.apex(t, a, jump) - from
		lowest, highest = min(lowest, height), max(highest, height)
	}
	between(t, "the lowest jump", lowest, 2.4, 2.7)
	between(t, "the highest jump", highest, 2.4, 2.7)
}

func TestAPunchedCrateFliesHurtsAndComesBack(t *testing.T) {
	m, a, b := flat(t)
	m.build(crate(-200, 0))
	box := m.all(Crate)[0]
	m.place(b, 200, 0)
	m.run(1, Input{Punch: true})
	m.until(t, func() bool { return b.Damage > 0 })
	if got := m.events[len(m.events)-1]; got != (Event{Hit, 1, 0}) || m.count(CrateHit) != 1 || b.Velocity.X <= 0 || a.Damage != 0 {
		t.Errorf("%v, and the foe flies at %.2f", m.events, b.Velocity)
	}
	m.run(2 * second)
	m.place(b, -200, 0)
	must(m.Scene.SetBody(box, physics.Body{Position: xy(700, 0), Mass: 20 * fixed.One}))
	m.run(2 * second)
	if at := m.Scene.Center(box); outside(at) || at.X.Abs() > 4*fixed.One || b.Damage != 0 {
		t.Errorf("a lost crate is at %.2f, and did %d%% to one under it", at, b.Damage)
	}
}
