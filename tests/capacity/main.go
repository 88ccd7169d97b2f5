// Capacity measures a server under load, and then a bare QUIC relay that moves
// the same datagrams, or else the last release's server. Each runs in one process
// and its clients in another.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/internal/tool/history"
	"github.com/lockstep/lockstep/internal/tool/load"
)

// The targets.
const (
	maxReplaced  = 0.01
	maxMemory    = 400 << 10 // bytes per player
	maxCPUFactor = 1.25      // of the relay's
	maxOfRelease = 0.7
)

const tickRate = 60

func main() {
	if role := os.Getenv(roleVariable); role != "" {
		runChild(role)
		return
	}
	c := load.Config{TickRate: tickRate}
	var asJSON, release bool
	var rounds int
	cmd := &cobra.Command{
		Use:     "capacity",
		Short:   "Compare a loaded server with a bare QUIC relay, or with the last release; exit 1 if a target is missed",
		Example: "  go run ./tests/capacity --rooms 25 --duration 10s\n  go run ./tests/capacity --release --duration 10s --rounds 2",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var r report
			var err error
			switch {
			case c.Duration < 5*time.Second:
				err = errors.New("--duration must be at least 5s")
			case rounds < 1:
				err = errors.New("--rounds must be at least 1")
			case release:
				r, err = compareWithRelease(cmd.Context(), c, rounds)
			default:
				r, err = compare(cmd.Context(), c)
			}
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(r)
			} else {
				err = r.print(cmd.OutOrStdout())
			}
			if err == nil && !r.met() {
				return cli.Findingf("a target was missed")
			}
			return err
		},
	}
	cmd.Flags().IntVar(&c.Rooms, "rooms", 50, "number of rooms")
	cmd.Flags().IntVar(&c.Players, "players", 4, "players in each room")
	cmd.Flags().DurationVar(&c.Duration, "duration", time.Minute, "length of the matches, and of the relay's run")
	cmd.Flags().BoolVar(&release, "release", false, "compare with commit "+history.Baseline+", built from the repository's history, instead of the relay")
	cmd.Flags().IntVar(&rounds, "rounds", 3, "with --release, how often each server is run with each build's bots")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cli.Main(cmd)
}

// report is the outcome of either comparison.
type report interface {
	print(io.Writer) error
	met() bool
}

type comparison struct {
	Load      load.Report `json:"load"`
	Server    usage       `json:"server"`
	Relay     usage       `json:"relay"`
	CPUFactor float64     `json:"cpu_factor"`
	Met       bool        `json:"targets_met"`
}

func compare(ctx context.Context, c load.Config) (r comparison, err error) {
	players := c.Rooms * c.Players
	r.Server, err = measure(ctx, child("server"), players, func(ctx context.Context, url string) (err error) {
		c.URL = url
		r.Load, err = load.Run(ctx, c)
		return err
	})
	if err != nil {
		return r, fmt.Errorf("server: %w", err)
	}
	up, down := int(math.Round(r.Server.SizeIn)), int(math.Round(r.Server.SizeOut))
	r.Relay, err = measure(ctx, child("relay", fmt.Sprint(down)), players, func(ctx context.Context, url string) error {
		return loadRelay(ctx, url, players, up, c.Duration)
	})
	if err != nil {
		return r, fmt.Errorf("relay: %w", err)
	}
	r.CPUFactor = r.Server.Cores / r.Relay.Cores
	r.Met = r.Load.Desyncs == 0 && r.Load.ReplacedShare < maxReplaced && r.Server.Memory <= maxMemory && r.CPUFactor <= maxCPUFactor
	return r, nil
}

func (r comparison) met() bool { return r.Met }

func (r comparison) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	s, b, l := &r.Server, &r.Relay, &r.Load
	fmt.Fprintf(w, "%d players, %d rooms, %d ticks\tserver\tbare relay\ttarget\n", l.Players, l.Rooms, l.Ticks)
	fmt.Fprintf(w, "CPU, share of a core\t%.1f%%\t%.1f%%\t\n", 100*s.Cores, 100*b.Cores)
	fmt.Fprintf(w, "CPU, times the relay's\t%.2f\t\tat most %.2f\n", r.CPUFactor, maxCPUFactor)
	fmt.Fprintf(w, "peak resident memory per player\t%.0f KiB\t%.0f KiB\tat most %d KiB\n", s.Memory/1024, b.Memory/1024, maxMemory>>10)
	fmt.Fprintf(w, "datagrams in, per player\t%.1f/s of %.0f B\t%.1f/s of %.0f B\t\n", s.RateIn, s.SizeIn, b.RateIn, b.SizeIn)
	fmt.Fprintf(w, "datagrams out, per player\t%.1f/s of %.0f B\t%.1f/s of %.0f B\t\n", s.RateOut, s.SizeOut, b.RateOut, b.SizeOut)
	fmt.Fprintf(w, "replaced inputs\t%.3f%%\t\tunder %.0f%%\n", 100*l.ReplacedShare, 100*maxReplaced)
	fmt.Fprintf(w, "desyncs\t%d\t\t0\n", l.Desyncs)
	fmt.Fprintf(w, "tick lateness: median, p99\t%.1f ms, %.1f ms\t\t\n", l.LatenessMedian, l.LatenessP99)
	return w.Flush()
}
