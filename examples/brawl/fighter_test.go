package brawl

import (
	"testing"

	"github.com/lockstep/lockstep/fixed"
)

var left, right, down, jump = Input{X: -1}, Input{X: 1}, Input{Y: -1}, Input{Jump: true}

// flat is a duel on the depot's floor, with nothing else there.
func flat(t *testing.T) (m *match, a, b *Fighter) {
	m, a, b = duel(t, depot)
	m.remove(Crate, Ledge, Lift)
	return m, a, b
}

// apex holds an input until the fighter falls, and returns the height of its feet.
func (m *match) apex(t *testing.T, f *Fighter, in Input) float64 {
	m.run(1, in)
	m.until(t, func() bool { return f.Velocity.Y <= 0 }, in)
	return feet(f)
}

func TestRunning(t *testing.T) {
	m, a, _ := flat(t)
	between(t, "ticks to full speed", m.until(t, func() bool { return a.Velocity.X > runSpeed-cm }, Input{X: 127}), 4, 8)
	m.run(20, Input{X: 127})
	between(t, "the speed", a.Velocity.X.Float64(), 6.49, 6.51)
	from := a.Position.X
	m.run(20)
	between(t, "the way to a stop", (a.Position.X - from).Float64(), 0.1, 0.4)
}

func TestJumpHeights(t *testing.T) {
	last := 0.0
	for _, c := range []struct {
		held   int
		lo, hi float64
	}{{1, 0.5, 0.7}, {5, 1.2, 1.5}, {10, 1.9, 2.2}, {22, 2.5, 2.6}} {
		m, a, _ := flat(t)
		m.run(c.held, jump)
		last = m.apex(t, a, Input{})
		between(t, "a jump", last, c.lo, c.hi)
	}
	m, a, _ := flat(t)
	m.apex(t, a, jump)
	m.run(1)
	between(t, "a double jump", m.apex(t, a, jump), last+1.9, last+2.2)
	m.run(1)
	between(t, "a third press", m.apex(t, a, jump), last+1.8, last+2.2)
	between(t, "with an uppercut", m.apex(t, a, Input{Y: 1, Punch: true}), 6, 6.5)
	m.until(t, func() bool { return a.Grounded }, Input{Y: 1, Punch: true})
}

func TestCoyoteTime(t *testing.T) {
	for late := range 10 {
		m, a, _ := flat(t)
		m.until(t, func() bool { return !a.Grounded }, left)
		m.run(late, left)
		m.run(1, jump)
		if got := m.count(Jumped) == 1; got != (late < coyoteTicks) || got == (m.count(AirJumped) == 1) {
			t.Errorf("a jump %d ticks past the edge gave %v", late, m.events)
		}
	}
}

func TestAnEarlyJumpWaitsForTheGround(t *testing.T) {
	m, a, _ := flat(t)
	m.place(a, 0, 300)
	fall := m.until(t, func() bool { return a.Grounded })
	for early := range 10 {
		for _, spare := range []bool{false, true} {
			m.place(a, 0, 300)
			a.airJump, m.events = spare, nil
			m.run(fall - early)
			m.run(12, jump)
			ground, air := m.count(Jumped), m.count(AirJumped)
			if early < bufferTicks-1 && (ground != 1 || air != 0) || early >= bufferTicks && (ground != 0 || (air == 1) != spare) || spare && ground+air != 1 {
				t.Errorf("a press %d ticks early, with a jump to spare %v, gave %v", early, spare, m.events)
			}
		}
	}
}

func TestLedges(t *testing.T) {
	m, a, _ := duel(t, depot)
	m.run(second, jump)
	between(t, "after a jump from below", feet(a), 2.09, 2.11)
	m.run(5, Input{X: 1, Y: -1})
	m.run(second)
	between(t, "after a run with the stick low", feet(a), 2.09, 2.11)
	m.run(1, down)
	m.run(second)
	between(t, "after a tap down", feet(a), -0.01, 0.01)
}

func TestPunchesGoWhereTheStickSays(t *testing.T) {
	for _, c := range []struct {
		name         string
		in           Input
		own, x, y    int64 // the height of the puncher, and the place of its foe
		wantX, wantY int8
	}{
		{"a jab", Input{}, 0, 120, 0, 1, 1},
		{"a jab at no distance", Input{}, 0, 0, 0, 1, 1},
		{"a jab with a turn", left, 0, -120, 0, -1, 1},
		{"a jab at one who is behind", Input{}, 0, -100, 0, 0, 0},
		{"a jab at one who is far", Input{}, 0, 170, 0, 0, 0},
		{"an uppercut", Input{Y: 1}, 0, 0, 180, 1, 1},
		{"a sweep", down, 0, 110, 0, 1, 1},
		{"a stomp", down, 450, 0, 300, 1, -1},
	} {
		m, a, b := flat(t)
		m.place(a, 0, c.own)
		m.place(b, c.x, c.y)
		c.in.Punch = true
		m.run(1, c.in)
		m.run(windUpTicks + strikeTicks - 1)
		if v := b.Velocity; sign(v.X) != c.wantX || sign(v.Y) != c.wantY || (m.count(Hit) == 1) != (c.wantX != 0) {
			t.Errorf("%s sent its foe off at %.1f, with %v", c.name, v, m.events)
		}
	}
}

// jabbed has one fighter hit the other in the middle of the floor.
func jabbed(t *testing.T, damage int16) (m *match, a, b *Fighter) {
	m, a, b = flat(t)
	m.place(a, -100, 0)
	m.place(b, 0, 0)
	b.Damage = damage
	m.run(1, Input{Punch: true})
	between(t, "ticks from the press to the hit", m.until(t, func() bool { return m.count(Hit) > 0 }), 3, 5)
	return m, a, b
}

func TestDamageScalesKnockBack(t *testing.T) {
	m, _, b := jabbed(t, 0)
	m.run(2 * second)
	between(t, "the flight at 0%", b.Position.X.Float64(), 0.7, 1.5)
	m, _, b = jabbed(t, 50)
	m.run(2 * second)
	between(t, "the flight at 50%", b.Position.X.Float64(), 3, 4.6)
	m, a, b := jabbed(t, 140)
	m.run(2*second, Input{}, left)
	if got := m.events[len(m.events)-1]; got != (Event{KnockedOut, 1, 0}) || a.KnockOuts != 1 || m.Where(got).X < Right || b.Lives != 3 {
		t.Errorf("at 140%% in training: %v at %v, and %d lives", m.events, m.Where(got), b.Lives)
	}
}

func TestHitStopHoldsBothFighters(t *testing.T) {
	m, a, b := jabbed(t, 60)
	at, fist := [...]fixed.Vector2{a.Position, b.Position}, a.Fist
	held := m.until(t, func() bool { return at != [...]fixed.Vector2{a.Position, b.Position} }, right, left)
	between(t, "the hit-stop", held, 5, 10)
	if a.Position == at[0] || b.Position.X <= at[1].X || a.Fist != fist {
		t.Errorf("from %.2f, they went on to %.2f and %.2f", at, a.Position, b.Position)
	}
}

func TestPunchesOnOneTickBothLand(t *testing.T) {
	m, a, b := flat(t)
	m.place(a, -50, 0)
	m.place(b, 50, 0)
	m.run(1, Input{Punch: true}, Input{Punch: true})
	m.run(second)
	if a.Damage != 10 || b.Damage != 10 || (a.Position.X+b.Position.X).Abs() > cm {
		t.Errorf("%d%% at %.2f, and %d%% at %.2f", a.Damage, a.Position, b.Damage, b.Position)
	}
}

func TestAShieldLastsUntilItsTimeOrAnAttack(t *testing.T) {
	for _, in := range []Input{{}, {Punch: true}} {
		m, a, b := flat(t)
		m.place(a, 220, 0)
		a.Facing = 1
		m.place(b, 0, -1000)
		m.until(t, b.OnStage)
		m.run(1, Input{}, in)
		ticks := m.until(t, func() bool { return b.Damage > 0 }, Input{Punch: true})
		if shielded := ticks >= 2*second-2; shielded == in.Punch || ticks > 3*second {
			t.Errorf("after %+v it was hit in %d ticks", in, ticks)
		}
	}
}

func TestBombs(t *testing.T) {
	m, a, b := flat(t)
	m.place(b, 150, 0)
	m.run(second, Input{Throw: true})
	if a.Damage != 0 || b.Damage != blast.damage || m.count(Threw) != 1 || m.count(Exploded) != 1 || len(m.all(Bomb)) != 0 {
		t.Errorf("%d%% and %d%% after %v", a.Damage, b.Damage, m.events)
	}
	between(t, "the blast's x", m.Where(Event{Kind: Exploded}).X.Float64(), 0.6, 1.2)

	m, _, _ = flat(t)
	m.run(1, Input{Y: 1, Throw: true})
	between(t, "the fuse", m.until(t, func() bool { return m.count(Exploded) > 0 }), fuseTicks-1, fuseTicks)
}
