package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/lockstep/lockstep/internal/tool/history"
	"github.com/lockstep/lockstep/internal/tool/load"
)

// The builds. Each has a folder of that name for its commands.
const released, today = "released", "today"

// pairing is one build's server under one build's bots.
type pairing struct {
	Server string `json:"server"`
	Bots   string `json:"bots"`
	Runs   []run  `json:"runs"`
}

type run struct {
	Usage usage       `json:"usage"`
	Load  load.Report `json:"load"`
	// CPURatio is to the released server under the released bots, in the same round.
	CPURatio float64 `json:"cpu_ratio"`
}

func (p *pairing) median(of func(run) float64) float64 {
	var values []float64
	for _, r := range p.Runs {
		values = append(values, of(r))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func cpuRatio(r run) float64 { return r.CPURatio }
func replaced(r run) float64 { return r.Load.ReplacedShare }

type releaseComparison struct {
	Pairings []pairing `json:"pairings"`
	Met      bool      `json:"targets_met"`
}

// compareWithRelease runs the pairings in turns, so that a change in the machine's speed hits all alike.
func compareWithRelease(ctx context.Context, c load.Config, rounds int) (r releaseComparison, err error) {
	dir, err := os.MkdirTemp("", "lockstep-capacity-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	if err := install(ctx, dir); err != nil {
		return r, err
	}
	// Only today's bots tell their round trip and rollbacks, so they play on the released server too.
	r.Pairings = []pairing{{Server: released, Bots: released}, {Server: today, Bots: today}, {Server: today, Bots: released}, {Server: released, Bots: today}}
	var desyncs int64
	for round := range rounds {
		for i := range r.Pairings {
			p := &r.Pairings[i]
			if err := p.play(ctx, dir, c); err != nil {
				return r, fmt.Errorf("server %s, bots %s: %w", p.Server, p.Bots, err)
			}
			latest := &p.Runs[round]
			latest.CPURatio = latest.Usage.Cores / r.Pairings[0].Runs[round].Usage.Cores
			desyncs += latest.Load.Desyncs
		}
	}
	now := &r.Pairings[1]
	r.Met = desyncs == 0 && now.median(replaced) < maxReplaced && now.median(cpuRatio) <= maxOfRelease
	return r, nil
}

// install builds the server and the bots of the release, and of the working tree.
func install(ctx context.Context, dir string) error {
	old := filepath.Join(dir, "source")
	root, err := history.Checkout(ctx, history.Baseline, old)
	if err != nil {
		return err
	}
	for build, source := range map[string]string{today: root, released: old} {
		if _, err := history.Output(ctx, source, "go", "build", "-buildvcs=false", "-o", filepath.Join(dir, build)+"/", "./cmd/server", "./cmd/lockstep"); err != nil {
			return err
		}
	}
	return nil
}

// play adds a run.
func (p *pairing) play(ctx context.Context, dir string, c load.Config) (err error) {
	server := func(metrics string) (*exec.Cmd, error) {
		return exec.Command(filepath.Join(dir, p.Server, "server"), serverFlags(metrics)...), nil
	}
	var r run
	r.Usage, err = measure(ctx, server, c.Rooms*c.Players, func(ctx context.Context, url string) error {
		out, err := history.Output(ctx, dir, filepath.Join(dir, p.Bots, "lockstep"), "load", url, "--json", "--duration", c.Duration.String(),
			"--rooms", fmt.Sprint(c.Rooms), "--players", fmt.Sprint(c.Players), "--tick-rate", fmt.Sprint(c.TickRate))
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(out), &r.Load)
	})
	p.Runs = append(p.Runs, r)
	return err
}

func (r releaseComparison) met() bool { return r.Met }

func (r releaseComparison) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	row := func(name, target string, cell func(*pairing) string) {
		fmt.Fprint(w, name)
		for i := range r.Pairings {
			fmt.Fprint(w, "\t", cell(&r.Pairings[i]))
		}
		fmt.Fprintf(w, "\t%s\n", target)
	}
	medians := func(format string, scale float64, of func(run) float64) func(*pairing) string {
		return func(p *pairing) string { return fmt.Sprintf(format, scale*p.median(of)) }
	}
	ifTold := func(cell func(*pairing) string) func(*pairing) string {
		return func(p *pairing) string {
			if p.Bots == released {
				return ""
			}
			return cell(p)
		}
	}
	runs := r.Pairings[0].Runs
	fmt.Fprintf(w, "%d players in %d rooms; medians of %d rounds\n", runs[0].Load.Players, runs[0].Load.Rooms, len(runs))
	row("server", "target", func(p *pairing) string { return p.Server })
	row("bots", "", func(p *pairing) string { return p.Bots })
	row("CPU, share of a core", "", medians("%.1f%%", 100, func(r run) float64 { return r.Usage.Cores }))
	row("CPU, times the release's", fmt.Sprintf("at most %.2f", maxOfRelease), medians("%.2f", 1, cpuRatio))
	row("the same, in each round", "", func(p *pairing) string {
		var each []string
		for _, r := range p.Runs {
			each = append(each, fmt.Sprintf("%.2f", r.CPURatio))
		}
		return strings.Join(each, " ")
	})
	row("peak resident memory per player", "", medians("%.0f KiB", 1.0/1024, func(r run) float64 { return r.Usage.Memory }))
	row("datagrams in, per player", "", medians("%.1f/s", 1, func(r run) float64 { return r.Usage.RateIn }))
	row("datagrams out, per player", "", medians("%.1f/s", 1, func(r run) float64 { return r.Usage.RateOut }))
	row("replaced inputs", fmt.Sprintf("under %.0f%%", 100*maxReplaced), medians("%.3f%%", 100, replaced))
	row("tick lateness, median", "", medians("%.1f ms", 1, func(r run) float64 { return r.Load.LatenessMedian }))
	row("tick lateness, p99", "", medians("%.1f ms", 1, func(r run) float64 { return r.Load.LatenessP99 }))
	row("round trip", "", ifTold(medians("%.2f ms", 1, func(r run) float64 { return r.Load.RoundTrip })))
	row("mean rollback depth", "", ifTold(medians("%.2f", 1, func(r run) float64 { return r.Load.RollbackDepth })))
	return w.Flush()
}
