package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/replays"
)

// onlyReplay waits until the server has finished the one replay in dir.
func onlyReplay(t *testing.T, dir string, ticks int64) (path string) {
	t.Helper()
	eventually(t, "the replay is whole", func() bool {
		files, _ := filepath.Glob(filepath.Join(dir, "*.replay"))
		if len(files) != 1 {
			t.Fatalf("the replays are %v", files)
		}
		path = files[0]
		f, err := replays.Open(path)
		if err != nil {
			return false
		}
		defer f.Close()
		return !f.Info().Cut && f.Info().LastTick == ticks
	})
	return path
}

func TestA32BitAndA64BitProcessAgree(t *testing.T) {
	if runtime.GOARCH != "amd64" || runtime.GOOS == "darwin" {
		t.Skip("this machine cannot run 386 programs")
	}
	parallel(t)
	build := t.TempDir()
	client386 := exe(filepath.Join(build, "client386"))
	if err := newModule(build); err != nil {
		t.Fatal(err)
	}
	if err := goTool(build, []string{"GOARCH=386"}, "build", "-o", client386, module+"/cmd/client"); err != nil {
		t.Fatal(err)
	}
	wantAll(t, run(t, 0, client386, "--version"), "/386")

	dir := t.TempDir()
	args := []string{"bot", serve(t, "--record", dir), "--players", "2", "--ticks", "600", "--entities", "200", "--json"}
	a, b := command(t, "client", args...).start(), command(t, client386, append(args, "--record", t.TempDir())...).start()
	s := parse(t, a.finish(0), b.finish(0))
	checksum := s.agreed(t, 2, 600, 0)
	for _, path := range []string{onlyReplay(t, dir, 600), s.Replay} {
		wantAll(t, run(t, 0, "lockstep", "replay", "verify", path), checksum)
	}
}

func TestTheRestPlayOnWhenABotIsKilled(t *testing.T) {
	parallel(t)
	dir := t.TempDir()
	args := []string{"bot", serve(t, "--record", dir), "--players", "3", "--ticks", "720"}
	victim := command(t, "client", args...).start()
	victim.await("Joined in slot 0")
	a, b := command(t, "client", append(args, "--json")...).start(), command(t, "client", append(args, "--json")...).start()
	victim.await("\ntick ")
	if err := victim.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	checksum := parse(t, a.finish(0), b.finish(0)).agreed(t, 2, 720, 0)
	path := onlyReplay(t, dir, 720)
	wantAll(t, run(t, 0, "lockstep", "replay", "verify", path), checksum)
	var ships [arena.MaxShips]arena.Ship
	replay(t, path, func(_ int64, w *arena.World) { ships = w.Ships })
	if ships[0].Present || !ships[0].Seated || !ships[1].Present || !ships[2].Present {
		t.Errorf("want only slot 0 dropped, got %+v", ships[:3])
	}
}

func TestAnInterruptEndsAMatchInOrder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt")
	}
	parallel(t)
	for ticks, status := range map[string]int{"0": 0, "100000": 2} {
		dir := t.TempDir()
		demo := command(t, "client", "demo", "--players", "2", "--ticks", ticks, "--record", dir).start()
		demo.await("tick ")
		demo.Process.Signal(os.Interrupt)
		wantAll(t, demo.finish(status), "No desync in ")
		files, _ := filepath.Glob(filepath.Join(dir, "*.replay"))
		if out := run(t, 0, "lockstep", append([]string{"replay", "verify"}, files...)...); strings.Contains(out, " cut") {
			t.Errorf("the replay was not closed: %s", out)
		}
	}
}
