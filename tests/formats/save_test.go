package formats

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// Saves hold the match with profiles and read-only data, at snapshotTick.
var (
	saved      = storedIn(2)
	savedSeats = []match.SavedSeat{
		{Held: true, Present: true, Local: true, Profile: match.Profile(starters[0]), Tag: [16]byte{1, 15: 2}},
		{Held: true, Profile: match.Profile(starters[1])},
		{Held: true, Present: true, Profile: match.Profile(joiners[10][2]), Tag: [16]byte{3}},
	}
)

func makeSave(t *testing.T) []byte {
	w := worldAt(snapshotTick)
	return rt.SaveFile(t, &match.Save{
		Game: saved.runner(t).Game, Setup: bind.Setup(saved.setup), Tick: snapshotTick, Checksum: sim.Checksum(w),
		Paused: true, Seats: savedSeats, Snapshot: sim.Encode(w),
	})
}

func eachSave(t *testing.T, test func(t *testing.T, file []byte)) {
	for version := 1; version <= replayfile.SaveVersion; version++ {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			file, err := files.ReadFile(pathOf(version, "save"))
			rt.Check(t, err)
			test(t, file)
		})
	}
}

func load[W any](t *testing.T, g sim.Game[W, Input], file []byte) (*match.Save, *W) {
	s, err := replayfile.ReadSave(bytes.NewReader(file), 0)
	rt.Check(t, err)
	s, err = bind.Migrate(g, s)
	rt.Check(t, err)
	w := new(W)
	rt.Check(t, sim.Decode(w, s.Snapshot))
	return s, w
}

func TestGoldenSave(t *testing.T) {
	eachSave(t, func(t *testing.T, file []byte) {
		info, err := replays.ReadSaveInfo(bytes.NewReader(file))
		want := replays.SaveInfo{
			Game: "formats", Version: "1", TickRate: 4, Match: saved.setup, Tick: snapshotTick, Checksum: snapshotChecksum,
			Players: []replays.SavedPlayer{{Profile: starters[0], Local: true}, {Slot: 1, Profile: starters[1]}, {Slot: 2, Profile: joiners[10][2]}},
		}
		if err != nil || !reflect.DeepEqual(info, want) {
			t.Errorf("got %+v, %v", info, err)
		}
		s, w := load(t, saved.game, file)
		if !s.Paused || !reflect.DeepEqual(s.Seats, savedSeats) {
			t.Errorf("paused is %v, and the seats are %+v", s.Paused, s.Seats)
		}
		for n := s.Tick + 1; n <= lastTick; n++ {
			game.Step(w, script(n))
		}
		if got := sim.Checksum(w); got != lastChecksum {
			t.Errorf("played on to checksum %016x", got)
		}
	})
}

// A save follows names, so those of the engine's own fields are stored too. One
// that changes needs a tag with its former name.
func TestGoldenSaveLoadsIntoAPatchedGame(t *testing.T) {
	type mover struct {
		Turn  fixed.Angle `lockstep:"was=Spin"`
		Fuel  int16
		Speed fixed.Real
		Awake bool
	}
	type world struct {
		Scalars  struct{ I16, U32 int64 }
		Rand     sim.Rand
		Seen     ecs.Cursor
		Movers   ecs.Column[mover]
		Deep     transform.Space3
		Flat     transform.Space2
		Entities ecs.Entities
	}
	patched := sim.Game[world, Input]{Name: "formats", Version: "2", TickRate: 4, Step: func(*world, *tick) {}}
	eachSave(t, func(t *testing.T, file []byte) {
		_, got := load(t, patched, file)
		want := worldAt(snapshotTick)
		if got.Scalars.I16 != int64(want.Scalars.I16) || got.Scalars.U32 != int64(want.Scalars.U32) || got.Rand != want.Rand || got.Seen != want.Seen {
			t.Errorf("got %+v, %v and %v", got.Scalars, got.Rand, got.Seen)
		}
		for e, m := range ecs.Query(&want.Movers) {
			if now, ok := got.Movers.Get(e); !ok || now != (mover{Turn: m.Spin, Speed: m.Speed, Awake: m.Awake}) {
				t.Errorf("%v had %+v, and has %+v", e, m, now)
			}
		}
		if diffs := append(sim.Diff(&got.Flat, &want.Flat), sim.Diff(&got.Deep, &want.Deep)...); len(diffs) > 0 {
			t.Errorf("the spaces differ: %v", diffs)
		}
	})
}

// containersSave has the containers that World lacks. They are structs in a
// schema, so the names of their own fields are stored.
const containersSave = "testdata/v1.containers.save"

type hold[N int16 | int64] struct {
	Entities ecs.Entities
	Cargo    ecs.Lists[N]
	Prices   ecs.Map[ecs.Text, N]
}

func filledHold[N int16 | int64]() (*hold[N], sim.Game[hold[N], Input]) {
	w := new(hold[N])
	ships := [...]ecs.Entity{w.Entities.Spawn(), w.Entities.Spawn()}
	for n := range 7 {
		w.Cargo.Append(ships[n%2], N(n-3))
		w.Prices.Put(ecs.NewText(fmt.Sprint("öl ", n)), N(-100*n))
	}
	w.Prices.Delete(ecs.NewText("öl 2"))
	return w, sim.Game[hold[N], Input]{Name: "hold", Version: "1", TickRate: 4, Step: func(*hold[N], *tick) {}}
}

func makeContainersSave(t *testing.T) []byte {
	w, g := filledHold[int16]()
	runner, err := bind.Game(g)
	rt.Check(t, err)
	return rt.SaveFile(t, &match.Save{Game: runner.Game, Setup: match.Setup{Slots: 1}, Tick: 1, Checksum: sim.Checksum(w), Snapshot: sim.Encode(w)})
}

func TestGoldenSaveOfContainersWidens(t *testing.T) {
	file, err := files.ReadFile(containersSave)
	rt.Check(t, err)
	want, g := filledHold[int64]()
	if s, got := load(t, g, file); s.Checksum != sim.Checksum(want) {
		t.Errorf("the worlds differ: %v", sim.Diff(got, want))
	}
}
