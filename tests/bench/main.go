// Bench times the engine beside its baselines and prints the ratios. It is a
// module of its own, so that the engine does not depend on its peers.
//
// A file of cases calls [Register] from init, and builds its data from [Scene]
// or [NewRand].
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

func main() { cli.Main(rootCommand(cases, figures)) }

func rootCommand(cases []Case, figures []Figure) *cobra.Command {
	var (
		filter, maps  string
		asJSON, check bool
		release, wasm bool
		timer         Timer
	)
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time the engine beside its baselines",
		Long: "Bench runs each case and its baseline alternately, keeps the best time of each, and prints\n" +
			"both with their ratio. A ratio below 1 means that the engine is faster. With --release, it prints\n" +
			"the round with the median ratio.",
		Example: "  go -C tests/bench run .\n  go -C tests/bench run . --filter '^fixed/' --json\n  go -C tests/bench run . --release --wasm --filter all-moved",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if maps != "" {
				rows, extra, err := mapCases(maps)
				if err != nil {
					return fmt.Errorf("--maps: %w", err)
				}
				cases, figures = slices.Concat(cases, rows), slices.Concat(figures, extra)
			}
			measurer := measurer(here{})
			if release {
				builds, err := buildBoth(cmd.Context(), wasm)
				if err != nil {
					return fmt.Errorf("--release: %w", err)
				}
				defer builds.remove()
				measurer = builds
			} else if wasm {
				return errors.New("--wasm needs --release")
			}
			r, err := run(cmd, cases, figures, filter, timer, measurer)
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(r)
			} else {
				err = r.writeText(cmd.OutOrStdout())
			}
			for _, row := range r.Rows {
				if err == nil && check && row.OverTarget {
					err = cli.Findingf("%s misses its target", row.Name)
				}
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&filter, "filter", "", "run only the cases whose name matches this regular expression")
	flags.StringVar(&maps, "maps", "", "also run paths and crowds on each .map and .map.scen file in this folder")
	flags.BoolVar(&release, "release", false, "take commit "+baseCommit+" as the baseline of each case that it has; needs git and the history")
	flags.BoolVar(&wasm, "wasm", false, "with --release, run both as WebAssembly; needs node")
	flags.BoolVar(&asJSON, "json", false, "print one JSON object")
	flags.BoolVar(&check, "check", false, "exit with status 1 if a case misses its target")
	flags.IntVar(&timer.Rounds, "rounds", 20, "turns that a case and its baseline each get")
	flags.DurationVar(&timer.Round, "round-time", 10*time.Millisecond, "length of a turn")
	return cmd
}

func run(cmd *cobra.Command, cases []Case, figures []Figure, filter string, timer Timer, m measurer) (report, error) {
	r := report{Machine: thisMachine(), Rounds: timer.Rounds, Rows: []row{}, Figures: []figureResult{}}
	if timer.Rounds < 1 || timer.Round < 0 {
		return r, errors.New("--rounds must be at least 1, and --round-time must not be negative")
	}
	pattern, err := regexp.Compile(filter)
	if err != nil {
		return r, fmt.Errorf("--filter: %w", err)
	}
	ctx := cmd.Context()
	for _, c := range expand(cases) {
		if pattern.MatchString(c.Name) && ctx.Err() == nil && err == nil {
			err = m.addCase(ctx, &r, c, timer)
		}
	}
	for _, f := range figures {
		if pattern.MatchString(f.Name) && ctx.Err() == nil && err == nil {
			err = m.addFigure(ctx, &r, f, timer)
		}
	}
	if ctx.Err() != nil {
		return r, errors.New("interrupted")
	}
	if err == nil && len(r.Rows)+len(r.Figures) == 0 {
		err = fmt.Errorf("--filter %q matches no case", filter)
	}
	return r, err
}

// measurer adds results to a report.
type measurer interface {
	addCase(context.Context, *report, Case, Timer) error
	addFigure(context.Context, *report, Figure, Timer) error
}

// here measures in this process.
type here struct{}

func (here) addCase(_ context.Context, r *report, c Case, t Timer) error {
	r.Rows = append(r.Rows, measure(c, t))
	return nil
}

func (here) addFigure(_ context.Context, r *report, f Figure, t Timer) error {
	r.Figures = append(r.Figures, figureResult{f.Name, f.Measure(t), f.Unit})
	return nil
}
