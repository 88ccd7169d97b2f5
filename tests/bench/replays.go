package main

import (
	"bytes"
	"context"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/replays"
)

func init() {
	RegisterFigures(
		Figure{Name: "replay/size of an hour of arena, 8 bots, 200 entities", Unit: "MB", Measure: func(Timer) float64 {
			return float64(len(recordArena(200, time.Hour))) / 1e6
		}},
		Figure{Name: "replay/verify arena, 8 bots, 200 entities", Unit: "× real time", Measure: verifySpeed(200, 30*time.Second)},
		Figure{Name: "replay/verify arena, 8 bots, 10,000 entities", Unit: "× real time", Measure: verifySpeed(Entities, 3*time.Second)},
	)
}

func verifySpeed(entities int, length time.Duration) func(Timer) float64 {
	return func(t Timer) float64 {
		file := recordArena(entities, length)
		return float64(length) / t.Best(Work{Items: 1, Run: func() {
			_, err := replays.Verify(context.Background(), bytes.NewReader(file), arena.Game)
			replayMust(err)
		}})[0]
	}
}

// recordArena returns the replay that a referee would write of a match of bots:
// in the live recorder's short chunks, with keyframes.
func recordArena(entities int, length time.Duration) []byte {
	game, err := bind.Game(arena.Game)
	replayMust(err)
	codec, err := bind.NewCodec[arena.Input]()
	replayMust(err)
	setup := match.Setup{Seed: 1, Slots: arena.MaxShips, Settings: arena.Settings(entities)}
	world, err := game.Start(setup)
	replayMust(err)
	var file bytes.Buffer
	w, err := replayfile.NewWriter(&file, replayfile.Header{Game: game.Game, Setup: setup})
	replayMust(err)

	var bots []*arena.Bot
	for slot := range setup.Slots {
		bots = append(bots, arena.NewBot(slot, setup.Seed))
	}
	ticksIn := func(d time.Duration) int64 { return int64(d) * int64(game.Game.TickRate) / int64(time.Second) }
	const everyone = 1<<arena.MaxShips - 1
	for tick := (match.Tick{Number: 1, Present: everyone, Joined: everyone}); tick.Number <= ticksIn(length); tick.Number++ {
		tick.Inputs = tick.Inputs[:0]
		for _, bot := range bots {
			tick.Inputs = codec.AppendInput(tick.Inputs, bot.Input(bind.Typed[arena.World, arena.Input](world), tick.Number-1))
		}
		replayMust(world.Step(&tick, nil))
		replayMust(w.Tick(&tick, world.Checksum(), true))
		tick.Joined = 0
		if tick.Number%ticksIn(replayfile.FlushInterval) == 0 {
			replayMust(w.Flush())
		}
		if replayfile.KeyframeDue(tick.Number, game.Game.TickRate) {
			replayMust(w.Keyframe(tick.Number, world.Encode()))
		}
	}
	replayMust(w.Close())
	return file.Bytes()
}

func replayMust(err error) {
	if err != nil {
		panic(err)
	}
}
