package replayfile

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

func sampleSave() *match.Save {
	h := sampleHeader(0)
	h.Setup.DataHash, h.Setup.Profiles = 77, []match.Profile{{Claimed: "Ada"}}
	return &match.Save{
		Game: h.Game, Setup: h.Setup, Tick: 1 << 33, Checksum: 1<<64 - 1, Snapshot: sampleSnapshot(5),
		Seats: []match.SavedSeat{{Held: true, Profile: match.Profile{ID: "a", Vouched: "\xff", Claimed: "Ada"}, Tag: [16]byte{15: 1}}, {}, {Held: true}},
	}
}

func saveFile(t testing.TB, s *match.Save) []byte {
	var file bytes.Buffer
	check(t, WriteSave(&file, s))
	return file.Bytes()
}

func readSave(file []byte) error {
	_, err := ReadSave(bytes.NewReader(file), 0)
	return err
}

func TestSavesComeBackWhole(t *testing.T) {
	noise := make([]byte, 1<<20)
	rand.NewChaCha8([32]byte{}).Read(noise)
	for _, snapshot := range [][]byte{{1}, noise[:100], noise, make([]byte, 1<<20)} {
		want := sampleSave()
		want.Snapshot = snapshot
		got, err := ReadSave(bytes.NewReader(saveFile(t, want)), len(snapshot))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("a world of %d bytes came back changed: %v", len(snapshot), err)
		}
	}
	s := sampleSave()
	s.Seats = s.Seats[:1]
	if got, err := ReadSave(bytes.NewReader(saveFile(t, s)), 0); err != nil || len(got.Seats) != s.Setup.Slots {
		t.Errorf("one seat of three became %+v: %v", got, err)
	}
}

func TestSaveHeaderIsReadWithoutTheWorld(t *testing.T) {
	want := sampleSave()
	src := bytes.NewReader(saveFile(t, want))
	world, _ := appendChunk(nil, kindKeyframe, want.Tick, want.Snapshot, 0)
	want.Snapshot = nil
	if got, err := ReadSaveHeader(src); err != nil || !reflect.DeepEqual(got, want) || src.Len() != len(world) {
		t.Errorf("got %+v with %d bytes left: %v", got, src.Len(), err)
	}
}

func TestEveryCutAndFlipOfASaveIsAnError(t *testing.T) {
	file := saveFile(t, sampleSave())
	for n := 1; n < len(file); n++ {
		wantError(t, readSave(file[:n]), "cut short")
		if zeroed := append(slices.Clone(file[:n]), make([]byte, len(file)-n)...); !bytes.Equal(zeroed, file) && readSave(zeroed) == nil {
			t.Errorf("zeros from byte %d on were accepted", n)
		}
	}
	for bit := range 8 * len(file) {
		flipped := slices.Clone(file)
		flipped[bit/8] ^= 1 << (bit % 8)
		if readSave(flipped) == nil {
			t.Errorf("a flip of bit %d was accepted", bit)
		}
	}
	wantError(t, readSave(append(file, 0)), "bytes follow")
}

func TestWhatIsNotASaveIsNamed(t *testing.T) {
	save := saveFile(t, sampleSave())
	replay, _ := sampleReplay(t, 0, 5)
	report, _ := encodeReport(sampleReport())
	for want, file := range map[string][]byte{
		"is a replay, not a save":        replay,
		"is a desync report, not a save": report,
		"is a bare snapshot":             []byte("LSWS\x01 and then a world"),
		"is not a lockstep save":         []byte("\x89PNG"),
		"is empty":                       nil,
		"has format version 2, and this program reads up to version 1": append(saveFormat.preamble(SaveVersion+1), save[preambleSize:]...),
	} {
		wantError(t, readSave(file), want)
	}
	if err := readWhole(save); !errors.Is(err, ErrIsSave) {
		t.Errorf("a save as a replay: %v", err)
	}
	_, err := ReadReport(bytes.NewReader(save))
	wantError(t, err, "is a save, not a desync report")
}

func TestUnreadableSavesAreNotWritten(t *testing.T) {
	for want, spoil := range map[string]func(*match.Save){
		"seats: 4 items":       func(s *match.Save) { s.Seats = append(s.Seats, match.SavedSeat{}) },
		"tick is -1":           func(s *match.Save) { s.Tick = -1 },
		"size of the snapshot": func(s *match.Save) { s.Snapshot = nil },
		"id of a profile":      func(s *match.Save) { s.Seats[1].Profile.ID = string(make([]byte, 129)) },
	} {
		s, file := sampleSave(), new(bytes.Buffer)
		spoil(s)
		wantError(t, WriteSave(file, s), want)
		if file.Len() > 0 {
			t.Errorf("%s: %d bytes were written", want, file.Len())
		}
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestASaveCostsNoMoreThanItsLimit(t *testing.T) {
	s := sampleSave()
	s.Snapshot = make([]byte, 8<<20)
	large := saveFile(t, s)
	world, _ := appendChunk(nil, kindKeyframe, s.Tick, s.Snapshot, 0)
	start := large[:len(large)-len(world)]
	s.Snapshot = s.Snapshot[:1<<20]
	var header pack.Writer
	packSaveHeader(&header, s)
	modest, _ := appendChunk(saveFormat.preamble(SaveVersion), kindHeader, s.Tick, header.Data(), 0)
	var endless [headSize]byte
	head{kind: kindKeyframe, size: 200 << 20, mark: s.Tick}.put(endless[:])

	for want, src := range map[string]io.Reader{
		"has 8388608 bytes, and the limit is 1048576": bytes.NewReader(start),
		"expands to 8388608 bytes":                    bytes.NewReader(slices.Concat(modest, world)),
		"is not its world":                            io.MultiReader(bytes.NewReader(slices.Concat(modest, endless[:])), zeros{}),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ReadSave(src, 1<<20)
		runtime.ReadMemStats(&after)
		wantError(t, err, want)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
			t.Errorf("%s: after allocating %d bytes", want, used)
		}
	}
}

// FuzzSave tries its bytes as a file, and as the header of a sound one.
func FuzzSave(f *testing.F) {
	s := sampleSave()
	var header pack.Writer
	packSaveHeader(&header, s)
	for _, seed := range [][]byte{header.Data(), saveFile(f, s), hugeArray} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		wrapped, _ := appendChunk(saveFormat.preamble(SaveVersion), kindHeader, s.Tick, data, 0)
		wrapped, _ = appendChunk(wrapped, kindKeyframe, s.Tick, s.Snapshot, 0)
		for _, file := range [][]byte{data, wrapped} {
			first, err := ReadSave(bytes.NewReader(file), 1<<20)
			if err != nil {
				continue
			}
			if again, err := ReadSave(bytes.NewReader(saveFile(t, first)), 0); err != nil || !reflect.DeepEqual(again, first) {
				t.Fatalf("%+v became %+v: %v", first, again, err)
			}
		}
	})
}
