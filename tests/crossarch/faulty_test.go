// Package crossarch_test shows that the checks across architectures can fail,
// and that live peers of different architectures agree. What needs emulators or
// many builds of the standard library is behind the build tag crossarch.
package crossarch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/replay/probe"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/internal/tool/crossarch"
)

func TestMain(m *testing.M) {
	crossarch.ServeWasm()
	os.Exit(m.Run())
}

const (
	fixedSine = "faulty.TestFixedSine"
	sizeOfInt = "faulty.TestSizeOfInt"
)

var faulty = crossarch.Job{Packages: []string{"./testdata/faulty"}}

// playFaulty runs the golden tests of testdata/faulty on one target.
func playFaulty(t *testing.T, arch string) crossarch.Result {
	t.Helper()
	targets, err := crossarch.Select([]string{arch})
	if err != nil {
		t.Fatal(err)
	}
	r, err := faulty.On(t.Context(), targets[0])
	if err != nil || r.Passed+len(r.Failures) != 4 {
		t.Fatalf("the four games did not run: %v, %+v", err, r)
	}
	return r
}

// recordFaulty records the replays on amd64. They are not committed, because
// what math.Sin gives may change with Go's version.
func recordFaulty(t *testing.T) {
	t.Helper()
	if testing.Short() || runtime.GOARCH != "amd64" || runtime.GOOS == "darwin" {
		t.Skip("needs an amd64 machine that runs 386 programs, and no -short")
	}
	dir := t.TempDir()
	t.Setenv("REPLAYS", dir)
	t.Setenv("GOAMD64", "v1")
	r := playFaulty(t, "amd64")
	if files, _ := filepath.Glob(filepath.Join(dir, "*.replay")); len(files) != 4 {
		t.Fatalf("recorded %v\n%s", files, r.Output)
	}
}

// wantMismatch checks that a game failed, and for the right reason.
func wantMismatch(t *testing.T, r crossarch.Result, game string) {
	t.Helper()
	if !slices.Contains(r.Failures, game) || !strings.Contains(r.Output, strings.TrimPrefix(game, "faulty.")+".replay: tick ") {
		t.Errorf("%s does not part from its replay on %s:\n%s", game, r.Target, r.Output)
	}
}

// wantDesyncs bisects a target against this machine, which has not run, and checks
// that each game that failed has its system, its field and its report.
func wantDesyncs(t *testing.T, r crossarch.Result) {
	t.Helper()
	job, results := faulty, []crossarch.Result{r}
	job.Reports = filepath.Join(t.TempDir(), "new folder")
	rt.Check(t, job.Bisect(t.Context(), results))
	var out strings.Builder
	crossarch.WriteDesyncs(&out, results)
	var want []string
	for _, game := range r.Failures {
		want = append(want, "=== "+r.Target+" against amd64: ", strings.TrimPrefix(game, "faulty.")+".replay\nDesync at tick ",
			`part in "next"`, "/"+r.Target, "1 difference after", "  X: ", "agrees with build A", "wrote "+job.Reports)
	}
	rt.Contains(t, out.String(), want...)
	if strings.Contains(r.Output, probe.MismatchPrefix) || len(results[0].Desyncs) != len(r.Failures) {
		t.Fatalf("%d desyncs for %v, from:\n%s", len(results[0].Desyncs), r.Failures, r.Output)
	}
	for _, d := range results[0].Desyncs {
		report, err := replayfile.OpenReport(d.Bisect.ReportFile)
		rt.Check(t, err)
		rt.Contains(t, r.Output, fmt.Sprintf("%s: tick %d differs", filepath.Base(d.Replay), report.Tick))
	}
}

func TestTheSizeOfIntFailsOn386(t *testing.T) {
	recordFaulty(t)
	r := playFaulty(t, "386")
	wantMismatch(t, r, sizeOfInt)
	wantDesyncs(t, r)
	if slices.Contains(r.Failures, fixedSine) {
		t.Errorf("the sound game failed:\n%s", r.Output)
	}
}
