package simtest_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/simtest"
)

// between has a Z first, in the middle and last, where Go pads it.
type between[Z any] struct {
	First  Z
	A      int8
	Middle Z
	B      int32
	Last   Z
}

// everywhere has a Z in each place that plain data can be.
type everywhere[Z any] struct {
	First    Z
	Entities ecs.Entities
	Plain    [2]between[Z]
	Tags     ecs.Column[Z]
	Rows     ecs.Column[between[Z]]
	Items    ecs.List[Z]
	Events   ecs.Events[Z]
	Groups   [2]struct {
		Z     Z
		Items ecs.List[between[Z]]
	}
	None [0]ecs.Column[Z]
	Last Z
}

func stepEverywhere[Z comparable](w *everywhere[Z], t *sim.Tick[between[Z]]) {
	var z Z
	in, e := t.Players[0].Input, w.Entities.Spawn()
	w.Plain[t.Number%2] = in
	w.Tags.Put(e, z)
	w.Rows.Put(e, in)
	w.Items.Append(z)
	w.Events.Advance()
	w.Events.Send(z)
	w.Groups[t.Number%2].Items.Append(in)
}

// syncsAndDumps also checks that the stored schema describes the game.
func syncsAndDumps[W any, I comparable](t *testing.T, step func(*W, *sim.Tick[I])) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%T: %v", step, err)
		}
	}
	g := sim.Game[W, I]{Name: "empty", Version: "1", TickRate: 60, Step: step}
	must(simtest.Sync(g, simtest.Script[W, I]{Match: sim.Match{Slots: 1}, Ticks: 20}))

	runner, err := bind.Game(g)
	must(err)
	parsed, err := schema.Parse(runner.Game.Schema)
	must(err)
	if parsed.Fingerprint() != runner.Game.Fingerprint || string(parsed.Marshal()) != string(runner.Game.Schema) {
		t.Errorf("%T: the stored schema is that of another game", step)
	}

	w := new(W)
	step(w, &sim.Tick[I]{Players: make([]sim.Player[I], 1)})
	read, err := inspect.Read(parsed.World, sim.Encode(w))
	must(err)
	must(read.WriteText(io.Discard))
	var out strings.Builder
	must(read.WriteJSON(&out))
	if !json.Valid([]byte(out.String())) {
		t.Errorf("%T: the dump is %s", step, &out)
	}
	if changed := sim.Checksum(w) != sim.Checksum(new(W)); changed != (len(sim.Diff(w, new(W))) > 0) {
		t.Errorf("%T: the checksum and the diff disagree", step)
	}
}

func worksAnywhere[Z comparable](t *testing.T) {
	t.Helper()
	syncsAndDumps(t, stepEverywhere[Z])
	syncsAndDumps(t, func(*Z, *sim.Tick[Z]) {})
}

func TestTypesOfNoBytesWorkAnywhere(t *testing.T) {
	worksAnywhere[[0]int32](t)
	worksAnywhere[[0]bool](t)
	worksAnywhere[[0]between[int64]](t)
	worksAnywhere[[3][0]ecs.Entity](t)
	worksAnywhere[[1 << 20]struct{}](t)
	worksAnywhere[struct{}](t)
	worksAnywhere[struct{ Inner [0]int8 }](t)
	worksAnywhere[[2]struct{ _ int32 }](t)
}
