package replayfile

import (
	"bytes"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
)

func sampleHeader(firstTick int64) Header {
	return Header{
		Game:  match.Game{Name: "sample", Version: "1", TickRate: 60, ChecksumVersion: 1, InputSize: 2, Schema: []byte("schema")},
		Setup: match.Setup{Seed: 9, Slots: 3, Settings: []byte("map")}, Label: "room", FirstTick: firstTick,
	}
}

// sampleRecord is a tick that depends only on its number. Any run of 40 uses
// every field.
func sampleRecord(n int64) Record {
	rng := rand.New(rand.NewPCG(uint64(n), 1))
	rec := Record{Checksum: rng.Uint64(), Agreed: true, Tick: match.Tick{
		Number: n, Present: uint64(n / 16 % 8), Inputs: []byte{byte(n / 4), 1, 0, 0, byte(n / 9), 3},
	}}
	switch t := &rec.Tick; n % 40 {
	case 3:
		t.Joined, t.Left = 1, 2
	case 7:
		t.Dropped, t.Rejoined = 4, 1
	case 11:
		t.Replaced = 2
	case 12:
		t.Paused = true
	case 13:
		t.Resumed = true
	case 20:
		t.Commands = []match.Command{{Slot: 2, Data: []byte("build")}, {Slot: 0}}
	case 30, 31:
		rec.Checksum, rec.Agreed = 0, false
	}
	return rec
}

func sampleSnapshot(tick int64) []byte { return le.AppendUint64([]byte("world"), uint64(tick)) }

// sampleReplay has chunks of 10 ticks, and a keyframe of every 25th tick that
// comes 12 ticks late. ends maps the offset after each chunk of ticks to its last tick.
func sampleReplay(t testing.TB, first, last int64) (file []byte, ends map[int]int64) {
	var buf bytes.Buffer
	w, err := NewWriter(&buf, sampleHeader(first))
	check(t, err)
	ends = map[int]int64{buf.Len(): first}
	if first > 0 {
		check(t, w.Keyframe(first, sampleSnapshot(first)))
	}
	for n := first + 1; n <= last; n++ {
		rec := sampleRecord(n)
		check(t, w.Tick(&rec.Tick, rec.Checksum, rec.Agreed))
		keyframe := n-12 > first && (n-12)%25 == 0
		if n%10 == 0 || n == last || keyframe {
			check(t, w.Flush())
			ends[buf.Len()] = n
		}
		if keyframe {
			check(t, w.Keyframe(n-12, sampleSnapshot(n-12)))
		}
	}
	check(t, w.Close())
	return buf.Bytes(), ends
}

func sampleReport() *match.Report {
	h := sampleHeader(0)
	return &match.Report{
		Game: h.Game, Setup: h.Setup, Tick: 20, AgreedTick: 18, Agreed: sampleSnapshot(18), Verdict: match.ByMajority,
		Ticks: []match.Tick{sampleRecord(19).Tick, sampleRecord(20).Tick},
		Sides: []match.Side{
			{Checksum: 1, Peers: []match.Peer{{Slot: 0}, {Slot: 2}}, World: sampleSnapshot(20)},
			{Checksum: 2, Peers: []match.Peer{{Slot: 1, Platform: match.Platform{OS: "js", Arch: "wasm"}}}},
		},
	}
}

// readSamples reads r to its end, checks that it gives the sample's ticks after
// tick from, and returns the last one.
func readSamples(t *testing.T, r *Reader, from int64) (int64, error) {
	t.Helper()
	for n := from; ; n++ {
		rec, err := r.Next()
		if err == io.EOF {
			return n, nil
		}
		if err != nil {
			return n, err
		}
		got := *rec
		if len(got.Tick.Commands) == 0 {
			got.Tick.Commands = nil
		}
		if want := sampleRecord(n + 1); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
}

// readWhole returns the first error in streaming a file.
func readWhole(file []byte) error {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return err
	}
	r.OnKeyframe = func(int64, []byte) error { return nil }
	for err == nil {
		_, err = r.Next()
	}
	if err == io.EOF {
		return nil
	}
	return err
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}
