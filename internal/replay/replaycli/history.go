package replaycli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/replay/trace"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

func (t *tool) historyCommand() *cobra.Command {
	var h history
	var side string
	cmd := &cobra.Command{
		Use:   "history FILE PATH",
		Short: "List every change of a field, an entity or a column",
		Long: `List every change of a field, an entity or a column, with its tick, its
system, and the old and the new value. FILE is a replay or a desync report.

PATH is written as dump writes it. "entity 4:0" is all the rows of that entity,
and [*] is every row of a column, a list or an array.

The exit status is 1 if the game panics, or computes another world than was recorded.`,
		Example: t.examples("history match.replay 'Ships[2].Score'", "history match.replay 'entity 17:0' --from 600 --to 660", "history match.replay 'Asteroids[*].Health' --json"),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 {
				return errors.New("it takes a FILE and one PATH; put a path that has a space in quotes")
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := t.openTraced(args[0], side)
			if err != nil {
				return err
			}
			defer r.File.Close()
			if !cmd.Flags().Changed("to") {
				h.to = max(r.Last, h.from)
			}
			if h.from > h.to {
				return fmt.Errorf("--from %d is after --to %d", h.from, h.to)
			}
			if h.from > r.Last || h.to < r.First {
				return fmt.Errorf("%s has none of those ticks: it runs from %d to %d", args[0], r.First, r.Last)
			}
			if h.path, err = r.Start.Path(args[1]); err != nil {
				return err
			}
			ctx, cancel := t.timeout.start(cmd.Context(), args[0])
			defer cancel()
			out := bufio.NewWriter(cmd.OutOrStdout())
			err = h.list(ctx, r, cmd.ErrOrStderr(), func(c trace.Change) error {
				return t.print(out, changeLine{c, r.File.Header.Game.TickRate})
			}, out.Flush)
			return inFile(args[0], err)
		},
	}
	t.timeout.addTo(cmd.Flags())
	cmd.Flags().Int64Var(&h.from, "from", 0, "begin with the changes of tick `N`")
	cmd.Flags().Int64Var(&h.to, "to", 0, "end with those of tick `N` (default: the last)")
	cmd.Flags().StringVar(&side, "side", "", "of a report, follow this `side` (default A)")
	return cmd
}

// openTraced opens a replay, or one side of a report.
func (t *tool) openTraced(path, side string) (*trace.Recording, error) {
	r, err := t.openRecording(path)
	if err == nil && side != "" {
		r.File.Close()
		return nil, fmt.Errorf("%s is a replay, and only a desync report has sides", path)
	}
	if !errors.Is(err, replayfile.ErrIsReport) {
		return r, err
	}
	report, err := replayfile.OpenReport(path)
	if err != nil {
		return nil, err
	}
	game, err := t.runner(&report.Game)
	if err != nil {
		return nil, inFile(path, err)
	}
	for i, s := range explain.Sides(report) {
		if strings.EqualFold(s.Name, cmp.Or(side, "A")) {
			r, err := trace.OpenSide(report, &report.Sides[i], game)
			return r, inFile(path, withoutStack(err))
		}
	}
	return nil, fmt.Errorf("%s has %s, named from A, and no side %q", path, explain.Count(len(report.Sides), "side"), side)
}

// openRecording opens a replay of a linked game. The caller closes its File.
func (t *tool) openRecording(path string) (*trace.Recording, error) {
	f, err := replayfile.Open(path)
	if err != nil {
		return nil, err
	}
	var r *trace.Recording
	game, err := t.runner(&f.Header.Game)
	if err == nil {
		r, err = trace.Open(f, game)
	}
	if err != nil {
		f.Close()
	}
	return r, inFile(path, withoutStack(err))
}

// history is what a user asks the command for.
type history struct {
	path     *inspect.Path
	from, to int64
}

// list prints the changes, and flushes after each tick so that a reader need not wait.
func (h *history) list(ctx context.Context, r *trace.Recording, notes io.Writer, print func(trace.Change) error, flush func() error) error {
	w, first, last := r.Walker(), max(h.from, r.First+1)-1, min(h.to, r.Last)
	if err := w.Seek(ctx, first); err != nil {
		return traceError(ctx, w, err)
	}
	var differs *playback.MismatchError
	f, changed := w.Follow(h.path), false
	for w.Tick() < last {
		var printErr error
		err := f.Step(func(c trace.Change) bool {
			changed, printErr = true, print(c)
			return printErr == nil
		})
		if err = cmp.Or(printErr, flush(), err, ctx.Err()); err != nil {
			return traceError(ctx, w, err)
		}
		if differs == nil {
			differs = w.Mismatch()
		}
	}
	if !changed {
		fmt.Fprintf(notes, "%v %s from tick %d to %d.\n", h.path, h.stillness(f.Item()), first, last)
	}
	if r.File.Cut && last == r.Last {
		fmt.Fprintf(notes, "The replay is cut short after tick %d.\n", last)
	}
	if differs != nil {
		return cli.Findingf("%w", differs)
	}
	return nil
}

// stillness describes a place that never changed.
func (h *history) stillness(it inspect.Item) string {
	switch {
	case it.IsScalar():
		return "stays " + it.Text()
	case it.Text() == (inspect.Item{}).Text() && !strings.Contains(h.path.String(), "[*]"):
		return "does not exist"
	}
	return "does not change"
}

func traceError(ctx context.Context, w *trace.Walker, err error) error {
	return stoppedAt(ctx, w.Tick(), withoutStack(err))
}

// withoutStack makes a panic of the game a finding of one line, and leaves other errors.
func withoutStack(err error) error {
	if _, faulty := errors.AsType[*playback.FaultError](err); faulty {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return cli.Findingf("%s; verify prints the stack", cause)
	}
	return err
}

type changeLine struct {
	trace.Change
	tickRate int
}

func (c changeLine) Text() string {
	return fmt.Sprintf("tick %d (%s) \"%s\": %s: %s -> %s\n", c.Tick, explain.Clock(c.Tick, c.tickRate), c.System, c.Path, c.From, c.To)
}
