package replaytest

import (
	"bytes"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/sim"
)

// Play records any game up to a tick, without keyframes. Every slot joins on tick 1.
// decide fills in each tick, given the world before it.
func Play[W any, I comparable](t testing.TB, g sim.Game[W, I], setup match.Setup, last int64, decide func(w *W, t *sim.Tick[I])) []byte {
	game, err := bind.Game(g)
	Check(t, err)
	codec, _ := bind.NewCodec[I]() // g is valid
	world, err := game.Start(setup)
	Check(t, err)
	var file bytes.Buffer
	w, err := replayfile.NewWriter(&file, replayfile.Header{Game: game.Game, Setup: setup})
	Check(t, err)
	var untyped match.Tick
	for n := int64(1); n <= last; n++ {
		tick := sim.Tick[I]{Number: n, Players: make([]sim.Player[I], setup.Slots)}
		for slot := range tick.Players {
			tick.Players[slot].Present = true
			if n == 1 {
				tick.Players[slot].Change = sim.Joined
			}
		}
		decide(bind.Typed[W, I](world), &tick)
		codec.Untyped(&untyped, &tick)
		Check(t, world.Step(&untyped, nil))
		Check(t, w.Tick(&untyped, world.Checksum(), true))
	}
	Check(t, w.Close())
	return file.Bytes()
}
