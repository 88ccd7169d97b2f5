package replayfile

import (
	"bytes"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

var sampleProfiles = []match.Profile{{ID: "a", Vouched: "\xff", Claimed: strings.Repeat("c", match.MaxProfileSize-1)}, {}, {Claimed: "z"}}

func versionOf(file []byte) uint32 { return le.Uint32(file[len(replayFormat.magic):]) }

// joinRecord is sampleRecord with profiles on the ticks that have a join.
func joinRecord(n int64) Record {
	rec := sampleRecord(n)
	if rec.Tick.Joined != 0 {
		rec.Tick.Profiles = sampleProfiles
	}
	return rec
}

func extrasHeader() Header {
	h := sampleHeader(0)
	h.Setup.Profiles, h.Setup.DataHash, h.Extras = sampleProfiles, 1<<63+5, true
	return h
}

func extrasReport() *match.Report {
	report := sampleReport()
	report.Setup, report.Ticks[1].Profiles = extrasHeader().Setup, sampleProfiles
	return report
}

// joinReplay has 100 ticks of joinRecord, in chunks of 10.
func joinReplay(t testing.TB, h Header) []byte {
	var file bytes.Buffer
	w, err := NewWriter(&file, h)
	check(t, err)
	for n := int64(1); n <= 100; n++ {
		rec := joinRecord(n)
		check(t, w.Tick(&rec.Tick, rec.Checksum, rec.Agreed))
		if n%10 == 0 {
			check(t, w.Flush())
		}
	}
	check(t, w.Close())
	return file.Bytes()
}

// readJoins checks that a file holds the profiles of 100 ticks of joinRecord.
func readJoins(t *testing.T, file []byte) Header {
	t.Helper()
	r, err := NewReader(bytes.NewReader(file))
	check(t, err)
	for n := int64(1); n <= 100; n++ {
		rec, err := r.Next()
		check(t, err)
		if !reflect.DeepEqual(rec.Tick.Profiles, joinRecord(n).Tick.Profiles) {
			t.Fatalf("tick %d has the profiles %.20q", n, rec.Tick.Profiles)
		}
	}
	if _, err := r.Next(); err != io.EOF || r.Cut() {
		t.Errorf("the file ends with %v, cut: %v", err, r.Cut())
	}
	return r.Header
}

func TestProfilesAndTheDataHashMakeFormat2(t *testing.T) {
	h := extrasHeader()
	h.Extras = false
	file := joinReplay(t, h)
	if got := readJoins(t, file); versionOf(file) != 2 || !reflect.DeepEqual(got, extrasHeader()) {
		t.Errorf("version %d, with the header %.20v", versionOf(file), got)
	}

	for name, edit := range map[string]func(*match.Report){
		"starters": func(r *match.Report) { r.Setup.Profiles = sampleProfiles },
		"data":     func(r *match.Report) { r.Setup.DataHash = 1 },
		"joiners":  func(r *match.Report) { r.Ticks[0].Profiles = sampleProfiles },
	} {
		want := sampleReport()
		edit(want)
		file, err := encodeReport(want)
		check(t, err)
		got, err := ReadReport(bytes.NewReader(file))
		check(t, err)
		if versionOf(file) != 2 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: version %d, with %.20v", name, versionOf(file), got)
		}
	}
}

func TestEmptyProfilesStayInFormat1(t *testing.T) {
	h := sampleHeader(0)
	h.Setup.Profiles = make([]match.Profile, 3)
	if !bytes.Equal(joinReplay(t, h), joinReplay(t, sampleHeader(0))) || versionOf(joinReplay(t, h)) != 1 {
		t.Error("profiles that are all empty changed the file")
	}
}

func TestALateJoinerCanBringTheFirstProfile(t *testing.T) {
	readJoins(t, joinReplay(t, sampleHeader(0))) // a stream keeps the version that it began with

	for want, record := range map[uint32]func(int64) Record{1: sampleRecord, 2: joinRecord} {
		r, err := Create(t.TempDir(), sampleHeader(0), nil)
		check(t, err)
		for n := int64(1); n <= 100; n++ {
			rec := record(n)
			r.Tick(&rec.Tick, rec.Checksum, rec.Agreed)
		}
		check(t, r.Close())
		file, err := os.ReadFile(r.Path())
		check(t, err)
		if versionOf(file) != want {
			t.Errorf("version %d, want %d", versionOf(file), want)
		}
		if want == 2 {
			readJoins(t, file)
		}
	}
}

func TestWritersRefuseProfilesThatReadersWould(t *testing.T) {
	for want, profiles := range map[string][]match.Profile{
		"4 profiles for 3 slots": {3: {ID: "d"}},
		"4097 bytes":             {{Vouched: "v", Claimed: strings.Repeat("c", match.MaxProfileSize)}},
		"129 bytes":              {{ID: strings.Repeat("i", 129)}},
	} {
		h := sampleHeader(0)
		w, err := NewWriter(io.Discard, h)
		check(t, err)
		rec := sampleRecord(1)
		rec.Tick.Profiles, h.Setup.Profiles = profiles, profiles
		wantError(t, w.Tick(&rec.Tick, 0, false), want)
		_, err = NewWriter(io.Discard, h)
		wantError(t, err, want)
		report := sampleReport()
		report.Ticks[0].Profiles = profiles
		wantError(t, WriteReport(io.Discard, report), want)
	}
}

type rawExtra struct {
	name     string
	required bool
	value    []byte
}

// withExtras returns a replay of 10 ticks, with extras in the chunk of one kind.
func withExtras(t *testing.T, kind byte, list ...rawExtra) []byte {
	contents := map[byte]*pack.Writer{kindHeader: {}, kindTicks: {}}
	h := sampleHeader(0)
	h.pack(contents[kindHeader])
	var packer tickPacker
	for n := range int64(10) {
		rec := sampleRecord(n + 1)
		packer.add(&rec.Tick, rec.Checksum, rec.Agreed)
	}
	packer.drain(contents[kindTicks])
	w := contents[kind]
	w.Array(len(list))
	for _, x := range list {
		w.Array(3)
		w.String(x.name)
		w.Bool(x.required)
		w.Bytes(x.value)
	}
	file, err := appendChunk(replayFormat.preamble(Version), kindHeader, 0, contents[kindHeader].Data(), 0)
	check(t, err)
	file, err = appendChunk(file, kindTicks, 10, contents[kindTicks].Data(), 10)
	check(t, err)
	return file
}

func TestExtrasOfALaterRelease(t *testing.T) {
	for _, kind := range []byte{kindHeader, kindTicks} {
		r, err := NewReader(bytes.NewReader(withExtras(t, kind, rawExtra{"note", false, []byte{0xc1}})))
		check(t, err)
		if last, err := readSamples(t, r, 0); last != 10 || err != nil {
			t.Errorf("read to tick %d: %v", last, err)
		}
		err = readWhole(withExtras(t, kind, rawExtra{"save\n", true, nil}))
		if want := `the file uses "save\n", which this program does not know; use a newer release`; err == nil || err.Error() != want {
			t.Errorf("got %v", err)
		}
	}
}

func TestDamagedExtras(t *testing.T) {
	joiners := func(ticks ...byte) rawExtra {
		value := []byte{0x90 + byte(len(ticks))}
		for _, tick := range ticks {
			value = append(value, 0x92, tick, 0x90)
		}
		return rawExtra{extraJoiners, true, value}
	}
	data := rawExtra{extraData, true, []byte{1}}
	check(t, readWhole(withExtras(t, kindTicks, joiners(1, 10))))
	wantError(t, readWhole(withExtras(t, kindTicks, joiners(11))), "tick is 11")
	wantError(t, readWhole(withExtras(t, kindTicks, joiners(0))), "tick is 0")
	wantError(t, readWhole(withExtras(t, kindTicks, joiners(10, 10))), "tick is 10")
	wantError(t, readWhole(withExtras(t, kindHeader, data, data)), "comes twice")
	wantError(t, readWhole(withExtras(t, kindHeader, rawExtra{extraData, true, []byte{1, 2}})), "bytes follow")
	wantError(t, readWhole(withExtras(t, kindHeader, rawExtra{extraProfiles, true, hugeArray})), "over the limit")
}
