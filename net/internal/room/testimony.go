package room

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// testimonyLimit is how long a machine gets to send the plain fields of its last world.
const testimonyLimit = 10 * time.Second

// Summary is how a match ended, for the server.
type Summary struct {
	wire.Result
	Match     string // its id
	Elsewhere bool   // it may have gone on in another room
	Term      int64
	Players   []Stint

	// Fields are the plain fields of the last world as JSON, or nil if Basis is None.
	Fields    []byte
	Basis     Basis
	Witnesses int    // the machines that sent just those
	Snapshot  []byte // the referee's last world
}

// Basis is on whose word the fields of a Summary rest.
type Basis string

// The bases.
const (
	ByReferee Basis = "referee"
	Unanimous Basis = "unanimous" // all the machines that were present on the last tick
	Majority  Basis = "majority"  // more than half of them
	Alone     Basis = "alone"     // the only one
	None      Basis = "none"
)

// Stint is one player's time in a slot.
type Stint struct {
	Slot         int
	Player       string
	Joined, Left int64  // ticks; Left is 0 if it stayed
	Reason       string // for leaving
	Dropped      int64  // its latest tick of that

	profile match.Profile
	machine *machine // its latest
}

// witness is a machine's answer to the request for its plain fields.
type witness struct {
	conn    *Conn
	request *request
}

// electors returns the machines that were present on the last tick, gone or not.
func (r *Room) electors() (machines []*machine) {
	last := r.result.Tick
	for _, s := range r.roster.stints {
		here := s.Joined <= last && (s.Left == 0 || s.Left > last) && r.log.At(last).tick.Present>>s.Slot&1 != 0
		if here && s.machine != nil && !slices.Contains(machines, s.machine) {
			machines = append(machines, s.machine)
		}
	}
	return machines
}

// hearWitnesses asks for the last world's plain fields, and reports whether an answer
// is outstanding. The checksum cannot vouch for them: xxhash is easy to invert, so a
// loser could make a world with another winner and the same checksum.
func (r *Room) hearWitnesses() (waiting bool) {
	if r.broken() || r.result.Tick == r.origin.Tick {
		return false
	}
	if r.config.Referee != nil {
		return r.referee.last == nil
	}
	for _, m := range r.electors() {
		w, c := &m.witness, m.conn
		answered := w.request != nil && w.request.data != nil
		if !answered && w.conn != c && c.canBeAsked() && m.features.Has(wire.Results) && !m.diverged && m.account.matched() >= r.result.Tick {
			*w = witness{c, c.requests.add(r.awake, wire.MaxFields)}
			c.send(&wire.Request{ID: w.request.id, Tick: r.result.Tick, Fields: true})
		}
		waiting = w.request != nil && !w.request.resolved(r.awake, testimonyLimit) || waiting
	}
	return waiting
}

func (r *Room) summary() Summary {
	s := Summary{Result: r.result, Match: r.term.id, Term: r.term.promise.Term, Elsewhere: r.term.elsewhere, Basis: None}
	for _, stint := range r.roster.stints {
		if p := *stint; p.Joined > 0 && p.Joined <= s.Tick {
			if p.Left == 0 || p.Left > s.Tick {
				p.Left, p.Reason = 0, ""
				if r.log.At(s.Tick).tick.Present>>p.Slot&1 == 0 {
					p.Left, p.Reason = min(p.Dropped, s.Tick), "the player was dropped, and was not back by the end"
				}
			}
			p.machine = nil
			s.Players = append(s.Players, p)
		}
	}
	switch last := r.referee.last; {
	case r.broken() || s.Tick == r.origin.Tick:
	case last != nil:
		s.Fields, s.Snapshot, s.Basis = last.fields, last.snapshot, ByReferee
	case r.config.Referee == nil:
		var testimonies [][]byte
		electors := r.electors()
		for _, m := range electors {
			if q := m.witness.request; q != nil && q.data != nil {
				testimonies = append(testimonies, q.data)
			}
		}
		s.Fields, s.Basis, s.Witnesses = weigh(testimonies, len(electors))
	}
	return s
}

// weigh returns what more than half of the electors have said, if that is a JSON object.
func weigh(testimonies [][]byte, electors int) (fields []byte, basis Basis, witnesses int) {
	counts := map[[sha256.Size]byte]int{}
	for _, t := range testimonies {
		digest := sha256.Sum256(t)
		counts[digest]++
		if counts[digest] > witnesses {
			fields, witnesses = t, counts[digest]
		}
	}
	switch {
	case 2*witnesses <= electors || !bytes.HasPrefix(fields, []byte("{")) || !json.Valid(fields):
		return nil, None, 0
	case electors == 1:
		return fields, Alone, 1
	case witnesses == electors:
		return fields, Unanimous, witnesses
	}
	return fields, Majority, witnesses
}
