package server

import (
	"encoding/json"

	"github.com/lockstep/lockstep/net/internal/archive"
	"github.com/lockstep/lockstep/net/internal/room"
)

// Result is how a match ended.
type Result struct {
	// Match is a random id, by which a backend knows a result that comes twice.
	Match string
	// Term counts the servers that have had the match, from 1. Each may report a result.
	Term int64
	// Room is the name of its room.
	Room string
	// Outcome says why it ended, and Reason may add to that.
	Outcome Outcome
	Reason  string
	// Origin says where its first world came from, and FirstTick is that world's: 0, or the save's.
	Origin    Origin
	FirstTick int64
	// Ticks is its last tick.
	Ticks int64
	// Agreed is the newest tick whose checksum was agreed, and Checksum is that
	// one. It is Ticks, unless nobody was left to vouch for the last ones.
	Agreed   int64
	Checksum uint64
	// Desyncs lists the disagreements, repaired or not, in order.
	Desyncs []Desync
	// Replay is the path of its replay, if the server records.
	Replay string
	// RecordError is the first failure to write a replay, a report or the result.
	RecordError error

	// Players says who played in which slot. A slot that changed hands appears
	// once for each holder.
	Players []PlayerResult
	// World is a JSON object of the final world's plain fields, by name. It is nil
	// if none can be trusted.
	World json.RawMessage
	// Basis says on whose word World rests, and Witnesses is how many machines
	// vouched for it.
	Basis     Basis
	Witnesses int
	// Snapshot is the referee's whole final world, for sim.Decode. It is nil
	// without a referee, and is neither in the result's file nor posted.
	Snapshot []byte `json:"-"`
}

// Origin says where a match's first world came from. Later releases may add more.
type Origin string

// The origins.
const (
	OriginNew        Origin = "new"         // the game's Init
	OriginServerSave Origin = "server_save" // [RoomConfig.Save]
	OriginClientSave Origin = "client_save" // a player, who could have put anything in it
)

// PlayerResult is one player's stay in a slot.
type PlayerResult struct {
	// Slot is where the player sat.
	Slot int
	// ID is the ticket's Player, and is empty on a server that checks nobody.
	ID string
	// Joined and Left are the ticks at which the player came and went. Left is 0
	// for one who was present on the last tick.
	Joined, Left int64
	// Reason says why the player left.
	Reason string
}

// Basis says on whose word a result's world rests. Later releases may add more.
type Basis string

// The bases. Machines are counted, not players, and only those present at the end.
const (
	BasisReferee   Basis = "referee"   // the server ran the game itself
	BasisUnanimous Basis = "unanimous" // several machines, and all agreed
	BasisMajority  Basis = "majority"  // more than half of the machines agreed
	BasisAlone     Basis = "alone"     // the only machine that was left
	BasisNone      Basis = "none"      // nobody's: there is no world
)

// Desync is one disagreement about the world.
type Desync struct {
	// Tick is the first tick whose checksums differed.
	Tick int64
	// Slots are the players who were outvoted, or all who voted if no side was
	// the largest.
	Slots []int
	// Report is the path of the saved report. A room saves its first 16.
	Report string
}

// Outcome says why a match ended.
type Outcome string

// The outcomes.
const (
	Completed Outcome = "completed" // the game was over, or its ticks were played
	Undecided Outcome = "undecided" // nothing could settle a desync
	Abandoned Outcome = "abandoned" // no player was left
	Stopped   Outcome = "stopped"   // the server shut down, or its program ended the match
	Crashed   Outcome = "crashed"   // the referee panicked or hangs, or the room panicked
)

// record is what a host keeps of one match.
type record struct {
	files             *archive.Archive
	id                string
	term              int64
	started, reported bool
	moved             bool  // another server has it, and will report it
	first             int64 // the tick of its save
	brought           bool  // by a client
	summary           room.Summary
}

func (h *host) newRecord() *record {
	files := archive.New(h.server.config.Record, h.name, h.log)
	files.OnFailure(h.server.metrics.recordErrors.Inc)
	files.PrunedBy(h.server.pruner)
	return &record{files: files}
}

// report closes the files of the present match and publishes its result, once. That
// takes a while, so it happens on a goroutine that waits for the one of the match before.
func (h *host) report() {
	if h.match.reported {
		return
	}
	h.match.reported = true
	m, before, done := *h.match, h.reported, make(chan struct{})
	h.reported = done
	go func() {
		defer close(done)
		defer m.files.Release()
		<-before
		if err := m.files.Close(); m.started && !m.moved {
			h.server.publish(m.result(h.name, err))
		}
	}()
}

func (m *record) result(name string, recordError error) Result {
	end := &m.summary
	r := Result{
		Match: m.id, Term: m.term, Room: name, Outcome: Outcome(end.Outcome.String()), Reason: end.Reason,
		Origin: OriginNew, FirstTick: m.first, Ticks: end.Tick, Agreed: end.Agreed, Checksum: end.Checksum,
		Replay: m.files.Replay(), RecordError: recordError,
		World: end.Fields, Basis: Basis(end.Basis), Witnesses: end.Witnesses, Snapshot: end.Snapshot,
	}
	switch {
	case m.brought:
		r.Origin = OriginClientSave
	case m.first > 0:
		r.Origin = OriginServerSave
	}
	for _, d := range end.Desyncs {
		r.Desyncs = append(r.Desyncs, Desync{Tick: d.Tick, Slots: d.Slots, Report: m.files.ReportOf(d.Tick)})
	}
	for _, p := range end.Players {
		r.Players = append(r.Players, PlayerResult{Slot: p.Slot, ID: p.Player, Joined: p.Joined, Left: p.Left, Reason: p.Reason})
	}
	return r
}
