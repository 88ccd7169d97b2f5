package replayfile

import (
	"crypto/subtle"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// A chunk of ticks keeps inputs, checksums and events apart, because inputs
// seldom change, checksums do not compress, and most ticks have no events.
const (
	maxChunkTicks = 1024
	fullEvents    = 1 << 20 // bytes of events and profiles after which a chunk is closed
)

// Record is a confirmed tick and the checksum of the world after it.
type Record struct {
	Tick     match.Tick
	Checksum uint64 // 0 unless Agreed
	Agreed   bool   // false if nobody vouched for a checksum
}

// tickPacker gathers the ticks of one chunk.
type tickPacker struct {
	count, eventCount int
	inputs, checksums []byte
	events            pack.Writer
	joiners           joiners
	lastInputs        []byte
	lastPresent       uint64
}

func (p *tickPacker) add(t *match.Tick, checksum uint64, agreed bool) {
	start := len(p.inputs)
	p.inputs = append(p.inputs, t.Inputs...)
	subtle.XORBytes(p.inputs[start:], t.Inputs, p.lastInputs)
	p.lastInputs = append(p.lastInputs[:0], t.Inputs...)
	if agreed {
		p.checksums = le.AppendUint64(p.checksums, checksum)
	}
	plain := agreed && t.Present == p.lastPresent && t.Replaced|t.Joined|t.Left|t.Dropped|t.Rejoined == 0 &&
		!t.Paused && !t.Resumed && len(t.Commands) == 0
	if !plain {
		p.events.Array(3)
		p.events.Int(p.count)
		p.events.Bool(agreed)
		t.PackEvents(&p.events)
		p.eventCount++
	}
	p.joiners.add(t)
	p.lastPresent = t.Present
	p.count++
}

func (p *tickPacker) full() bool {
	return p.count == maxChunkTicks || len(p.events.Data())+len(p.joiners.list.Data()) >= fullEvents
}

// drain writes the chunk's content, and starts the next chunk from nothing.
func (p *tickPacker) drain(w *pack.Writer) {
	w.Array(4)
	w.Int(p.count)
	w.Bytes(p.inputs)
	w.Bytes(p.checksums)
	w.Array(p.eventCount)
	w.Raw(p.events.Data())
	if p.joiners.count > 0 { // or each chunk would allocate
		var x extras
		x.addJoiners(&p.joiners)
		x.pack(w)
		p.joiners = joiners{}
	}

	p.count, p.eventCount, p.lastPresent = 0, 0, 0
	p.inputs, p.checksums, p.lastInputs = p.inputs[:0], p.checksums[:0], p.lastInputs[:0]
	p.events.Reset(p.events.Data()[:0])
}

// unpackTicks decodes a chunk that ends with tick last into the storage of dst.
func unpackTicks(dst []Record, r *pack.Reader, h *Header, last int64) ([]Record, error) {
	r.Fields("chunk of ticks", 4)
	count, width := r.Int("number of ticks", 1, maxChunkTicks), h.inputBytes()
	inputs := r.Bytes("inputs", count*width)
	checksums := r.Bytes("checksums", count*8)
	if len(inputs) != count*width {
		r.Failf("%d bytes of input for %d ticks", len(inputs), count)
	}
	dst = append(dst[:cap(dst)], make([]Record, max(count-cap(dst), 0))...)
	for i := range dst {
		clear(dst[i].Tick.Commands) // or idle records would pin old commands
		dst[i].Tick.Profiles = nil
	}
	dst = dst[:count]

	events := r.Array("events", count)
	nextEvent := func(from int) int {
		events--
		if events < 0 {
			return count
		}
		r.Fields("event", 3)
		return r.Int("position of an event", from, count-1)
	}
	var previous match.Tick
	for i, event := 0, nextEvent(0); i < count && r.Err() == nil; i++ {
		rec, t := &dst[i], &dst[i].Tick
		*rec = Record{Agreed: true, Tick: match.Tick{
			Number:   last - int64(count-1-i),
			Present:  previous.Present,
			Inputs:   append(t.Inputs[:0], inputs[i*width:][:width]...),
			Commands: t.Commands[:0],
		}}
		subtle.XORBytes(t.Inputs, t.Inputs, previous.Inputs)
		if i == event {
			rec.Agreed = r.Bool()
			t.UnpackEvents(r, h.Setup.Slots)
			event = nextEvent(i + 1)
		}
		if rec.Agreed && len(checksums) < 8 {
			r.Failf("tick %d lacks its checksum", t.Number)
		} else if rec.Agreed {
			rec.Checksum, checksums = le.Uint64(checksums), checksums[8:]
		}
		previous = *t
	}
	if len(checksums) > 0 {
		r.Failf("there are more checksums than ticks")
	}
	unpackExtras(r, func(name string, value *pack.Reader) bool {
		if name == extraJoiners {
			unpackJoiners(value, h.Setup.Slots, count, last, func(i int) *match.Tick { return &dst[i].Tick })
		}
		return name == extraJoiners
	})
	return dst, r.End()
}
