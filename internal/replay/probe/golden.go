package probe

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/lockstep/lockstep/internal/match"
)

// A test that holds a game to a golden replay can be a probe too, so that
// "lockstep crossarch" needs no replay tool of that game.
const (
	// Variable is set in the environment of such a test. If it is a [Golden] as JSON,
	// that check serves as a probe instead, and then ends its process. Whatever it
	// is, a check that fails prints a line of MismatchPrefix and a [Mismatch] as JSON.
	Variable       = "LOCKSTEP_PROBE"
	MismatchPrefix = "lockstep-mismatch "
)

// Golden is one check of a golden replay in a run of a package's tests.
type Golden struct {
	Replay string `json:"replay"` // an absolute path with slashes and no volume, as wasm sees it
	Nth    int    `json:"nth"`    // check of that file, from 1, since variants of a game may share one
}

// Mismatch is where a check left its replay.
type Mismatch struct {
	Golden
	Tick     int64  `json:"tick"`
	Computed uint64 `json:"computed,string"`
}

var checks = struct {
	sync.Mutex
	of map[string]int
}{of: map[string]int{}}

// BeginGolden is called before the replay at path is verified. It does not return if
// the process was started to probe this check. mismatch is for when the check fails.
func BeginGolden(path string, game *match.Runner) (mismatch func(tick int64, computed uint64)) {
	asked := os.Getenv(Variable)
	abs, err := filepath.Abs(path)
	if asked == "" || err != nil {
		return func(int64, uint64) {}
	}
	check := Golden{Replay: filepath.ToSlash(strings.TrimPrefix(abs, filepath.VolumeName(abs)))}
	checks.Lock()
	checks.of[check.Replay]++
	check.Nth = checks.of[check.Replay]
	checks.Unlock()
	var wanted Golden
	if json.Unmarshal([]byte(asked), &wanted) == nil && wanted == check {
		if err := Serve(os.Stdin, os.Stdout, game); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		os.Exit(0)
	}
	return func(tick int64, computed uint64) {
		line, _ := json.Marshal(Mismatch{check, tick, computed}) // it has only strings and numbers
		fmt.Printf("%s%s\n", MismatchPrefix, line)
	}
}
