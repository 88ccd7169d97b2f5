package formats

import (
	"bytes"
	"embed"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

// The files are embedded so that the tests need no file system, as under wasm.
//
//go:embed testdata
var files embed.FS

const (
	snapshotChecksum uint64 = 0xf2f7ed22007ee1c7
	lastChecksum     uint64 = 0x590b428ff13455a1
)

func eachVersion(t *testing.T, extension string, test func(t *testing.T, s stored, file []byte)) {
	for version := 1; version <= replayfile.Version; version++ {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) {
			file, err := files.ReadFile(pathOf(version, extension))
			rt.Check(t, err)
			test(t, storedIn(version), file)
		})
	}
}

func TestGoldenSnapshot(t *testing.T) {
	eachVersion(t, "snapshot", func(t *testing.T, _ stored, file []byte) {
		w := new(World)
		rt.Check(t, sim.Decode(w, file))
		if diffs := sim.Diff(w, worldAt(snapshotTick)); len(diffs) > 0 || sim.Checksum(w) != snapshotChecksum {
			t.Errorf("checksum %016x; differences from a fresh run: %v", sim.Checksum(w), diffs)
		}
		for n := int64(snapshotTick + 1); n <= lastTick; n++ {
			game.Step(w, script(n))
		}
		if got := sim.Checksum(w); got != lastChecksum {
			t.Errorf("played on to checksum %016x", got)
		}
	})
}

func TestGoldenSnapshotFillsEveryContainer(t *testing.T) {
	w := worldAt(snapshotTick)
	var check func(path string, v reflect.Value)
	check = func(path string, v reflect.Value) {
		switch container, ok := v.Addr().Interface().(interface{ Len() int }); {
		case ok && container.Len() == 0:
			t.Errorf("%s is empty", path)
		case !ok && v.Kind() == reflect.Struct:
			for field, value := range v.Fields() {
				if field.IsExported() {
					check(path+"."+field.Name, value)
				}
			}
		}
	}
	check("World", reflect.ValueOf(w).Elem())
}

func TestGoldenReplay(t *testing.T) {
	eachVersion(t, "replay", func(t *testing.T, s stored, file []byte) {
		result, err := replays.Verify(t.Context(), bytes.NewReader(file), s.game)
		if want := (replays.Result{LastTick: lastTick, Compared: lastTick - 1, Checksum: lastChecksum}); err != nil || result != want {
			t.Errorf("got %+v, %v", result, err)
		}
		f, err := replays.NewFile(bytes.NewReader(file), int64(len(file)))
		rt.Check(t, err)
		want := replays.Info{
			Game: "formats", Version: "1", TickRate: 4, Match: s.setup, Label: "stored", Recorded: time.Unix(1_700_000_000, 0),
			LastTick: lastTick, Keyframes: []int64{120, 240},
		}
		if !reflect.DeepEqual(f.Info(), want) {
			t.Errorf("got %+v", f.Info())
		}
		player, err := replays.NewPlayer(f, s.game)
		rt.Check(t, err)
		for tick, want := range map[int64]uint64{lastTick: lastChecksum, snapshotTick: snapshotChecksum} {
			rt.Check(t, player.SeekTick(t.Context(), tick))
			if _, w := player.Worlds(); sim.Checksum(w) != want {
				t.Errorf("seeking tick %d gave checksum %016x", tick, sim.Checksum(w))
			}
		}

		// The stored schema alone must do to read a keyframe.
		raw := rt.Open(t, file)
		stored, err := playback.Stored(raw, raw.Keyframes[0])
		rt.Check(t, err)
		var text bytes.Buffer
		rt.Check(t, stored.WriteText(&text))
		rt.Contains(t, text.String(), "Flat.Globals[entity ", "Deep.Globals[entity ", "Notes[1][4]: 111", "U16:1 U32:8 Changes:[[119 1 0 0 0] [117 1 0 1 1] [119 1 0 0 0]]")
	})
}

func TestGoldenReport(t *testing.T) {
	eachVersion(t, "desync", func(t *testing.T, s stored, file []byte) {
		report, err := replayfile.ReadReport(bytes.NewReader(file))
		rt.Check(t, err)
		e, err := explain.Explain(t.Context(), report, s.runner(t), 1)
		rt.Check(t, err)
		rt.Contains(t, e.Text(), "tick 150", "The referee decided", "the referee, slot 0", "windows/386 go1.26.0 v1.0.0", "slots 1, 2", "js/wasm",
			"Deep.Locals[entity 60:0].Translation.X: 0.087890625 != 0.0878906252", `written by "move"`, "agrees with side A, against slots 1, 2.")
		if len(e.Notes) > 0 {
			t.Errorf("notes: %q", e.Notes)
		}
	})
}
