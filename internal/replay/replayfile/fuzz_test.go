package replayfile

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// exercise reads a replay in every way. If it streams without error, seeking
// must agree with the stream.
func exercise(t *testing.T, file []byte) {
	streamed := readWhole(file)
	f, err := NewFile(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		if streamed == nil {
			t.Fatalf("the file streams, but does not open: %v", err)
		}
		return
	}
	readers := map[*Reader]int64{f.Reader(): f.Header.FirstTick}
	for _, k := range f.Keyframes[:min(len(f.Keyframes), 8)] {
		if at, err := f.Resume(k); err == nil {
			readers[at.Reader] = k.Tick
		}
	}
	for r, tick := range readers {
		for rec, err := r.Next(); err == nil; rec, err = r.Next() {
			tick++
			if rec.Tick.Number != tick || len(rec.Tick.Inputs) != f.Header.inputBytes() || rec.Tick.CheckEvents(f.Header.Setup.Slots) != nil {
				t.Fatalf("in place of tick %d: %+v", tick, rec)
			}
		}
		if streamed == nil && tick > f.LastTick {
			t.Fatalf("read to tick %d, and the index ends at %d", tick, f.LastTick)
		}
	}
}

func FuzzReplay(f *testing.F) {
	for _, first := range []int64{0, 1 << 32} {
		file, _ := sampleReplay(f, first, first+45)
		f.Add(file)
		f.Add(file[:len(file)*2/3])
	}
	f.Add(joinReplay(f, extrasHeader()))
	f.Fuzz(exercise)
}

// Lengths that are negative or enormous where int has 32 bits.
var hugeArray, hugeBytes = []byte{0xdd, 0xff, 0xff, 0xff, 0xff}, []byte{0x94, 1, 0xc6, 0x80, 0, 0, 0}

// FuzzReplayContent wraps its bytes in sound chunks, since the fuzzer could not
// get past their checks by itself.
func FuzzReplayContent(f *testing.F) {
	var header, ticks, keyframe, index pack.Writer
	h := sampleHeader(0)
	h.pack(&header)
	var packer tickPacker
	for n := range int64(40) {
		rec := sampleRecord(n + 1)
		packer.add(&rec.Tick, rec.Checksum, rec.Agreed)
	}
	packer.drain(&ticks)
	start, _ := appendChunk(replayFormat.preamble(Version), kindHeader, 0, header.Data(), 0)
	keyframe.Array(2)
	keyframe.Int(len(start))
	keyframe.Bytes(sampleSnapshot(20))
	index.Array(0)
	f.Add(header.Data(), ticks.Data(), keyframe.Data(), index.Data(), uint8(40), uint8(20))
	f.Add(header.Data(), hugeBytes, hugeBytes, hugeArray, uint8(1), uint8(0))
	f.Add(hugeArray, ticks.Data(), keyframe.Data(), index.Data(), uint8(40), uint8(41))
	var extraHeader, extraTicks pack.Writer
	new(extrasHeader()).pack(&extraHeader)
	for n := range int64(40) {
		rec := joinRecord(n + 1)
		packer.add(&rec.Tick, rec.Checksum, rec.Agreed)
	}
	packer.drain(&extraTicks)
	f.Add(extraHeader.Data(), extraTicks.Data(), keyframe.Data(), index.Data(), uint8(40), uint8(20))

	f.Fuzz(func(t *testing.T, header, ticks, keyframe, index []byte, last, keyframeTick uint8) {
		file := replayFormat.preamble(Version)
		add := func(kind byte, mark int, content []byte) {
			file, _ = appendChunk(file, kind, int64(mark), content, 0)
		}
		add(kindHeader, 0, header)
		add(kindTicks, int(last), ticks)
		add(kindKeyframe, int(keyframeTick), keyframe)
		add(kindTicks, 2*int(last), ticks)
		exercise(t, file)
		indexOffset := len(file)
		add(kindIndex, 2*int(last), index)
		add(kindEnd, indexOffset, nil)
		exercise(t, file)
	})
}

// FuzzReport tries its bytes as a file, and as the content of a sound one.
func FuzzReport(f *testing.F) {
	var content, withExtras pack.Writer
	packReport(&withExtras, extrasReport())
	sampleReport().Pack(&content)
	file, err := encodeReport(sampleReport())
	check(f, err)
	for _, seed := range [][]byte{content.Data(), withExtras.Data(), file, file[:50], hugeArray} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		wrapped, _ := appendChunk(reportFormat.preamble(Version), kindReport, 0, data, 0)
		for _, file := range [][]byte{data, wrapped} {
			report, err := ReadReport(bytes.NewReader(file))
			if err != nil {
				continue
			}
			var again bytes.Buffer
			check(t, WriteReport(&again, report))
			var reread *match.Report
			if reread, err = ReadReport(&again); err != nil || !reflect.DeepEqual(reread, report) {
				t.Fatalf("%+v became %+v: %v", report, reread, err)
			}
		}
	})
}
