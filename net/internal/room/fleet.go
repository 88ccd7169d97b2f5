package room

import (
	"crypto/sha256"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/seal"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Fleet lets a match outlive its server. The room gives its clients what another server needs to
// rebuild it (fleet.go, charter.go), that server gathers them (muster.go), and only one of the
// two goes on (quorum.go).
type Fleet struct {
	Key        seal.Key
	Room       string // the name
	Clock      func() time.Time
	Successors func() []string
}

const (
	renewEvery = time.Second
	// handOverLimit is how long a room sends its clients away before it decides to keep them.
	handOverLimit = 10 * time.Second
)

// term is a room's reign over one match.
type term struct {
	id      string // of the match, also without a fleet
	stamp   seal.Stamp
	promise seal.Promise
	journal wire.Journal // has the ticks of the log
	anchor  seal.Anchor

	// What the clients are given. There is none before the first tick.
	charter  *charter
	sealed   wire.Charter
	digest   [sha256.Size]byte
	pass     wire.Pass
	serial   int64
	sealedAt time.Duration

	quorum     quorum
	handOverAt time.Duration // 0 unless the server is stopping
	stays      bool          // the driver has been told that the hand-over has failed
	elsewhere  bool          // the room has ended a match that may have gone on in another

	// These are for a room that was rebuilt.
	foundedAt time.Duration
	rescue    *rescue // nil once it is settled
	judged    int64   // the checksums up to this tick were the last room's concern
	moved     bool    // the match is another room's now
}

func (r *Room) beginTerm(id string, number int64) {
	r.term = term{id: id, promise: seal.Promise{Term: number}, quorum: quorum{established: true, holds: true}}
	if f := r.config.Fleet; f != nil {
		r.term.promise.Founder = rand.Uint64() | 1<<63 // so that its size does not vary
		r.term.stamp, r.term.promise.Room = f.Key.For(id), f.Room
		r.term.journal.Restart(r.log.origin, wire.Chain{})
	}
}

// Match returns the id of the present match, and how many rooms it has had.
func (r *Room) Match() (id string, term int64) { return r.term.id, r.term.promise.Term }

// Moved reports whether the room has given its match up to another, and so has no result.
func (r *Room) Moved() bool { return r.term.moved }

// moves reports whether a machine could follow the match to another server.
func (r *Room) moves(m *machine) bool {
	return r.config.Fleet != nil && m.features.Has(wire.Moves) && !m.looks
}

// mustKeepAhead reports whether a machine is a player's that needs each tick as soon as a spectator
// may get it. A successor has only the players' ticks, and a spectator with more must be repaired.
func (r *Room) mustKeepAhead(m *machine) bool {
	return r.moves(m) && !m.watches && r.roster.findMachine(func(o *machine) bool {
		return o.watches && o.conn != nil && r.moves(o) && o.delay <= wire.Batch(r.rate)
	}) != nil
}

func (r *Room) termFor(m *machine) wire.Term {
	if t := &r.term; r.moves(m) {
		return wire.Term{Match: t.id, Number: t.promise.Term, Promise: t.stamp.SealPromise(t.promise)}
	}
	return wire.Term{}
}

// HandOver sends the clients of a running match to another server. If they do not go, or
// one of the players cannot, the match goes on here.
func (r *Room) HandOver(now time.Duration) {
	r.setTime(now)
	if r.config.Fleet != nil {
		r.term.handOverAt = max(r.awake, 1)
	}
}

// handingOver reports whether the clients are being sent away, and since when.
func (r *Room) handingOver() (since time.Duration, on bool) {
	since = r.awake - r.term.handOverAt
	stuck := r.roster.findMachine(func(m *machine) bool { return !m.watches && !m.vanished && !r.moves(m) })
	return since, r.term.handOverAt > 0 && r.underWay() && stuck == nil && (since < handOverLimit || !r.term.quorum.holds)
}

// renew seals the match every second, and at once when its roster has changed.
func (r *Room) renew() {
	t := &r.term
	if r.config.Fleet == nil || !r.log.begun() || r.phase == wire.Ended {
		return
	}
	_, leave := r.handingOver()
	if t.handOverAt > 0 && !leave && !t.stays && r.underWay() {
		t.stays = true
		r.event(Event{Kind: Stays, Tick: r.log.newest(), Slot: -1})
	}
	leave = leave || !t.quorum.holds && r.awake-t.quorum.changedAt > doubtLimit
	if t.serial > 0 && r.awake-t.sealedAt < renewEvery && r.roster.edition == t.quorum.roster && leave == t.pass.Leave {
		return
	}
	machines := r.seated()
	c, successors := r.draft(machines), r.config.Fleet.Successors()
	if !reflect.DeepEqual(c, t.charter) || !slices.Equal(successors, t.sealed.Successors) {
		sealed := c.seal(t.stamp)
		if len(sealed) > wire.MaxCharter {
			t.sealedAt, t.quorum.roster = r.awake, r.roster.edition
			return // the passes run out, and the match stays here
		}
		t.charter, t.digest = c, sha256.Sum256(sealed)
		t.sealed = wire.Charter{Edition: t.sealed.Edition + 1, Sealed: sealed, Successors: successors}
		t.quorum.propose(t.sealed.Edition, slices.DeleteFunc(slices.Clone(machines), func(m *machine) bool { return !r.elects(m) }))
	}
	t.serial++
	pass := seal.Pass{
		Term: t.promise.Term, Serial: t.serial, Expires: r.config.Fleet.Clock().Add(seal.Lifetime), Charter: t.digest,
		Tick: r.log.newest(), Chain: t.journal.ChainAt(r.log.newest()), Anchor: t.anchor,
	}
	for _, m := range machines {
		a := m.allowance
		pass.Accounts = append(pass.Accounts, seal.Account{Commands: m.sender.applied, Pauses: a.pauses, Repairs: a.repairs, Paused: a.paused, Stalled: a.stalled})
	}
	t.pass = wire.Pass{Sealed: t.stamp.SealPass(&pass), Leave: leave, Tick: pass.Tick, Chain: pass.Chain, Keep: r.log.First, Anchor: t.anchor.Tick}
	t.sealedAt, t.quorum.roster = r.awake, r.roster.edition
}

// seated returns the machines that hold seats, in the order of their arrival.
func (r *Room) seated() (machines []*machine) {
	for _, m := range r.roster.machines {
		if len(m.seats) > 0 {
			machines = append(machines, m)
		}
	}
	return machines
}

// elects reports whether a machine has a say in where the match goes on. One that cannot move
// has too, or a few others could take the match from it.
func (r *Room) elects(m *machine) bool {
	if q := &r.term.quorum; !q.established {
		return slices.Contains(q.electorates[0].machines, m)
	}
	return !m.vanished && m.playedBy(r.log.newest())
}

// sendPass brings a connection's charter and pass up to date.
func (r *Room) sendPass(c *Conn) {
	t, m := &r.term, c.machine
	if !r.moves(m) || c.serial == t.serial || r.phase == wire.Ended {
		return
	}
	charter, pass := t.sealed, t.pass
	if m.watches { // it carries nothing, and may be kept from knowing the present
		charter.Sealed, pass = nil, wire.Pass{Sealed: pass.Sealed, Leave: pass.Leave}
	}
	if c.charter != charter.Edition {
		c.send(&charter)
	}
	c.send(&pass)
	c.charter, c.serial = charter.Edition, t.serial
}

// anchorAt makes a settled tick the one from which the next server begins, if players keep its
// world. digest is nil without a referee.
func (r *Room) anchorAt(tick int64, digest []byte) {
	if checksum, agreed := r.tally.agreed(tick); agreed && r.config.Fleet != nil && r.phase < wire.Settling && r.term.rescue == nil &&
		(tick == r.origin.Tick || tick%r.anchorEvery() == 0) {
		r.term.anchor = seal.Anchor{Tick: tick, Checksum: checksum, Digest: digest}
	}
}

func (r *Room) anchorEvery() int64 { return wire.AnchorSeconds * int64(r.rate) }

// checkPromise refuses a client that is bound to another room of this match.
func (r *Room) checkPromise(h *wire.Hello) *wire.Error {
	t := &r.term
	if r.config.Fleet == nil || h.Term.Match != t.id || r.phase == wire.Ended && !t.elsewhere {
		return nil
	}
	switch p, err := t.stamp.OpenPromise(h.Term.Promise); {
	case err != nil:
		return wire.Errorf(wire.Denied, "%v", err)
	case p.Term > t.promise.Term:
		// A majority has turned to another server, and has come back or failed there.
		r.stepDown()
		return errMoved
	case p.Term == t.promise.Term && p.Founder != t.promise.Founder && !t.quorum.established:
		return errMoved
	}
	return nil
}

// Carried reports whether a spectator has a pass for this match, and so needs no admission.
func (r *Room) Carried(h *wire.Hello) bool {
	if !h.Spectate || h.Look || r.config.Fleet == nil || h.Term.Match != r.term.id {
		return false
	}
	_, err := r.term.stamp.OpenPass(h.Pass, r.config.Fleet.Clock())
	return err == nil
}

var errMoved = wire.Errorf(wire.Moved, "the match has moved")

// stepDown leaves the match to the clients, as a crash would.
func (r *Room) stepDown() {
	r.term.moved = true
	r.answerSavers(nil)
	if u := r.muster; u != nil {
		r.muster = nil
		for _, m := range u.members {
			r.close(m.conn, errMoved.Code, "the server is stopping")
		}
	}
	for _, m := range r.roster.machines {
		if m.conn != nil {
			r.close(m.conn, errMoved.Code, errMoved.Reason)
		}
		r.quit(m, "")
	}
}
