package replayfile

import (
	"bytes"
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
)

func TestSeekingFromEveryKeyframe(t *testing.T) {
	for _, first := range []int64{0, math.MaxUint32 - 45} {
		file, _ := sampleReplay(t, first, first+120)
		for _, size := range []int{len(file), len(file) - 1} { // with the stored index, and a rebuilt one
			f, err := NewFile(bytes.NewReader(file), int64(size))
			check(t, err)
			if !reflect.DeepEqual(f.Header, sampleHeader(first)) || f.LastTick != first+120 || f.Cut != (size < len(file)) || len(f.Keyframes) < 4 {
				t.Fatalf("got %+v", f)
			}
			for _, k := range f.Keyframes {
				if got, _ := f.KeyframeAt(k.Tick + 24); got != k {
					t.Errorf("the keyframe for tick %d is %v", k.Tick+24, got)
				}
				at, err := f.Resume(k)
				check(t, err)
				if want := sampleRecord(k.Tick); !bytes.Equal(at.Snapshot, sampleSnapshot(k.Tick)) || k.Tick > first && at.Checksum != want.Checksum {
					t.Errorf("keyframe %d: %+v", k.Tick, at)
				}
				if last, err := readSamples(t, at.Reader, k.Tick); last != f.LastTick || err != nil {
					t.Errorf("from keyframe %d: read to %d: %v", k.Tick, last, err)
				}
			}
		}
	}
}

func TestFileCutAtAnyBytePlaysEveryWholeChunk(t *testing.T) {
	file, ends := sampleReplay(t, 0, 65)
	want := int64(-1)
	for size := range len(file) + 1 {
		if tick, ok := ends[size]; ok {
			want = tick
		}
		f, err := NewFile(bytes.NewReader(file), int64(size))
		if size == 0 {
			wantError(t, err, "empty")
			continue
		}
		if want < 0 {
			wantError(t, err, "cut short")
			continue
		}
		check(t, err)
		r, cut := f.Reader(), size < len(file)
		if last, err := readSamples(t, r, 0); err != nil || last != want || f.LastTick != want || r.Cut() != cut || f.Cut != cut {
			t.Fatalf("%d of %d bytes: read to tick %d, indexed to %d, want %d; cut %v, %v; %v", size, len(file), last, f.LastTick, want, r.Cut(), f.Cut, err)
		}
	}
}

func TestZerosAfterAPowerFailureAreACut(t *testing.T) {
	file, ends := sampleReplay(t, 0, 30)
	for size, want := range ends {
		zeroed := slices.Concat(file[:size], make([]byte, 5000))
		f, err := NewFile(bytes.NewReader(zeroed), int64(len(zeroed)))
		check(t, err)
		if last, err := readSamples(t, f.Reader(), 0); last != want || err != nil || !f.Cut {
			t.Errorf("read to %d of %d: %v", last, want, err)
		}
		wantError(t, readWhole(append(zeroed, 1)), "damaged")
	}
}

func TestZerosFromAnyByteOnPlayAsACutThereDoes(t *testing.T) {
	file, ends := sampleReplay(t, 0, 45)
	header := slices.Min(slices.Collect(maps.Keys(ends)))
	for from := header; from < len(file); from++ {
		if file[from] == 0 {
			continue // the zeros really begin later
		}
		want, err := NewFile(bytes.NewReader(file), int64(from))
		check(t, err)
		for _, size := range []int{from + 1, len(file), len(file) + 5000} {
			zeroed := slices.Concat(file[:from], make([]byte, size-from))
			f, err := NewFile(bytes.NewReader(zeroed), int64(size))
			check(t, err)
			r := f.Reader()
			last, err := readSamples(t, r, 0)
			if err != nil || last != want.LastTick || f.LastTick != last || !f.Cut || !r.Cut() || !slices.Equal(f.Keyframes, want.Keyframes) {
				t.Fatalf("zeros from %d to %d: read to tick %d of %+v, want %+v: %v", from, size, last, f, want, err)
			}
		}
		wantError(t, readWhole(slices.Concat(file[:from], make([]byte, 5000), []byte{1})), "damaged")
	}
	wantError(t, readWhole(make([]byte, 4096)), "begins with zeros")
}

func TestDamageAtAnyByteIsNamed(t *testing.T) {
	replay, _ := sampleReplay(t, 0, 45)
	report, err := encodeReport(sampleReport())
	check(t, err)
	for _, c := range []struct {
		file []byte
		read func([]byte) error
	}{
		{replay, readWhole},
		{report, func(b []byte) error { _, err := ReadReport(bytes.NewReader(b)); return err }},
	} {
		check(t, c.read(c.file))
		for i := range c.file {
			want := "damaged"
			if i < len(replayFormat.magic) {
				want = "not a lockstep"
			}
			c.file[i] ^= 0x10
			wantError(t, c.read(c.file), want)
			c.file[i] ^= 0x10
		}
		wantError(t, c.read(append(c.file, 0)), "bytes follow")
	}
}

func TestOtherFilesAreNamed(t *testing.T) {
	replay, _ := sampleReplay(t, 0, 5)
	report, err := encodeReport(sampleReport())
	check(t, err)
	wantError(t, readWhole([]byte("#!")), "not a lockstep replay")
	wantError(t, readWhole(report), "is a desync report")
	wantError(t, readWhole(append(replayFormat.preamble(3), replay[preambleSize:]...)), "format version 3, and this program reads up to version 2")
	_, err = ReadReport(bytes.NewReader(replay))
	wantError(t, err, "is a replay")
	_, err = ReadReport(bytes.NewReader(report[:len(report)-1]))
	wantError(t, err, "cut short")
	_, err = Open(t.TempDir())
	wantError(t, err, "not a regular file")
}

func TestMissingOrRepeatedChunkIsDamage(t *testing.T) {
	file, ends := sampleReplay(t, 0, 30)
	at := map[int64]int{}
	for offset, tick := range ends {
		at[tick] = offset
	}
	wantError(t, readWhole(slices.Concat(file[:at[10]], file[at[20]:])), "tick 21 follows tick 10")
	wantError(t, readWhole(slices.Concat(file[:at[20]], file[at[10]:])), "tick 11 follows tick 20")
	wantError(t, readWhole(slices.Concat(file[:at[20]], file[at[30]:])), "the index ends at tick 30")
}

func TestSmallFileCannotDemandMuch(t *testing.T) {
	var start bytes.Buffer
	h := sampleHeader(0)
	_, err := NewWriter(&start, h)
	check(t, err)
	withChunk := func(kind byte, mark int64, payload []byte) []byte {
		return appendRaw(slices.Clone(start.Bytes()), kind, mark, payload)
	}
	var ticks tickPacker
	for range maxChunkTicks {
		ticks.add(&match.Tick{Inputs: make([]byte, h.inputBytes())}, 0, true)
	}
	var idle pack.Writer
	ticks.drain(&idle)
	boast := make([]byte, headSize)
	head{kind: kindKeyframe, size: match.MaxSnapshotSize}.put(boast)

	bomb := withChunk(kindKeyframe, 0, squeeze.Compress(nil, make([]byte, 32<<20)))
	flood := withChunk(kindTicks, maxChunkTicks, pad(squeeze.Compress(nil, idle.Data()), 100))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	wantError(t, readWhole(bomb), "over the limit")
	wantError(t, readWhole(flood), "1024 ticks are stored in")
	check(t, readWhole(append(start.Bytes(), boast...))) // cut
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 2<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestWhatCompressesTooWellIsStillReadable(t *testing.T) {
	var buf bytes.Buffer
	w, err := NewWriter(&buf, sampleHeader(0))
	check(t, err)
	tick := match.Tick{Inputs: make([]byte, 6)}
	for tick.Number = 1; tick.Number <= 3000; tick.Number++ {
		check(t, w.Tick(&tick, 0, true))
	}
	check(t, w.Keyframe(3000, make([]byte, 8<<20)))
	tick.Commands = []match.Command{{Slot: 1, Data: make([]byte, match.MaxCommandBytes)}}
	check(t, w.Tick(&tick, 0, true))
	tick.Number++
	tick.Commands = append(tick.Commands, match.Command{Data: []byte{1}})
	wantError(t, w.Tick(&tick, 0, true), "over the limit")
	check(t, w.Close())
	check(t, readWhole(buf.Bytes()))
}

func TestWriterRefusesWhatCannotBeRead(t *testing.T) {
	var buf bytes.Buffer
	_, err := NewWriter(&buf, Header{})
	wantError(t, err, "game name")
	w, err := NewWriter(&buf, sampleHeader(5))
	check(t, err)
	next, later := sampleRecord(6).Tick, sampleRecord(7).Tick
	wantError(t, w.Tick(&next, 0, true), "needs a keyframe")
	wantError(t, w.Keyframe(6, nil), "cannot follow")
	check(t, w.Keyframe(5, nil))
	wantError(t, w.Keyframe(5, nil), "cannot follow")
	wantError(t, w.Tick(&later, 0, true), "tick 7 cannot follow tick 5")
	wantError(t, w.Tick(&match.Tick{Number: 6}, 0, true), "0 bytes of input")
	check(t, w.Tick(&next, 0, true))
	check(t, w.Close())
	check(t, w.Close())
	wantError(t, w.Tick(&later, 0, true), "closed")
	check(t, readWhole(buf.Bytes()))
}

func TestIndexStaysBoundedAndEven(t *testing.T) {
	var x index
	for i := range int64(3 * maxIndexed) {
		x.add(Keyframe{Tick: i})
	}
	if len(x.keyframes) != 3*maxIndexed/4 {
		t.Fatalf("%d keyframes", len(x.keyframes))
	}
	for i, k := range x.keyframes {
		if k.Tick != int64(4*i) {
			t.Fatalf("entry %d is tick %d", i, k.Tick)
		}
	}
}
