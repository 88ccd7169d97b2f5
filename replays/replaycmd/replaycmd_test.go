package replaycmd_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/replays/replaycmd"
)

const gameVariable = "REPLAYCMD_TEST_GAME"

// The test binary becomes a game's tool when gameVariable names a game.
func TestMain(m *testing.M) {
	game := rt.Game
	switch os.Getenv(gameVariable) {
	case "":
		os.Exit(m.Run())
	case "changed":
		game = rt.Sabotaged(7, rt.Nudge)
	case "invalid":
		game.TickRate = 0
	}
	replaycmd.Main(game)
}

func TestExitStatus(t *testing.T) {
	replay := filepath.Join(t.TempDir(), "a.replay")
	rt.Check(t, os.WriteFile(replay, rt.Recording{Last: 10}.Of(t, rt.Game), 0o666))
	for status, c := range []struct{ game, want string }{{"same", "ok: 10 ticks"}, {"changed", "tick 7 differs"}, {"invalid", "TickRate"}} {
		cmd := exec.Command(os.Args[0], "verify", replay)
		cmd.Env = append(os.Environ(), gameVariable+"="+c.game)
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status {
			t.Errorf("%s game: %v, want status %d", c.game, err, status)
		}
		rt.Contains(t, string(out), c.want)
	}
}
