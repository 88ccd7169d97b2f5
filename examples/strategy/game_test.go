package main

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
)

// battle plays the game without a network.
type battle struct {
	*rules
	w        World
	tick     sim.Tick[Input]
	generals []*general
}

func mustRules(t testing.TB, table []byte) *rules {
	t.Helper()
	r, err := newRules(table)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func newBattle(t testing.TB, armies, size int) *battle {
	b := &battle{rules: mustRules(t, unitsJSON)}
	b.begin(&b.w, sim.Match{Seed: 1, Slots: players, Settings: []byte(strconv.Itoa(size))})
	b.tick.Players = make([]sim.Player[Input], players)
	for slot := range armies {
		b.tick.Players[slot].Present = true
	}
	b.run(1)
	return b
}

// newWar is a battle of eight generals.
func newWar(t testing.TB, size int) *battle {
	b := newBattle(t, players, size)
	for slot := range players {
		b.generals = append(b.generals, newGeneral(slot))
	}
	return b
}

func commands(slot int, orders ...order) (all []sim.Command) {
	for _, o := range orders {
		all = append(all, sim.Command{Slot: slot, Data: o.encode()})
	}
	return all
}

func (b *battle) order(slot int, orders ...order) {
	b.tick.Commands = append(b.tick.Commands, commands(slot, orders...)...)
}

func (b *battle) run(ticks int) {
	for range ticks {
		for slot, g := range b.generals {
			b.order(slot, g.orders(b.rules, &b.w, b.tick.Number)...)
		}
		b.tick.Number++
		b.step(&b.w, &b.tick)
		b.tick.Commands = nil
	}
}

// near counts a slot's units within sight of a cell.
func (b *battle) near(slot uint8, c nav.Cell) int {
	return len(b.w.Places.AppendInCircle(nil, c.Center(), sight, only(slot)))
}

// place puts a soldier of some kind where a test wants it.
func (b *battle) place(kind, slot uint8, c nav.Cell) ecs.Entity {
	e := b.spawn(&b.w, kind, slot, c.Center())
	if err := b.w.Crowd.Add(e, b.kinds[kind].agent(c.Center())); err != nil {
		panic(err)
	}
	return e
}

func (w *World) losses() (sum int32) {
	for _, army := range w.Armies {
		sum += army.Losses
	}
	return sum
}

const spearman, archer = 1, 2

var (
	selectAll = order{verb: selectUnits, to: nav.Cell{X: mapSize, Y: mapSize}}
	// The two ways out of slot 0's camp, and the camp behind the first.
	eastPass, southPass = nav.Cell{X: 49, Y: 21}, nav.Cell{X: 21, Y: 49}
	nextCamp            = nav.Cell{X: 66, Y: 18}
)

func TestAGroupDoesItsTasksInTurnThroughThePasses(t *testing.T) {
	b := newBattle(t, 1, 30)
	b.order(0, selectAll, order{verb: move, to: nextCamp}, order{verb: move, to: middle, queued: true})
	visited := map[ecs.Entity]bool{}
	for range 45 * tickRate {
		b.run(1)
		for e, p := range ecs.Query(&b.w.Places.Points) {
			if b.w.Ground.Blocked(nav.CellAt(p.Position)) {
				t.Fatalf("%v is in a rock", e)
			}
			if p.Position.WithinDistance(nextCamp.Center(), sight) {
				visited[e] = true
			}
		}
	}
	if busy := b.w.Tasks.AppendOwners(nil); len(visited) != 30 || b.near(0, middle) != 30 || len(busy) > 0 {
		t.Errorf("%d reached the first goal and %d the second, and %d have tasks", len(visited), b.near(0, middle), len(busy))
	}
}

func TestOnlyTheSelectionObeys(t *testing.T) {
	b := newBattle(t, 2, 40)
	north := order{verb: selectUnits, to: nav.Cell{X: mapSize, Y: 21}}
	var want []ecs.Entity
	for e, p := range ecs.Query(&b.w.Places.Points) {
		if p.Layer == 0 && p.Position.Y <= north.to.Center().Y {
			want = append(want, e)
		}
	}
	b.order(0, selectAll, north, order{verb: move, to: middle})
	b.run(1)
	if got := b.w.Tasks.AppendOwners(nil); !slices.Equal(got, want) || len(want) < 10 || len(want) > 30 {
		t.Errorf("%v have tasks, want %v", got, want)
	}
}

func TestTowersCloseThePassesUntilOneIsRazed(t *testing.T) {
	b := newBattle(t, 1, 30)
	for _, pass := range []nav.Cell{eastPass, southPass} {
		scout := b.place(spearman, 1, pass)
		b.order(1, order{verb: build, to: pass})
		b.run(1)
		sim.Despawn(&b.w, scout)
	}
	home := nav.CellAt(b.camps[0].centre())
	if b.w.Towers.Len() != 2 || b.w.Ground.Reachable(home, nextCamp, 1) {
		t.Fatalf("%d towers leave a way out", b.w.Towers.Len())
	}
	gate, _ := b.w.Towers.Get(tileOf(eastPass))
	b.order(0, selectAll, order{verb: attack, target: gate}, order{verb: move, to: nextCamp, queued: true})
	b.run(35 * tickRate)
	if lost := int(b.w.Armies[0].Losses); b.w.Towers.Len() != 1 || lost == 0 || b.near(0, nextCamp) != 30-lost || b.w.Units.Len() != 31 {
		t.Errorf("%d towers stand, %d soldiers fell and %d are through, of %d units", b.w.Towers.Len(), lost, b.near(0, nextCamp), b.w.Units.Len())
	}
}

func TestArchersShootFromAfarButNotThroughRock(t *testing.T) {
	for y, want := range map[int32]bool{eastPass.Y: true, eastPass.Y + tileSize: false} {
		b := newBattle(t, 0, 1)
		b.place(archer, 0, nav.Cell{X: 47, Y: y})
		victim := b.place(spearman, 1, nav.Cell{X: 53, Y: y})
		b.run(thinkEvery)
		if u, _ := b.w.Units.Get(victim); (u.Health < b.kinds[spearman].Health) != want {
			t.Errorf("in row %d the victim is %+v", y, u)
		}
	}
}

func TestArmiesComeAndGoWithTheirPlayers(t *testing.T) {
	b := newBattle(t, players-1, 20)
	b.tick.Players[players-1] = sim.Player[Input]{Present: true, Change: sim.Joined}
	b.tick.Profiles = []sim.Profile{players - 1: {Claimed: "Yew"}}
	b.order(0, selectAll, order{verb: move}, order{verb: build, to: nav.CellAt(b.camps[0].centre())})
	if b.run(1); b.w.Units.Len() != 161 || b.w.Armies[players-1].Name.String() != "Yew" {
		t.Errorf("%d units after the join of %+v", b.w.Units.Len(), b.w.Armies[players-1])
	}
	b.tick.Players[0] = sim.Player[Input]{Change: sim.Left}
	b.run(1)
	if w := &b.w; w.Entities.Len() != 140 || w.Crowd.Len() != 140 || w.Towers.Len() != 0 || len(w.Tasks.AppendOwners(nil)) != 0 {
		t.Errorf("after the leave: %d entities, %d agents, %d towers", w.Entities.Len(), w.Crowd.Len(), w.Towers.Len())
	}
}

func TestBadOrdersDoNothing(t *testing.T) {
	b := newBattle(t, 2, 20)
	for _, data := range [][]byte{nil, {byte(move)}, bytes.Repeat([]byte{255}, orderSize)} {
		b.tick.Commands = append(b.tick.Commands, sim.Command{Data: data})
	}
	b.order(0, order{verb: move}, selectAll,
		order{verb: attack, target: b.w.Units.OwnerAt(0)}, order{verb: attack, target: ecs.FromBits(1<<64 - 1)},
		order{verb: build, to: middle}, order{verb: build, to: nav.Cell{X: 8, Y: 4}}, order{verb: build, to: nav.Cell{X: -1, Y: -1}})
	b.order(63, selectAll, order{verb: move})
	if b.run(1); len(b.w.Tasks.AppendOwners(nil)) > 0 || b.w.Towers.Len() > 0 || b.w.Armies[0].Orders != 7 {
		t.Errorf("%v have tasks and %d towers stand, after %d orders", b.w.Tasks.AppendOwners(nil), b.w.Towers.Len(), b.w.Armies[0].Orders)
	}
	for i := range int32(20) {
		b.order(0, order{verb: move, to: nav.Cell{X: -1, Y: -1}, queued: true}, order{verb: build, to: nav.Cell{X: 12 + i, Y: 20}})
	}
	if b.run(1); b.w.Tasks.Len(b.w.Units.OwnerAt(0)) != maxTasks || b.w.Towers.Len() != maxTowers {
		t.Errorf("%d tasks and %d towers", b.w.Tasks.Len(b.w.Units.OwnerAt(0)), b.w.Towers.Len())
	}
}

func TestOnlyTheValuesOfTheTableAreItsIdentity(t *testing.T) {
	hash := func(table string) uint64 { return mustRules(t, []byte(table)).game().DataHash }
	want := hash(string(unitsJSON))
	if got := hash("\uFEFF" + strings.NewReplacer("\n", "\r\n", "  ", "\t", "4.5", "4.50").Replace(string(unitsJSON))); got != want {
		t.Errorf("another editor's file hashes to %x, not %x", got, want)
	}
	if hash(strings.Replace(string(unitsJSON), "4.5", "4.5000000003", 1)) == want {
		t.Error("one more step of speed left the hash as it was")
	}
}

func TestBadUnitTablesAreRefused(t *testing.T) {
	for table, want := range map[string]string{
		``:                        "EOF",
		`[] []`:                   "follows",
		`[{"sped": 1}]`:           `"sped"`,
		`[]`:                      "2 to 256",
		`[{"name": "ghost"}, {}]`: `"ghost" needs`,
		`[{"speed": "brisk"}]`:    "brisk",
		strings.Replace(string(unitsJSON), "0.35", "35", 1): "radius of 35",
	} {
		if _, err := newRules([]byte(table)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", table, err, want)
		}
	}
}

// BenchmarkTick is a step and a checksum of 10,000 soldiers at war.
func BenchmarkTick(bench *testing.B) {
	b := newWar(bench, maxArmy)
	b.run(15 * tickRate)
	for bench.Loop() {
		b.run(1)
		sim.Checksum(&b.w)
	}
}
