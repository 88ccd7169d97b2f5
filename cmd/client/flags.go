package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/internal/tool/impair"
)

// matchFlags describe the match that a command asks for.
type matchFlags struct {
	players, entities int
	ticks             int64
	seed              uint64
}

// define adds the flags, with the values in f as their defaults.
func (f *matchFlags) define(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.players, "players", f.players, fmt.Sprintf("start when `N` players have joined, 1 to %d", arena.MaxShips))
	flags.Int64Var(&f.ticks, "ticks", f.ticks, "end after `N` ticks, at 60 a second; 0 plays until interrupted")
	flags.IntVar(&f.entities, "entities", f.entities, fmt.Sprintf("fill the field with dust up to `N` moving entities, at most %d", arena.MaxEntities))
	flags.Uint64Var(&f.seed, "seed", f.seed, "seed the world and the bots with `N`; 0 picks one at random")
}

func (f *matchFlags) check() error {
	if f.ticks < 0 {
		return fmt.Errorf("--ticks is %d, but must be 0 or more", f.ticks)
	}
	return cmp.Or(
		checkRange("players", f.players, 1, arena.MaxShips),
		checkRange("entities", f.entities, 0, arena.MaxEntities),
	)
}

// linkFlags describe the network between a client and an embedded server.
type linkFlags struct{ impair.Link }

// define adds the flags, with the values in f as their defaults.
func (f *linkFlags) define(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.DurationVar(&f.RTT, "rtt", f.RTT, "each client's round trip to the server")
	flags.DurationVar(&f.Jitter, "jitter", f.Jitter, "how far a round trip strays from --rtt, either way")
	cli.PercentVar(flags, &f.Loss, "loss", f.Loss, "share of packets lost in each direction")
}

func (f *linkFlags) check() error {
	if f.Loss >= 1 {
		return fmt.Errorf("--loss is %g%%, but must be below 100%%", f.Loss*100)
	}
	return cmp.Or(
		checkRange("rtt", f.RTT, 0, impair.MaxRTT),
		checkRange("jitter", f.Jitter, 0, impair.MaxRTT),
	)
}

func checkRange[T int | int64 | time.Duration](flag string, value, low, high T) error {
	if value < low || value > high {
		return fmt.Errorf("--%s is %v, but must be from %v to %v", flag, value, low, high)
	}
	return nil
}
