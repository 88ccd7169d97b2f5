package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/simtest"
)

// battle plays the game without a network.
type battle struct {
	game sim.Game[World, Input]
	w    World
	tick sim.Tick[Input]
}

func mustGame(t testing.TB, table []byte) sim.Game[World, Input] {
	t.Helper()
	game, err := newGame(table)
	if err != nil {
		t.Fatal(err)
	}
	return game
}

func newBattle(t testing.TB, armies int) *battle {
	b := &battle{game: mustGame(t, unitsJSON)}
	b.game.Init(&b.w, sim.Match{Seed: 1, Slots: players})
	b.tick.Players = make([]sim.Player[Input], players)
	for slot := range armies {
		b.tick.Players[slot].Present = true
	}
	b.run(1)
	return b
}

func (b *battle) order(slot int, orders ...order) {
	for _, o := range orders {
		b.tick.Commands = append(b.tick.Commands, sim.Command{Slot: slot, Data: o.encode()})
	}
}

func (b *battle) run(ticks int) {
	for range ticks {
		b.tick.Number++
		b.game.Step(&b.w, &b.tick)
		b.tick.Commands = nil
	}
}

var selectAll = order{verb: selectUnits, to: point{mapSize, mapSize}}

func TestASelectionMarchesInFormation(t *testing.T) {
	b := newBattle(t, 2)
	var before World
	sim.Copy(&before, &b.w)
	north := order{verb: selectUnits, to: point{mapSize, mapSize / 2}}
	b.order(0, north, order{verb: move, to: point{mapSize * 3 / 4, 180}})
	b.run(80)

	var shift fixed.Vector2
	for e, r := range ecs.Triples(&b.w.Units, &b.w.Positions, &before.Positions) {
		want := fixed.Vector2{}
		if r.First.Slot == 0 && r.Third.Y <= mapSize/2*fixed.One {
			if shift == want {
				shift = r.Second.Sub(r.Third)
			}
			want = shift
		}
		if got := r.Second.Sub(r.Third); got != want {
			t.Fatalf("%v of slot %d moved by %v, want %v", e, r.First.Slot, got, want)
		}
	}
	if shift.Y > -55*fixed.One || shift.Y < -65*fixed.One {
		t.Errorf("the selection moved by %v, want about (0, -61)", shift)
	}
}

func TestAnAttackKillsItsTargetAndRecruitsFillTheGaps(t *testing.T) {
	b := newBattle(t, 2)
	target := b.w.Units.OwnerAt(armySize)
	b.order(0, selectAll, order{verb: attack, target: target})
	b.run(10 * tickRate)
	if b.w.Entities.IsAlive(target) || b.w.Armies[0].Losses == 0 || b.w.Units.Len() != 2*armySize {
		t.Errorf("target alive: %v; %+v; %d units", b.w.Entities.IsAlive(target), b.w.Armies[:2], b.w.Units.Len())
	}
}

func TestArmiesComeAndGoWithTheirPlayers(t *testing.T) {
	b := newBattle(t, players-1)
	b.tick.Players[players-1] = sim.Player[Input]{Present: true, Change: sim.Joined}
	if b.run(1); b.w.Units.Len() != 10_000 {
		t.Errorf("%d units after the join", b.w.Units.Len())
	}
	b.tick.Players[0] = sim.Player[Input]{Change: sim.Left}
	if b.run(1); b.w.Entities.Len() != 10_000-armySize {
		t.Errorf("%d units after the leave", b.w.Entities.Len())
	}
}

func TestBadOrdersMoveNobody(t *testing.T) {
	b := newBattle(t, 2)
	moves := b.w.Positions.Version()
	for _, data := range [][]byte{nil, {byte(move)}, bytes.Repeat([]byte{255}, orderSize)} {
		b.tick.Commands = append(b.tick.Commands, sim.Command{Data: data})
	}
	b.order(0, order{verb: move}, selectAll,
		order{verb: attack, target: b.w.Units.OwnerAt(0)}, order{verb: attack, target: ecs.FromBits(1<<64 - 1)})
	b.order(63, selectAll, order{verb: move})
	if b.run(5); b.w.Positions.Version() != moves || b.w.Armies[0].Orders != 4 {
		t.Errorf("%d moves after %d orders", b.w.Positions.Version()-moves, b.w.Armies[0].Orders)
	}
}

func TestAMarchEndsAtTheEdgeOfTheMap(t *testing.T) {
	b := newBattle(t, 1)
	b.order(0, selectAll, order{verb: move, to: point{65535, 65535}})
	b.run(25 * tickRate)
	corner := fixed.Vector2{X: mapSize * fixed.One, Y: mapSize * fixed.One}
	for e, p := range ecs.Query(&b.w.Positions) {
		if p != corner {
			t.Fatalf("%v is at %v", e, p)
		}
	}
}

func TestOnlyTheValuesOfTheTableAreItsIdentity(t *testing.T) {
	want := mustGame(t, unitsJSON).DataHash
	saved := "\uFEFF" + strings.NewReplacer("\n", "\r\n", "  ", "\t", "2.4", "2.40").Replace(string(unitsJSON))
	if got := mustGame(t, []byte(saved)).DataHash; got != want {
		t.Errorf("another editor's file hashes to %x, not %x", got, want)
	}
	if mustGame(t, bytes.Replace(unitsJSON, []byte("2.4"), []byte("2.4000000003"), 1)).DataHash == want {
		t.Error("one more step of speed left the hash as it was")
	}
}

func TestBadUnitTablesAreRefused(t *testing.T) {
	for table, want := range map[string]string{
		``:                     "EOF",
		`[] []`:                "follows",
		`[{"sped": 1}]`:        `"sped"`,
		`[]`:                   "1 to 256",
		`[{"name": "ghost"}]`:  `"ghost" needs`,
		`[{"speed": "brisk"}]`: "brisk",
	} {
		if _, err := newGame([]byte(table)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", table, err, want)
		}
	}
}

// BenchmarkTick is a step and a checksum of eight armies at war.
func BenchmarkTick(bench *testing.B) {
	b := newBattle(bench, players)
	for slot := range players {
		b.order(slot, selectAll, order{verb: move, to: point{mapSize / 2, mapSize / 2}})
	}
	for bench.Loop() {
		b.run(1)
		sim.Checksum(&b.w)
	}
}

func TestSync(t *testing.T) {
	err := simtest.Sync(mustGame(t, unitsJSON), simtest.Script[World, Input]{
		Match: sim.Match{Seed: 1, Slots: 2},
		Ticks: 3 * tickRate,
		Play: func(w *World, t *sim.Tick[Input]) {
			if t.Number == 2 { // the camps are neighbours, so this starts a fight
				for _, o := range []order{selectAll, {verb: attack, target: w.Units.OwnerAt(armySize)}} {
					t.Commands = append(t.Commands, sim.Command{Data: o.encode()})
				}
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
}
