// Package crossarch_test shows that the checks across architectures can fail,
// and that live peers of different architectures agree. What needs emulators or
// many builds of the standard library is behind the build tag crossarch.
package crossarch_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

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

// playFaulty runs the golden tests of testdata/faulty on one target.
func playFaulty(t *testing.T, arch string) crossarch.Result {
	t.Helper()
	targets, err := crossarch.Select([]string{arch})
	if err != nil {
		t.Fatal(err)
	}
	r, err := crossarch.Job{Packages: []string{"./testdata/faulty"}}.On(t.Context(), targets[0])
	if err != nil || r.Passed+len(r.Failures) != 3 {
		t.Fatalf("the three games did not run: %v, %+v", err, r)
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
	if files, _ := filepath.Glob(filepath.Join(dir, "*.replay")); len(files) != 3 {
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

func TestTheSizeOfIntFailsOn386(t *testing.T) {
	recordFaulty(t)
	r := playFaulty(t, "386")
	wantMismatch(t, r, sizeOfInt)
	if slices.Contains(r.Failures, fixedSine) {
		t.Errorf("the sound game failed:\n%s", r.Output)
	}
}
