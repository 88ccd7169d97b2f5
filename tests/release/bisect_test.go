//go:build release

package release

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

// patchedTool builds today's replay tool of an arena in which one system does more.
func patchedTool(t *testing.T, dir string) string {
	path, err := filepath.Abs(filepath.Join(today.source, "examples/arena/arena.go"))
	rt.Check(t, err)
	source, err := os.ReadFile(path)
	rt.Check(t, err)
	patched := strings.Replace(string(source), "Run: expire,", "Run: func(w *World, t *tick) { expire(w, t); if t.Number == 40 { w.Round.Number++ } },", 1)
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {path: filepath.Join(dir, "arena.go")}})
	rt.Check(t, err)
	rt.Check(t, os.WriteFile(filepath.Join(dir, "arena.go"), []byte(patched), 0o666))
	rt.Check(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o666))
	tool := filepath.Join(dir, "patched")
	must(t, today.source, "go", "build", "-buildvcs=false", "-ldflags=-s", "-overlay", filepath.Join(dir, "overlay.json"), "-o", tool, "./examples/replaytool")
	return tool
}

// The replay and the reports have footnotes, which the release must pass over.
func TestBisectWithTheRelease(t *testing.T) {
	parallel(t)
	dir := t.TempDir()
	_ = simtest.Golden(arena.Game, simtest.Script[arena.World, arena.Input]{Match: sim.Match{Slots: 2}, Ticks: 60}, filepath.Join(dir, "a.replay")) // records it
	old, current, patched := released.program("replaytool"), today.program("replaytool"), patchedTool(t, dir)
	rt.Contains(t, must(t, dir, current, "info", "a.replay"), "\n  build ")
	rt.Contains(t, must(t, dir, old, "verify", "a.replay"), "ok: 60 ticks")
	rt.Contains(t, must(t, dir, today.program("lockstep"), "bisect", "a.replay", "--a", old, "--b", current), "agree on ticks 0 to 60")

	for report, c := range map[string][2]string{"old.desync": {old, "of a release without bisect"}, "new.desync": {current, `part in "expire"`}} {
		out, err := output(dir, today.program("lockstep"), "bisect", "a.replay", "--a", c[0], "--b", patched, "--report", report)
		if err == nil || !strings.Contains(err.Error(), "exit status 1") {
			t.Errorf("builds that part give %v", err)
		}
		rt.Contains(t, out, c[1])
		for _, text := range []string{out, must(t, dir, old, "explain", report)} {
			rt.Contains(t, text, "tick 40 ", "Round.Number: 1 != 2")
		}
	}
}
