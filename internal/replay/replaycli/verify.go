package replaycli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/tool/cli"
)

func (t *tool) verifyCommand() *cobra.Command {
	var copyTo string
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Re-simulate replays and compare every checksum",
		Long: `Re-simulate replays and compare every checksum and keyframe. Files are
verified at the same time, one on each processor, and reported in order.

The exit status is 1 if a tick differs or the game panics, and 2 if a file cannot
be used. A file that is cut short is verified up to the cut, and passes.`,
		Example: t.examples("verify recordings/*.replay", "verify relay.replay --keyframes seekable.replay"),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("keyframes") && (copyTo == "" || len(paths) > 1) {
				return errors.New("--keyframes takes the name of a new file, and copies one replay to it")
			}
			return t.verifyAll(cmd, paths, copyTo)
		},
	}
	t.timeout.addTo(cmd.Flags())
	cmd.Flags().StringVar(&copyTo, "keyframes", "", "write a copy with a keyframe every 30 s to the new file `OUT`")
	return cmd
}

func (t *tool) verifyAll(cmd *cobra.Command, paths []string, copyTo string) error {
	type outcome struct {
		verdict *verdict
		err     error
		done    chan struct{}
	}
	outcomes := make([]outcome, len(paths))
	for i := range outcomes {
		outcomes[i].done = make(chan struct{})
	}
	bar := newProgress(cmd.ErrOrStderr(), paths)

	ctx, cancel := context.WithCancel(cmd.Context())
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()
	var taken atomic.Int64
	for range min(len(paths), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(paths)); i = taken.Add(1) - 1 {
				o := &outcomes[i]
				o.verdict, o.err = t.verify(ctx, paths[i], copyTo, bar.files[i].read.Store)
				bar.files[i].read.Store(bar.files[i].size)
				close(o.done)
			}
		})
	}
	return t.printEach(cmd, paths, func(i int) (result, error) {
		bar.showUntil(outcomes[i].done)
		return outcomes[i].verdict, outcomes[i].err
	})
}

// verdict is the result of a file that could be re-simulated.
type verdict struct {
	File      string           `json:"file"`
	OK        bool             `json:"ok"`
	FirstTick int64            `json:"first_tick"`
	LastTick  int64            `json:"last_tick"`
	Ticks     int64            `json:"ticks"`
	Compared  int64            `json:"compared"`
	Checksum  explain.Checksum `json:"checksum"`
	Cut       bool             `json:"cut"`
	Mismatch  *mismatch        `json:"mismatch,omitempty"`
	Fault     *fault           `json:"fault,omitempty"`
	Copy      string           `json:"copy,omitempty"`
	Builds    match.Kinship    `json:"builds"` // of the recording and this program

	finding    error
	recordedBy []match.Platform
}

type mismatch struct {
	Tick     int64            `json:"tick"`
	Recorded explain.Checksum `json:"recorded"`
	Computed explain.Checksum `json:"computed"`
}

type fault struct {
	Tick  int64  `json:"tick"`
	Error string `json:"error"`
}

// openToVerify returns a replay's reader with the game that can run it. The caller closes the file.
func (t *tool) openToVerify(path string) (f *os.File, r *replayfile.Reader, game *match.Runner, err error) {
	if f, err = os.Open(path); err != nil {
		return nil, nil, nil, err
	}
	if r, err = replayfile.NewReader(f); err == nil {
		game, err = t.runner(&r.Header.Game)
	}
	if err != nil {
		f.Close()
		return nil, nil, nil, err
	}
	return f, r, game, nil
}

func (t *tool) verify(ctx context.Context, path, copyTo string, progress func(int64)) (*verdict, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f, r, game, err := t.openToVerify(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	defer f.Close()
	ctx, cancel := t.timeout.start(ctx, path)
	defer cancel()
	var res playback.Result
	run := func(copy io.Writer) (err error) {
		res, err = playback.Verify(ctx, r, game, playback.Options{Progress: progress, Copy: copy})
		return inFile(path, stoppedAt(ctx, res.LastTick, err))
	}
	if copyTo == "" {
		err = run(nil)
	} else {
		err = writeNew(copyTo, run)
	}

	v := &verdict{
		File: path, FirstTick: res.FirstTick, LastTick: res.LastTick, Ticks: res.LastTick - res.FirstTick,
		Compared: res.Compared, Checksum: explain.Checksum(res.Checksum), Cut: res.Cut,
		Builds: match.KinshipOf(r.Header.Builds, []match.Platform{match.LocalPlatform()}), recordedBy: r.Header.Builds,
	}
	if e, ok := errors.AsType[*playback.MismatchError](err); ok {
		v.Mismatch, v.finding = &mismatch{e.Tick, explain.Checksum(e.Recorded), explain.Checksum(e.Computed)}, e
		return v, cli.ErrFinding
	}
	if e, ok := errors.AsType[*playback.FaultError](err); ok {
		v.Fault, v.finding = &fault{e.Tick, e.Error()}, e
		return v, cli.ErrFinding
	}
	v.OK, v.Copy = true, copyTo
	return v, err
}

func (v *verdict) Text() string {
	var b strings.Builder
	if v.finding != nil {
		fmt.Fprintf(&b, "%s: FAILED: ", text.Line(v.File))
		for line := range strings.Lines(v.finding.Error()) { // a panic has its stack
			b.WriteString(text.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")) + "\n")
		}
		if len(v.recordedBy) > 0 {
			fmt.Fprintln(&b, explain.Kinship(v.Builds, "The recording and this program"))
			lines := append(buildLines("recorded", v.recordedBy), buildLines("this one", []match.Platform{match.LocalPlatform()})...)
			fmt.Fprintln(&b, strings.Join(lines, "\n"))
		}
		return b.String()
	}
	fmt.Fprintf(&b, "%s: ok: %s up to tick %d, checksum %v", text.Line(v.File), explain.Count(v.Ticks, "tick"), v.LastTick, v.Checksum)
	if v.Compared < v.Ticks {
		fmt.Fprintf(&b, "; %d had no checksum to compare", v.Ticks-v.Compared)
	}
	if v.Cut {
		b.WriteString("; the file is cut short there")
	}
	if v.Builds.Differs() {
		b.WriteString("; another build recorded it")
	}
	if v.Copy != "" {
		fmt.Fprintf(&b, "\nwrote %s", text.Line(v.Copy))
	}
	return b.String() + "\n"
}
