package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/server"
)

type demoFlags struct {
	match      matchFlags
	link       linkFlags
	record     string
	sabotage   int64
	blocked    int
	kill, stop int64
	json       bool

	direct     bool
	neighbours impair.Neighbours
}

func demoCommand() *cobra.Command {
	f := demoFlags{
		match: matchFlags{players: 4, ticks: 420},
		link:  linkFlags{impair.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}},
	}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Let bots play a match over a slow and lossy link",
		Long: `Demo starts a server and bots in this process. They play arena over QUIC on
loopback, through a link that delays and loses packets. The server compares
everyone's checksum of every tick, and records the match.

The exit status is 1 if the clients ever disagreed, even if a majority then
repaired the one that was wrong.

` + summaryHelp,
		Example: `  client demo
  client demo --players 8 --rtt 200ms --loss 10% --record replays --json
  client demo --players 2 --direct
  client demo --block-udp 2
  client demo --kill-server 200
  client demo --players 3 --sabotage 200`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.match.define(cmd)
	f.link.define(cmd)
	cmd.Flags().BoolVar(&f.direct, "direct", false, "let the bots also send their inputs straight to each other")
	cmd.Flags().DurationVar(&f.neighbours.RTT, "direct-rtt", 20*time.Millisecond, "the round trip between two bots, with --direct")
	cmd.Flags().StringVar(&f.record, "record", "", "put the replay and any desync report in `DIR` (default: a new temporary folder)")
	cmd.Flags().Int64Var(&f.sabotage, "sabotage", 0, "on this `TICK`, move one asteroid of the last slot's world by 2^-32")
	cmd.Flags().IntVar(&f.blocked, "block-udp", 0, "drop all UDP of `N` bots, which then fall back to WebSocket")
	cmd.Flags().Int64Var(&f.kill, "kill-server", 0, "on this `TICK`, let the server crash, so that a second one takes over")
	cmd.Flags().Int64Var(&f.stop, "stop-server", 0, "on this `TICK`, shut the server down, which hands the match to a second one")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object, and nothing else")
	return cmd
}

func (f *demoFlags) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("direct-rtt") && !f.direct {
		return errors.New("--direct-rtt needs --direct")
	}
	if f.kill != 0 && (f.stop != 0 || f.blocked > 0) {
		return errors.New("--kill-server cannot go with --stop-server or --block-udp")
	}
	last := cmp.Or(f.match.ticks, math.MaxInt64)
	err := cmp.Or(f.match.check(), f.link.check(), checkRange("kill-server", f.kill, 0, last), checkRange("stop-server", f.stop, 0, last),
		checkRange("direct-rtt", f.neighbours.RTT, 0, impair.MaxRTT), checkRange("block-udp", f.blocked, 0, f.match.players))
	if err != nil || !cmd.Flags().Changed("sabotage") {
		return err
	}
	if f.match.players < 2 {
		return fmt.Errorf("--sabotage needs a second player to disagree with, but --players is %d", f.match.players)
	}
	return checkRange("sabotage", f.sabotage, 1, last)
}

func (f *demoFlags) run(cmd *cobra.Command) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	if f.record == "" {
		dir, err := os.MkdirTemp("", "lockstep-demo-")
		if err != nil {
			return fmt.Errorf("no folder for the replay; name one with --record: %w", err)
		}
		defer os.Remove(dir) // succeeds only if nothing was recorded
		f.record = dir
	}
	seed := cmp.Or(f.match.seed, 1+rand.Uint64N(1e6))
	f.link.Seed, f.link.Neighbours = seed, &f.neighbours
	host, err := bots.Start(cmd.Context(), bots.Config{
		Server: server.Config{Record: f.record, Room: server.RoomConfig{
			Ticks: f.match.ticks, Seed: seed, Settings: arena.Settings(f.match.entities), RepairByMajority: true, Direct: f.direct,
		}},
		Bots: f.match.players, Link: f.link.Link, Sabotage: f.sabotage, Blocked: f.blocked,
		Loss: bots.Loss{Tick: f.kill + f.stop, Crash: f.kill > 0},
	})
	if err != nil {
		return err
	}

	out := cmd.OutOrStdout()
	if !f.json {
		fmt.Fprintf(out, "Bots: %d. Link: QUIC, %v ± %v round trip, %.3g%% loss each way. Seed: %d.\n",
			f.match.players, f.link.RTT, f.link.Jitter, f.link.Loss*100, seed)
		if f.direct {
			fmt.Fprintf(out, "They also send their inputs straight to each other, with a round trip of %v.\n", f.neighbours.RTT)
		}
		if f.blocked > 0 {
			fmt.Fprintf(out, "UDP is blocked for %d of them. Over TCP, a lost packet comes a round trip late.\n", f.blocked)
		}
		if f.kill > 0 {
			fmt.Fprintf(out, "The server will crash on tick %d.\n", f.kill)
		} else if f.stop > 0 {
			fmt.Fprintf(out, "The server will be shut down on tick %d.\n", f.stop)
		}
		if f.sabotage != 0 {
			fmt.Fprintf(out, "Slot %d will corrupt its world on tick %d.\n", f.match.players-1, f.sabotage)
		}
		showProgress(out, host.Done(), host.Bots[0], f.match.ticks)
	}
	<-host.Done()
	outcome, err := host.Close()
	if err != nil {
		return err
	}
	if outcome.Match.Term > 1 && !f.json {
		fmt.Fprintln(out, "The match ended on its second server.")
	}
	s := newSummary(outcome.Match.Ticks, outcome.Match.Replay, outcome.Bots)
	s.undecided = outcome.Match.Outcome == server.Undecided
	for _, d := range outcome.Match.Desyncs {
		s.addDesync(d.Tick, d.Slots, d.Report)
	}
	return s.conclude(cmd, f.json, f.match.ticks)
}
