package formats

import (
	"bytes"
	"flag"
	"fmt"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
)

var store = flag.Bool("store", false, "write the files of a new format version; existing files are never replaced")

// What the stored files hold.
const (
	lastTick     = 250
	snapshotTick = 140
	badTick      = 150
	uncheckedAt  = 77 // the one tick without a checksum
)

func pathOf(version int, extension string) string {
	return fmt.Sprintf("testdata/v%d.%s", version, extension)
}

func TestCurrentVersionIsStored(t *testing.T) {
	s := storedIn(replayfile.Version)
	for path, content := range map[string]func(*testing.T) []byte{
		pathOf(replayfile.Version, "replay"):   s.makeReplay,
		pathOf(replayfile.Version, "desync"):   s.makeReport,
		pathOf(replayfile.Version, "snapshot"): func(*testing.T) []byte { return sim.Encode(worldAt(snapshotTick)) },
		pathOf(replayfile.SaveVersion, "save"): makeSave,
		containersSave:                         makeContainersSave,
	} {
		if _, err := files.ReadFile(path); err == nil {
			continue
		} else if !*store {
			t.Fatalf("%v; run this test with -store", err)
		}
		f, err := replayfile.CreateNew(path)
		rt.Check(t, err)
		_, err = f.Write(content(t))
		rt.Check(t, err)
		rt.Check(t, f.Close())
	}
}

// Earlier releases must go on opening the files of a match that uses nothing new.
func TestGoldenPlainMatchIsWrittenInFormat1(t *testing.T) {
	for path, got := range map[string][]byte{"testdata/v1.replay": storedIn(1).makeReplay(t), "testdata/v1.desync": storedIn(1).makeReport(t)} {
		want, err := files.ReadFile(path)
		rt.Check(t, err)
		if !bytes.Equal(got, want) {
			t.Errorf("%s is no longer what this match is written as", path)
		}
	}
}

func (s stored) runner(t *testing.T) *match.Runner {
	r, err := bind.Game(s.game)
	rt.Check(t, err)
	return r
}

func (s stored) untyped(t *testing.T, n int64) (tick match.Tick) {
	codec, err := bind.NewCodec[Input]()
	rt.Check(t, err)
	typed := script(n)
	typed.Profiles = s.joiners[n]
	codec.Untyped(&tick, typed)
	return tick
}

// makeReplay stores one keyframe at once, and one after later ticks.
func (s stored) makeReplay(t *testing.T) []byte {
	var file bytes.Buffer
	w, err := replayfile.NewWriter(&file, replayfile.Header{Game: s.runner(t).Game, Setup: bind.Setup(s.setup), Label: "stored", Recorded: 1_700_000_000})
	rt.Check(t, err)
	world := worldAt(0)
	for n := int64(1); n <= lastTick; n++ {
		game.Step(world, script(n))
		rt.Check(t, w.Tick(new(s.untyped(t, n)), sim.Checksum(world), n != uncheckedAt))
		if keyframe, due := map[int64]int64{120: 120, 248: 240}[n]; due {
			rt.Check(t, w.Keyframe(keyframe, sim.Encode(worldAt(keyframe))))
		}
		if n%35 == 0 {
			rt.Check(t, w.Flush())
		}
	}
	rt.Check(t, w.Close())
	return file.Bytes()
}

func (s stored) makeReport(t *testing.T) []byte {
	good, bad := worldAt(badTick), worldAt(badTick)
	e := bad.Queue.At(0)
	local, _ := bad.Deep.Locals.Get(e)
	local.Translation.X++
	bad.Deep.Locals.Put(e, local)
	bad.Deep.Propagate()
	on := func(slot int, os, arch string) match.Peer {
		return match.Peer{Slot: slot, Platform: match.Platform{OS: os, Arch: arch, GoVersion: "go1.26.0", Build: "v1.0.0"}}
	}
	return rt.ReportFile(t, &match.Report{
		Game: s.runner(t).Game, Setup: bind.Setup(s.setup), Tick: badTick, Verdict: match.ByReferee,
		AgreedTick: badTick - 2, Agreed: sim.Encode(worldAt(badTick - 2)),
		Ticks: []match.Tick{s.untyped(t, badTick-1), s.untyped(t, badTick)},
		Sides: []match.Side{
			{Checksum: sim.Checksum(good), World: sim.Encode(good), Peers: []match.Peer{on(match.Referee, "linux", "amd64"), on(0, "windows", "386")}},
			{Checksum: sim.Checksum(bad), World: sim.Encode(bad), Peers: []match.Peer{on(1, "js", "wasm"), on(2, "darwin", "arm64")}},
		},
	})
}
