package wire

import (
	"bytes"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// These need the feature Moves, with which a match outlives its server.

// Limits of what a client carries.
const (
	MaxCharter    = 512 << 10
	MaxBundle     = 16 << 20
	MaxPass       = 8 << 10
	MaxSuccessors = 8
	MaxURL        = 1 << 10
	MaxMatchID    = 64
)

// AnchorSeconds is the time between the worlds that players keep for a successor. Their ticks
// are its multiples, and that of a save.
const AnchorSeconds = 5

// Term is a client's place in the history of a match. The zero value is that of a room that
// cannot move.
type Term struct {
	Match   string // its id
	Number  int64  // rises with each move, from 1
	Promise []byte // sealed
}

func (t *Term) pack(w *pack.Writer) {
	w.Array(3)
	w.String(t.Match)
	w.Int64(t.Number)
	w.Bytes(t.Promise)
}

func (t *Term) unpack(r *pack.Reader) {
	r.Fields("term", 3)
	t.Match, t.Number, t.Promise = r.String("id of the match", MaxMatchID), count(r), sealed(r, MaxPass)
}

func sealed(r *pack.Reader, limit int) []byte {
	return append([]byte(nil), r.Bytes("sealed bytes", limit)...)
}

// Charter is what seldom changes in a match: its rules and its roster.
type Charter struct {
	Edition    int64    // counts the changes in this term
	Sealed     []byte   // empty for a spectator
	Successors []string // the URLs of the servers to turn to, in order
}

func (*Charter) head() head { return head{kindCharter, Control, 3} }

func (m *Charter) pack(w *pack.Writer) {
	w.Int64(m.Edition)
	w.Bytes(m.Sealed)
	w.Array(len(m.Successors))
	for _, url := range m.Successors {
		w.String(url)
	}
}

func (m *Charter) unpack(r *pack.Reader) {
	m.Edition, m.Sealed = count(r), sealed(r, MaxCharter)
	for range r.Array("successors", MaxSuccessors) {
		m.Successors = append(m.Successors, r.String("URL", MaxURL))
	}
}

// Pass lets a client in at another server. It goes with the latest Charter.
type Pass struct {
	Sealed []byte
	// Leave asks the client to look for the match elsewhere: the server is stopping, or
	// hears too few of the players.
	Leave bool

	// A player takes the pass up once it has these ticks. For a spectator they are zero.
	Tick  int64
	Chain Chain
	// With it, the player keeps the ticks from Keep on, and the worlds from Anchor on.
	Keep, Anchor int64
}

func (*Pass) head() head { return head{kindPass, Control, 6} }

func (m *Pass) pack(w *pack.Writer) {
	w.Bytes(m.Sealed)
	w.Bool(m.Leave)
	w.Int64(m.Tick)
	m.Chain.pack(w)
	w.Int64(m.Keep)
	w.Int64(m.Anchor)
}

func (m *Pass) unpack(r *pack.Reader) {
	m.Sealed, m.Leave, m.Tick = sealed(r, MaxPass), r.Bool(), tick(r)
	m.Chain.unpack(r)
	m.Keep, m.Anchor = tick(r), tick(r)
}

// Holds says that a player has taken up a pass that goes with an edition of the charter.
type Holds struct{ Edition int64 }

func (*Holds) head() head              { return head{kindHolds, Control, 1} }
func (m *Holds) pack(w *pack.Writer)   { w.Int64(m.Edition) }
func (m *Holds) unpack(r *pack.Reader) { m.Edition = count(r) }

// Muster stands in for the welcome while a server waits for enough of a match's machines.
type Muster struct {
	Request      int64 // if not 0, the id of the transfer in which it wants the client's Bundle
	Here, Needed int   // machines; both 0 while unknown
}

func (*Muster) head() head            { return head{kindMuster, Control, 3} }
func (m *Muster) pack(w *pack.Writer) { w.Int64(m.Request); w.Int(m.Here); w.Int(m.Needed) }

func (m *Muster) unpack(r *pack.Reader) {
	m.Request, m.Here, m.Needed = count(r), r.Int("machines", 0, match.MaxSlots), r.Int("machines", 0, match.MaxSlots)
}

// AppendBundle appends what a player carries of its match.
func AppendBundle(dst, charter []byte, j *Journal) []byte {
	var w pack.Writer
	w.Reset(dst)
	w.Array(4)
	w.Bytes(charter)
	w.Int64(j.First)
	j.At(j.First).Chain.pack(&w)
	w.Array(int(j.Newest() - j.First))
	for tick := j.First + 1; tick < j.End; tick++ {
		w.Bytes(j.At(tick).Packed)
	}
	return w.Data()
}

// maxBundled is over an hour of ticks at the highest rate.
const maxBundled = 1 << 20

// ParseBundle is the reverse. It works out the chain, and leaves the ticks packed.
func ParseBundle(b []byte) (charter []byte, j *Journal, err error) {
	r, j := pack.NewReader(b), new(Journal)
	r.Fields("bundle", 4)
	charter = bytes.Clone(r.Bytes("charter", MaxCharter))
	first := tick(r)
	var chain Chain
	chain.unpack(r)
	j.Restart(first, chain)
	for n := r.Array("ticks", maxBundled); n > 0 && r.Err() == nil; n-- {
		j.addPacked(r.Bytes("tick", len(b)))
	}
	return charter, j, r.End()
}
