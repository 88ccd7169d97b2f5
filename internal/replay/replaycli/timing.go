package replaycli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/pprof"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/base/laps"
	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/tool/cli"
)

func (t *tool) timingCommand() *cobra.Command {
	var from, to int64
	var pprofTo string
	cmd := &cobra.Command{
		Use:   "profile FILE",
		Short: "Time each system of the game over a replay",
		Long: `Re-simulate a replay, and time each system, the snapshot and the checksum of
every tick. Parallel systems run one at a time.

The exit status is 1 if a tick differs from the recording or the game panics. The
times are then those up to there.`,
		Example: t.examples("profile match.replay", "profile match.replay --from 18000 --to 18600 --pprof cpu.pprof"),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("to") {
				to = math.MaxInt64
			}
			if from < 0 || to < max(from, 1) {
				return errors.New("--from must be 0 or more, and --to at least that and 1")
			}
			timer := &timer{from: from, to: to}
			var finding error
			run := func(profile io.Writer) (err error) {
				timer.profile = profile
				finding, err = t.time(cmd, args[0], timer)
				return inFile(args[0], err)
			}
			var err error
			if cmd.Flags().Changed("pprof") {
				err = writeNew(pprofTo, run)
			} else {
				err = run(nil)
			}
			if err == nil {
				err = t.print(cmd.OutOrStdout(), timer.result(args[0], pprofTo))
			}
			if err == nil && finding != nil {
				return cli.Findingf("%s: %v", args[0], finding)
			}
			return err
		},
	}
	t.timeout.addTo(cmd.Flags())
	cmd.Flags().Int64Var(&from, "from", 0, "time only the ticks from `TICK` on")
	cmd.Flags().Int64Var(&to, "to", 0, "stop after `TICK`; by default the last")
	cmd.Flags().StringVar(&pprofTo, "pprof", "", "write a CPU profile of those ticks, for go tool pprof, to the new file `OUT`")
	return cmd
}

// time verifies a replay with its worlds timed. finding is a tick that went wrong.
func (t *tool) time(cmd *cobra.Command, path string, timer *timer) (finding, err error) {
	f, r, game, err := t.openToVerify(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	ctx, cancel := t.timeout.start(cmd.Context(), path)
	defer cancel()
	ctx, timer.stop = context.WithCancelCause(ctx)
	defer timer.stop(nil)

	var res playback.Result
	bar, done := newProgress(cmd.ErrOrStderr(), []string{path}), make(chan struct{})
	go func() {
		defer close(done)
		res, err = playback.Verify(ctx, r, timer.around(game), playback.Options{Progress: bar.files[0].read.Store})
	}()
	bar.showUntil(done)
	if timer.profiling {
		pprof.StopCPUProfile()
	}

	timer.cut = res.Cut && timer.last == res.LastTick
	_, differs := errors.AsType[*playback.MismatchError](err)
	_, panicked := errors.AsType[*playback.FaultError](err)
	switch {
	case differs || panicked:
		return withoutStack(err), nil
	case errors.Is(err, context.Canceled) && context.Cause(ctx) != errLastTick:
		return nil, context.Cause(ctx)
	case err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, playback.ErrNoChecksums):
		return nil, stoppedAt(ctx, res.LastTick, err)
	case timer.last == 0:
		return nil, fmt.Errorf("there is no tick to time: the replay goes on from tick %d, and was read up to tick %d", res.FirstTick, res.LastTick)
	}
	return nil, nil
}

type timings struct {
	File      string        `json:"file"`
	FirstTick int64         `json:"first_tick"`
	LastTick  int64         `json:"last_tick"`
	Cut       bool          `json:"cut"`
	Step      laps.Timing   `json:"step"`
	Systems   []laps.Timing `json:"systems"`
	Snapshot  laps.Timing   `json:"snapshot"`
	Checksum  laps.Timing   `json:"checksum"`
	Pprof     string        `json:"pprof,omitempty"`
}

func (t *timer) result(path, pprofTo string) *timings {
	step, systems := t.steps.Timings()
	return &timings{path, t.first, t.last, t.cut, step, systems, t.snapshot.Timing("snapshot"), t.checksum.Timing("checksum"), pprofTo}
}

func (r *timings) Text() string {
	if r.Step.Count == 0 {
		return ""
	}
	var table laps.Table
	table.Add(0, r.Step)
	table.Add(1, r.Systems...)
	table.Add(0, r.Snapshot, r.Checksum)
	s := fmt.Sprintf("%s: ticks %d to %d\n%v", text.Line(r.File), r.FirstTick, r.LastTick, &table)
	if r.Cut {
		s += fmt.Sprintf("The replay is cut short after tick %d.\n", r.LastTick)
	}
	if len(r.Systems) == 0 {
		s += "To time the parts of Step, make it a sim.Schedule or call Tick.AfterSystem.\n"
	}
	if r.Pprof != "" {
		s += fmt.Sprintf("wrote %s\n", text.Line(r.Pprof))
	}
	return s
}
