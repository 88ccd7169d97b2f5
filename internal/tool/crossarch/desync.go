package crossarch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/replay/bisect"
	"github.com/lockstep/lockstep/internal/replay/probe"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// mismatch is a golden replay that a package's tests did not reproduce.
type mismatch struct {
	pkg string
	probe.Mismatch
}

// A Desync says why a golden replay failed on a target. It has Bisect or Problem.
type Desync struct {
	Replay  string         `json:"replay"`
	Against string         `json:"against,omitempty"` // the target that is side A
	Bisect  *bisect.Result `json:"bisect,omitempty"`
	Problem string         `json:"problem,omitempty"`
}

// listed is how many differences are shown of each desync.
const listed = 10

// Bisect fills in the Desyncs of results. For each golden replay that failed on a
// target, it starts the package's tests again as probes, there and on a target that
// computes something else. Reports go to j.Reports, or else to a new temporary folder.
func (j Job) Bisect(ctx context.Context, results []Result) error {
	if !slices.ContainsFunc(results, func(r Result) bool { return len(r.mismatches) > 0 }) {
		return nil
	}
	h, err := thisHost()
	if err != nil {
		return err
	}
	binaries, err := os.MkdirTemp("", "lockstep-crossarch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(binaries)
	b := bisector{j, binaries}
	for i := range results {
		r := &results[i]
		for _, m := range r.mismatches {
			d := Desync{Replay: filepath.FromSlash(m.Replay)}
			if other, found := h.counterpart(results, m); !found {
				d.Problem = fmt.Sprintf("Every target that ran leaves the recording in the same way at tick %d, so the game has changed since. "+
					"To find where, run lockstep bisect with the replay tools of the build that recorded it and of this one.", m.Tick)
			} else if d.Against = other.Target; ctx.Err() == nil {
				if d.Bisect, err = b.run(ctx, m, [2]Result{other, *r}); err != nil {
					d.Problem = err.Error()
				}
			}
			r.Desyncs = append(r.Desyncs, d)
		}
	}
	return ctx.Err()
}

// counterpart returns the target to set against one that has a mismatch: one that
// passed, or failed otherwise, or this machine's if it was not tried.
func (h host) counterpart(results []Result, m mismatch) (Result, bool) {
	keeps := func(r Result) bool {
		return !slices.ContainsFunc(r.mismatches, func(other mismatch) bool { return other.pkg == m.pkg && other.Golden == m.Golden })
	}
	for _, suits := range [...]func(Result) bool{
		func(r Result) bool { return r.Status == Passed },
		func(r Result) bool { return r.Status == Failed && keeps(r) },
		func(r Result) bool { return r.Status == Failed && !slices.Contains(r.mismatches, m) },
	} {
		if i := slices.IndexFunc(results, suits); i >= 0 {
			return results[i], true
		}
	}
	tried := slices.ContainsFunc(results, func(r Result) bool { return r.Target == h.arch })
	return Result{Target: h.arch, runner: runner{name: "native", goos: h.os}}, !tried
}

type bisector struct {
	Job
	binaries string // a folder
}

func (b *bisector) run(ctx context.Context, m mismatch, sides [2]Result) (*bisect.Result, error) {
	job := bisect.Job{Replay: filepath.FromSlash(m.Replay), Patience: b.Timeout, Limit: listed}
	for i, side := range sides {
		var err error
		if job.Builds[i], err = b.build(ctx, m, side); err != nil {
			return nil, err
		}
	}
	result, err := job.Run(ctx)
	if err != nil || result.Report == nil {
		return result, err
	}
	if b.Reports == "" {
		if b.Reports, err = os.MkdirTemp("", "lockstep-reports-"); err != nil {
			return result, err
		}
	}
	label := sides[1].Target + "-" + strings.TrimSuffix(path.Base(m.Replay), ".replay")
	result.ReportFile, err = replayfile.SaveReport(b.Reports, label, result.Report)
	return result, err
}

// build returns the tests of m's package for a target, as a probe of m's replay. They
// run as they did before, so that the game meets whatever earlier tests left behind.
func (b *bisector) build(ctx context.Context, m mismatch, on Result) (bisect.Build, error) {
	one := b.Job
	one.Packages = []string{m.pkg}
	binary := filepath.Join(b.binaries, on.Target, filepath.FromSlash(m.pkg), "test.exe")
	compile, list := one.goCommand(ctx, "test", "-c", "-vet=off", "-o", binary), one.goCommand(ctx, "list", "-f", "{{.Dir}}")
	compile.Env = on.runner.environ(compile, on.Target)
	list.Env = compile.Env
	if out, err := compile.CombinedOutput(); err != nil {
		return bisect.Build{}, fmt.Errorf("building %s for %s: %w: %s", m.pkg, on.Target, err, out)
	}
	out, err := list.Output()
	if err != nil {
		return bisect.Build{}, fmt.Errorf("finding %s: %w", m.pkg, err)
	}
	words := slices.Concat(on.runner.command, []string{binary, "-test.run=" + b.Run, fmt.Sprint("-test.short=", b.Short)})
	asked, err := json.Marshal(m.Golden)
	return bisect.Build{Name: on.Target, Command: func(ctx context.Context, _ ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, words[0], words[1:]...)
		cmd.Dir = strings.TrimRight(string(out), "\r\n")
		cmd.Env = append(on.runner.environ(cmd, on.Target), probe.Variable+"="+string(asked))
		return cmd
	}}, err
}

// WriteDesyncs prints why golden replays failed, once for targets with one answer.
func WriteDesyncs(w io.Writer, results []Result) {
	printed := map[Desync]bool{}
	for _, r := range results {
		for _, d := range r.Desyncs {
			if printed[d] {
				continue
			}
			printed[d] = true
			on := targetsWhere(results, func(other Result) bool { return slices.Contains(other.Desyncs, d) })
			fmt.Fprintf(w, "\n=== %s against %s: %s\n", on, cmp.Or(d.Against, "the recording"), text.Line(d.Replay))
			if d.Bisect != nil {
				io.WriteString(w, d.Bisect.Text())
			}
			if d.Problem != "" {
				fmt.Fprintln(w, text.Line(d.Problem))
			}
		}
	}
}
