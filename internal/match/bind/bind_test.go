package bind_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type input struct {
	Fire bool
	Aim  int32
}

func TestTicksConvertBothWaysWithoutAllocating(t *testing.T) {
	codec, err := bind.NewCodec[input]()
	if err != nil {
		t.Fatal(err)
	}
	want := sim.Tick[input]{Number: 9, Paused: true, Commands: []sim.Command{{Slot: 1, Data: []byte("go")}}, Players: []sim.Player[input]{
		{Present: true, Input: input{true, -2}, Change: sim.Joined},
		{Present: true, Replaced: true, Change: sim.Rejoined},
		{Change: sim.Left},
		{Change: sim.Dropped},
	}}
	var untyped match.Tick
	var got sim.Tick[input]
	if n := testing.AllocsPerRun(10, func() {
		codec.Untyped(&untyped, &want)
		codec.Tick(&got, &untyped, 4)
	}); n != 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("%v allocations for %+v", n, got)
	}
	if !bytes.HasPrefix(untyped.Inputs, []byte{1, 0xFE, 0xFF, 0xFF, 0xFF, 0}) || len(untyped.Inputs) != 20 {
		t.Errorf("inputs %x", untyped.Inputs)
	}
	if in := codec.Input([]byte{0x80, 1, 0, 0, 0}); in != (input{true, 1}) {
		t.Errorf("a bool of 0x80 gave %+v", in)
	}
}

func describe[W any, I comparable](t *testing.T) *match.Game {
	runner, err := bind.Game(sim.Game[W, I]{Name: "g", Version: "1", TickRate: 60, Step: func(*W, *sim.Tick[I]) {}})
	if err != nil {
		t.Fatal(err)
	}
	return &runner.Game
}

func TestIdentityFollowsOrderAndKindsButNotNames(t *testing.T) {
	type base struct {
		A int64
		B ecs.Column[int8]
	}
	type renamed struct {
		Group struct{ x int64 }
		Y     ecs.Column[struct{ V int8 }]
	}
	type reordered struct {
		B ecs.Column[int8]
		A int64
	}
	type retyped struct {
		A fixed.Real
		B ecs.Column[int8]
	}
	g := describe[base, input](t)
	if err := g.Mismatch(describe[renamed, input](t)); err != nil {
		t.Error(err)
	}
	for _, other := range []*match.Game{describe[reordered, input](t), describe[retyped, input](t), describe[base, [5]byte](t)} {
		if err := g.Mismatch(other); err == nil || !strings.Contains(err.Error(), "other World or Input types") {
			t.Errorf("got %v", err)
		}
	}
}
