package archive

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

var (
	game  = match.Game{Name: "game", Version: "1", TickRate: 60, InputSize: 1}
	setup = match.Setup{Slots: 1}
)

func inputs(t *testing.T, path string) (all []byte) {
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	r, err := replayfile.NewReader(f)
	for err == nil {
		var record *replayfile.Record
		if record, err = r.Next(); err == nil {
			all = append(all, record.Tick.Inputs...)
		}
	}
	if err != io.EOF || r.Cut() {
		t.Fatalf("%s is not whole: %v", path, err)
	}
	return all
}

func TestTicksThatComeBeforeTheirFileAreKept(t *testing.T) {
	dir := t.TempDir()
	a := New(dir, "room", slog.New(slog.DiscardHandler))
	tick := match.Tick{Present: 1, Inputs: []byte{0}} // reused, as a room does
	for _, first := range []int64{0, 10} {
		a.Begin(game, setup, first, make([]byte, first))
		for n := first + 1; n <= first+3; n++ {
			tick.Number, tick.Inputs[0] = n, byte(n)
			a.Tick(&tick, 1, true)
		}
	}
	if err := a.Close(); err != nil {
		t.Fatal(err)
	}
	a.Begin(game, setup, 0, nil)
	a.Close()

	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	older := slices.DeleteFunc(paths, func(path string) bool { return path == a.Replay() })
	if len(older) != 1 {
		t.Fatalf("beside the newest replay there are %q", older)
	}
	if first, second := inputs(t, older[0]), inputs(t, a.Replay()); !slices.Equal(first, []byte{1, 2, 3}) || !slices.Equal(second, []byte{11, 12, 13}) {
		t.Errorf("got %v and %v", first, second)
	}
}

func TestReportsAreBounded(t *testing.T) {
	dir := t.TempDir()
	a := New(dir, "room", slog.New(slog.DiscardHandler))
	for tick := range int64(maxReports + 3) {
		a.Report(&match.Report{Game: game, Setup: setup, Tick: tick + 1, AgreedTick: tick, Sides: []match.Side{{Checksum: 1}, {Checksum: 2}}})
	}
	err := a.Close()
	if files, _ := os.ReadDir(dir); err != nil || len(files) != maxReports || a.ReportOf(1) == "" || a.ReportOf(maxReports+1) != "" {
		t.Errorf("%d files, %v", len(files), err)
	}
}

func TestTheNextMatchHasReportsOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	a := New(dir, "room", slog.New(slog.DiscardHandler))
	report := func(tick int64) {
		a.Report(&match.Report{Game: game, Setup: setup, Tick: tick, AgreedTick: tick - 1, Sides: []match.Side{{Checksum: 1}, {Checksum: 2}}})
	}
	for tick := range int64(maxReports) {
		report(tick + 1)
	}
	a.NextMatch()
	report(2)
	err := a.Close()
	if files, _ := os.ReadDir(dir); err != nil || len(files) != maxReports+1 || a.ReportOf(1) != "" || a.ReportOf(2) == "" {
		t.Errorf("%d files, %v; tick 1 has %q and tick 2 %q", len(files), err, a.ReportOf(1), a.ReportOf(2))
	}
}
