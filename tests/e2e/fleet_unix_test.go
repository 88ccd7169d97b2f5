//go:build unix

package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

var fleetRooms = flag.Int("rooms", 2, "rooms of four players on a server that is lost")

type tally struct{ Sum, Drops, Commands int64 }

// counting costs next to nothing, so that many clients fit beside the servers.
var counting = sim.Game[tally, uint8]{
	Name: "counting", Version: "1", TickRate: 60,
	Step: func(w *tally, t *sim.Tick[uint8]) {
		w.Commands += int64(len(t.Commands))
		for _, p := range t.Players {
			w.Sum = w.Sum*31 + int64(p.Input)
			if p.Change == sim.Dropped || p.Change == sim.Left {
				w.Drops++
			}
		}
	},
}

// A veteran is a client that has played through the loss of its server.
type veteran struct {
	result client.Result
	world  tally
	// The longest that its picture stood still, and that it had no new confirmed tick.
	stood, waited time.Duration
}

func serveThrough(c *client.Client[tally, uint8], progress *atomic.Int64) (v veteran, err error) {
	defer c.Close()
	var shown, confirmed int64
	var shownAt, confirmedAt time.Time
	frames := time.NewTicker(time.Second / 60)
	defer frames.Stop()
	for frame := (client.Frame[tally]{}); !frame.Over; <-frames.C {
		if frame, err = c.Update(uint8(frame.Tick / 7)); err != nil {
			return v, err
		}
		now, stats := time.Now(), c.Stats()
		if frame.Tick != shown && shown > 60 {
			v.stood = max(v.stood, now.Sub(shownAt))
		}
		if stats.Confirmed != confirmed && confirmed > 60 {
			v.waited = max(v.waited, now.Sub(confirmedAt))
		}
		for range min(frame.Tick, 500)/10 - min(shown, 500)/10 {
			if err := c.Send([]byte("go")); err != nil {
				return v, err
			}
		}
		if frame.Tick != shown {
			shown, shownAt, v.world = frame.Tick, now, *frame.Current
		}
		if stats.Confirmed != confirmed {
			confirmed, confirmedAt = stats.Confirmed, now
			progress.Store(confirmed)
		}
		if frame.Over {
			v.world = *frame.Current
		}
	}
	err = c.Close()
	v.result = c.Result()
	return v, err
}

// For the figures: go test ./tests/e2e -run MatchesOutlive -rooms 50 -v -parallel 1
func TestMatchesOutliveTheirServersProcess(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			parallel(t)
			dir := t.TempDir()
			key := filepath.Join(dir, "fleet.key")
			if err := os.WriteFile(key, []byte(strings.Repeat("0f", 32)+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			next := serve(t, "--fleet-key", key, "--record", filepath.Join(dir, "next"))
			first := command(t, "server", "--listen", "127.0.0.1:0", "--fleet-key", key, "--record", filepath.Join(dir, "first"), "--successor", next).start()
			first.await("\n")
			url, _, _ := strings.Cut(first.stdout.String(), "\n")

			veterans, progress := make([]veteran, 4**fleetRooms), make([]atomic.Int64, 4**fleetRooms)
			var wg sync.WaitGroup
			for i := range veterans {
				wg.Go(func() {
					c, err := client.Dial(t.Context(), url, counting, client.Config{Room: fmt.Sprint(i / 4), Players: 4, Ticks: 600, Record: filepath.Join(dir, fmt.Sprint(i))})
					if err == nil {
						veterans[i], err = serveThrough(c, &progress[i])
					}
					if progress[i].Store(600); err != nil {
						t.Errorf("client %d: %v", i, err)
					}
				})
			}
			for i := range progress {
				eventually(t, "all have played a while", func() bool { return progress[i].Load() > 320 })
			}
			first.Process.Signal(signal)
			if wg.Wait(); signal == syscall.SIGTERM {
				first.finish(0)
			}

			var stood, waited time.Duration
			for i, v := range veterans {
				stood, waited = max(stood, v.stood), max(waited, v.waited)
				if r := v.result; r.Outcome != client.Completed || r.Checksum != veterans[i&^3].result.Checksum || v.world.Drops != 0 || v.world.Commands != 4*50 {
					t.Fatalf("client %d ends with %+v and %+v", i, r, v.world)
				}
				if got := verifyCounting(t, v.result.Replay); got.Compared != 600 {
					t.Errorf("client %d has a replay of %+v", i, got)
				}
			}
			t.Logf("%d rooms: a picture stood still for at most %v, and a match for %v", *fleetRooms, stood, waited)
			results := filepath.Join(dir, "*", "*.result.json")
			eventually(t, "the results are saved", func() bool { paths, _ := filepath.Glob(results); return len(paths) == *fleetRooms })
			paths, _ := filepath.Glob(filepath.Join(dir, "[fn]*", "*.replay"))
			for _, path := range paths {
				verifyCounting(t, path)
			}
			if saved, _ := filepath.Glob(results); len(paths) != 2**fleetRooms || slices.ContainsFunc(saved, func(p string) bool { return filepath.Base(filepath.Dir(p)) != "next" }) {
				t.Errorf("the servers have the replays %q and the results %q", paths, saved)
			}
		})
	}
}

func verifyCounting(t *testing.T, path string) replays.Result {
	t.Helper()
	data, _ := os.ReadFile(path)
	r, err := replays.Verify(t.Context(), bytes.NewReader(data), counting)
	if err != nil || r.Compared == 0 {
		t.Errorf("%s: %+v, %v", path, r, err)
	}
	return r
}

func TestDemoShowsAFailover(t *testing.T) {
	parallel(t)
	out := run(t, 0, "client", "demo", "--players", "2", "--ticks", "240", "--loss", "0%", "--kill-server", "90")
	wantAll(t, out, "will crash on tick 90", "The match ended on its second server.", "No desync in 240 ticks.")
}
