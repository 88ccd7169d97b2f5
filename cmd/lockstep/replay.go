package main

import (
	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replaycli"
	"github.com/lockstep/lockstep/sim"
)

func replayCommand() *cobra.Command {
	return replaycli.Command("lockstep replay", example(arena.Game), example(brawl.Game))
}

// example binds one of this module's games, which their tests keep valid.
func example[W any, I comparable](g sim.Game[W, I]) *match.Runner {
	game, err := bind.Game(g)
	if err != nil {
		panic(err)
	}
	return game
}
