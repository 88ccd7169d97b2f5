package arena

import (
	"math"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// match plays the game without a network. Slots that have a bot use it.
type match struct {
	w    World
	tick tick
	bots []*Bot
	seen ecs.Cursor
	hits [PickedUp + 1]int
}

func newMatch(seed uint64, players, bots, entities int) *match {
	m := new(match)
	Game.Init(&m.w, sim.Match{Seed: seed, Slots: players, Settings: Settings(entities)})
	for slot := range players {
		m.tick.Players = append(m.tick.Players, sim.Player[Input]{Present: true, Change: sim.Joined})
		if slot < bots {
			m.bots = append(m.bots, NewBot(slot, seed))
		}
	}
	return m
}

func (m *match) run(ticks int) {
	for range ticks {
		for slot, b := range m.bots {
			m.tick.Players[slot].Input = b.Input(&m.w, m.tick.Number)
		}
		m.tick.Number++
		Game.Step(&m.w, &m.tick)
		for slot := range m.tick.Players {
			m.tick.Players[slot].Change = sim.Unchanged
		}
		for hit := range m.w.Hits.Read(&m.seen) {
			m.hits[hit.Kind]++
		}
	}
}

// duel has two ships, 20 units apart, that can be hurt. The rocks are still outside.
func duel() *match {
	m := newMatch(1, 2, 0, 0)
	m.run(1)
	for e := range ecs.Query(&m.w.Asteroids) {
		m.w.setVelocity(e, fixed.Vector2{})
	}
	for slot := range 2 {
		m.w.Ships[slot].Immune = 0
		m.w.Space.Locals.Put(m.w.Ships[slot].Hull, transform.At(fixed.Vector2{X: fixed.FromInt(50 + 20*slot), Y: Height / 2}))
	}
	return m
}

func TestGameIsValid(t *testing.T) {
	if err := Game.Validate(); err != nil {
		t.Fatal(err)
	}
}

func TestBotsPlayWholeRounds(t *testing.T) {
	for _, players := range []int{2, MaxShips} {
		m := newMatch(7, players, players, 0)
		const ticks = 120 * tickRate
		changes := 0
		for range ticks {
			before := m.tick.Players[0].Input
			m.run(1)
			if m.tick.Players[0].Input != before {
				changes++
			}
			w := &m.w
			if n := w.Entities.Len(); w.Space.Globals.Len() != n || w.Bodies.Len() != n || w.Asteroids.Len() > mostAsteroids {
				t.Fatalf("tick %d: %d entities, %d globals, %d bodies, %d asteroids", m.tick.Number, n, w.Space.Globals.Len(), w.Bodies.Len(), w.Asteroids.Len())
			}
			if s := &w.Ships[0]; s.Flying() {
				if p := w.position(s.Hull); p.X < 0 || p.X > Width || p.Y < 0 || p.Y > Height {
					t.Fatalf("tick %d: a ship is at %v", m.tick.Number, p)
				}
			}
		}
		t.Logf("%d players: %+v, hits %v, %d changes of input", players, m.w.Round, m.hits, changes)
		if m.w.Round.Number < 2 || m.w.Ships[m.w.Round.LastWinner].Wins == 0 {
			t.Errorf("%d players won no round in two minutes: %+v", players, m.w.Round)
		}
		if perSecond := changes * tickRate / ticks; perSecond < 3 {
			t.Errorf("a bot changed its input %d times a second", perSecond)
		}
		for kind, n := range m.hits {
			if n == 0 {
				t.Errorf("%d players had no hit of kind %d", players, kind)
			}
		}
	}
}

func TestABotBeatsAPlayerWhoOnlyHoldsFire(t *testing.T) {
	m := newMatch(3, 2, 1, 0)
	m.tick.Players[1].Input.Buttons = Fire
	m.run(120 * tickRate)
	if bot, other := m.w.Ships[0].Wins, m.w.Ships[1].Wins; bot <= other {
		t.Errorf("the bot won %d rounds and the other %d", bot, other)
	}
}

func TestAKillScoresAndTheVictimReturns(t *testing.T) {
	m := duel()
	m.w.Ships[0].Immune = math.MaxInt16
	m.tick.Players[0].Input.Buttons = Fire
	victim := &m.w.Ships[1]
	for victim.Flying() && m.tick.Number < 5*tickRate {
		m.run(1)
	}
	if victim.Flying() || m.w.Ships[0].Score != KillScore || m.hits[ShipDamaged] != MaxHealth-1 || m.hits[ShipDestroyed] != 1 {
		t.Fatalf("victim %+v, score %d, hits %v", *victim, m.w.Ships[0].Score, m.hits)
	}
	if m.run(respawnTicks); !victim.Flying() || victim.Health != MaxHealth {
		t.Errorf("the victim is %+v", *victim)
	}
}

func TestAShieldSendsABulletBack(t *testing.T) {
	m := duel()
	m.run(1)
	from := m.w.circle(m.w.Ships[1].Shield).centre
	from.X -= bulletSpeed
	m.w.shoot(0, transform.At(from), 0)
	m.run(1)
	bullet := m.w.Lifetimes.OwnerAt(0)
	if c := m.w.circle(bullet); c.Slot != 1 || m.w.velocity(bullet).X != -bulletSpeed || m.hits[Deflected] != 1 {
		t.Errorf("bullet %+v at speed %v, hits %v", c, m.w.velocity(bullet), m.hits)
	}
}

func TestThrustAndManualAim(t *testing.T) {
	m := duel()
	s := &m.w.Ships[0]
	before := m.w.position(s.Hull)
	m.tick.Players[0].Input = Input{Y: -1, Aim: AimAt(fixed.Turn / 2), Buttons: ManualAim}
	m.run(30)
	turret, _ := m.w.Space.Globals.Get(s.Turret)
	if moved := m.w.position(s.Hull).Sub(before); moved.X != 0 || moved.Y > -5*fixed.One {
		t.Errorf("moved by %v", moved)
	}
	if got := AimAt(turret.Matrix.X.Angle()); got != 128 {
		t.Errorf("the turret points at %d/256", got)
	}
}

func TestDroppingKeepsTheScoreAndLeavingDoesNot(t *testing.T) {
	m := duel()
	s := &m.w.Ships[1]
	s.Score = 5
	others := m.w.Entities.Len() - 3
	for _, step := range []struct {
		change          sim.Change
		present, seated bool
		score           int32
		parts           int
	}{
		{sim.Dropped, false, true, 5, 0},
		{sim.Rejoined, true, true, 5, 3},
		{sim.Left, false, false, 0, 0},
		{sim.Joined, true, true, 0, 3},
	} {
		m.tick.Players[1] = sim.Player[Input]{Present: step.present, Change: step.change}
		m.run(2)
		if s.Flying() != step.present || s.Seated != step.seated || s.Score != step.score || m.w.Entities.Len() != others+step.parts {
			t.Errorf("%v: %+v among %d entities", step.change, *s, m.w.Entities.Len())
		}
	}
}

func TestSlotsPastTheLastShipOnlyWatch(t *testing.T) {
	m := newMatch(1, 64, 64, 0)
	if m.run(1); m.w.Entities.Len() != fewestAsteroids+3*MaxShips {
		t.Errorf("%d entities", m.w.Entities.Len())
	}
	m.run(tickRate)
}

func TestSettings(t *testing.T) {
	for _, c := range []struct {
		settings []byte
		entities int
	}{
		{nil, fewestAsteroids},
		{[]byte("not settings"), fewestAsteroids},
		{Settings(-1), fewestAsteroids},
		{Settings(203), 203},
		{[]byte{255, 255, 255, 255}, MaxEntities},
	} {
		var w World
		if Game.Init(&w, sim.Match{Slots: 2, Settings: c.settings}); w.Entities.Len() != c.entities {
			t.Errorf("settings %v gave %d entities, want %d", c.settings, w.Entities.Len(), c.entities)
		}
	}
}

func TestDustMovesAndChangesNoOutcome(t *testing.T) {
	plain, dusty := newMatch(5, 4, 4, 0), newMatch(5, 4, 4, 200)
	plain.run(10 * tickRate)
	dusty.run(10*tickRate - 1)
	var before World
	sim.Copy(&before, &dusty.w)
	dusty.run(1)
	if plain.hits != dusty.hits || plain.w.Rand != dusty.w.Rand {
		t.Errorf("hits were %v, and %v with dust", plain.hits, dusty.hits)
	}
	for e, r := range ecs.Triples(&dusty.w.Bodies, &dusty.w.Space.Globals, &before.Space.Globals) {
		if r.First.Shape == Dust && r.Second.Position() == r.Third.Position() {
			t.Errorf("%v stood still", e)
		}
	}
}

func TestATickAllocatesNothing(t *testing.T) {
	m := newMatch(2, MaxShips, MaxShips, 500)
	var snapshot World
	play := func() {
		for range 10 * tickRate {
			m.run(1)
			sim.Copy(&snapshot, &m.w)
			sim.Checksum(&m.w)
		}
	}
	for range 10 { // until every column has been as long as it gets
		play()
	}
	if n := testing.AllocsPerRun(1, play); n != 0 {
		t.Errorf("%v allocations in %d ticks", n, 10*tickRate)
	}
}

// BenchmarkTick is a step, a snapshot and a checksum of 10,000 entities.
func BenchmarkTick(b *testing.B) {
	m := newMatch(1, 4, 4, 10_000)
	var snapshot World
	for b.Loop() {
		m.run(1)
		sim.Checksum(&m.w)
		sim.Copy(&snapshot, &m.w)
	}
}
