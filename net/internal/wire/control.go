package wire

import (
	"math"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// Checksums are a client's checksums of consecutive ticks.
type Checksums struct {
	First int64
	Sums  []uint64
	Over  int64 // the first tick on which its world was over, or 0
}

func (*Checksums) head() head { return head{kindChecksums, Control, 3} }

func (m *Checksums) pack(w *pack.Writer) {
	w.Int64(m.First)
	w.Array(len(m.Sums))
	for _, sum := range m.Sums {
		w.Uint64(sum)
	}
	w.Int64(m.Over)
}

func (m *Checksums) unpack(r *pack.Reader) {
	m.First, m.Sums = r.Int64("tick", 1, match.MaxTick), m.Sums[:0]
	for range r.Array("checksums", MaxBatch) {
		m.Sums = append(m.Sums, r.Uint64())
	}
	m.Over = tick(r)
}

// Ticks carries the records that would be too many for datagrams.
type Ticks struct {
	First   int64
	Records []byte
}

func (*Ticks) head() head              { return head{kindTicks, Control, 2} }
func (m *Ticks) pack(w *pack.Writer)   { w.Int64(m.First); w.Bytes(m.Records) }
func (m *Ticks) unpack(r *pack.Reader) { m.First, m.Records = tick(r), r.Bytes("records", MaxCommand) }

// Pause asks to pause or to resume, where there is no feature Answers.
type Pause struct{ On bool }

func (*Pause) head() head              { return head{kindPause, Control, 1} }
func (m *Pause) pack(w *pack.Writer)   { w.Bool(m.On) }
func (m *Pause) unpack(r *pack.Reader) { m.On = r.Bool() }

// Goodbye is a client's last message. The room answers by closing.
type Goodbye struct {
	Fault string // empty, or what made the client give up
}

func (*Goodbye) head() head              { return head{kindGoodbye, Control, 1} }
func (m *Goodbye) pack(w *pack.Writer)   { w.String(Reason(m.Fault)) }
func (m *Goodbye) unpack(r *pack.Reader) { m.Fault = Reason(r.String("fault", MaxReason)) }

// Desync is a tick on which checksums differed.
type Desync struct {
	Tick int64
	// Slots lost to the referee or to the largest side. If nothing settled the
	// desync and no side was the largest, they are all who voted.
	Slots   []int
	Verdict match.Verdict
}

func (*Desync) head() head { return head{kindDesync, Control, 3} }

func (m *Desync) pack(w *pack.Writer) {
	w.Int64(m.Tick)
	w.Array(len(m.Slots))
	for _, slot := range m.Slots {
		w.Int(slot)
	}
	w.Int(int(m.Verdict))
}

func (m *Desync) unpack(r *pack.Reader) {
	m.Tick = tick(r)
	for range r.Array("slots", match.MaxSlots) {
		m.Slots = append(m.Slots, r.Int("slot", -1, match.MaxSlots-1))
	}
	m.Verdict = match.Verdict(r.Int("verdict", int(match.Undecided), int(match.ByMajority)))
}

// Outcome says how a match ended.
type Outcome uint8

// The outcomes.
const (
	Completed Outcome = iota // the game was over, or the last tick was played
	Undecided                // nothing settled a desync
	Abandoned                // no player was left
	Stopped                  // the server ended it
	Crashed                  // the game panicked in the referee
)

// String returns one lower-case word.
func (o Outcome) String() string {
	if o > Crashed {
		return "unknown"
	}
	return [...]string{"completed", "undecided", "abandoned", "stopped", "crashed"}[o]
}

// Result is the room's last message.
type Result struct {
	Outcome Outcome
	Tick    int64
	// Agreed is the newest tick up to Tick that somebody vouched for, and
	// Checksum is of that one. Both are 0 if there is none.
	Agreed   int64
	Checksum uint64
	Desyncs  []Desync
	Reason   string // only its first line is sent
}

func (*Result) head() head { return head{kindEnd, Control, 6} }

func (m *Result) pack(w *pack.Writer) {
	w.Int(int(m.Outcome))
	w.Int64(m.Tick)
	w.Int64(m.Agreed)
	w.Uint64(m.Checksum)
	w.Array(len(m.Desyncs))
	for i := range m.Desyncs {
		w.Array(3)
		m.Desyncs[i].pack(w)
	}
	w.String(Reason(m.Reason))
}

func (m *Result) unpack(r *pack.Reader) {
	m.Outcome = Outcome(r.Int("outcome", 0, int(Crashed)))
	m.Tick = tick(r)
	m.Agreed, m.Checksum = r.Int64("agreed tick", 0, m.Tick), r.Uint64()
	for range r.Array("desyncs", MaxDesyncs) {
		var d Desync
		r.Fields("desync", 3)
		d.unpack(r)
		m.Desyncs = append(m.Desyncs, d)
	}
	m.Reason = Reason(r.String("reason", MaxReason))
}

// Request asks a client for a snapshot.
type Request struct {
	ID   int64
	Tick int64 // or Newest
	// Fields asks for the world's plain fields in place of a snapshot. It needs the feature Results.
	Fields bool
}

// Newest, in a Request, stands for the client's newest verified tick.
const Newest = -1

func (*Request) head() head            { return head{kindRequest, Control, 2} }
func (m *Request) pack(w *pack.Writer) { w.Int64(m.ID); w.Int64(m.Tick) }

func (m *Request) unpack(r *pack.Reader) {
	m.ID, m.Tick = count(r), r.Int64("tick", Newest, match.MaxTick)
}

func (*Request) gained() int                          { return 1 }
func (m *Request) packGained(w *pack.Writer)          { w.Bool(m.Fields) }
func (m *Request) unpackGained(r *pack.Reader, _ int) { m.Fields = r.Bool() }

// Loaded tells the room what became of the snapshot or report that it sent.
type Loaded struct {
	ID  int64
	OK  bool
	Seq uint16 // of the client's last datagram before it
}

func (*Loaded) head() head            { return head{kindLoaded, Control, 3} }
func (m *Loaded) pack(w *pack.Writer) { w.Int64(m.ID); w.Bool(m.OK); w.Int(int(m.Seq)) }

func (m *Loaded) unpack(r *pack.Reader) {
	m.ID, m.OK, m.Seq = count(r), r.Bool(), uint16(r.Int("sequence number", 0, math.MaxUint16))
}
