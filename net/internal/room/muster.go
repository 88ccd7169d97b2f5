package room

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/seal"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// straggling is how long a majority waits for the other machines, whose ticks would
	// otherwise not count.
	straggling = 750 * time.Millisecond
	// musterLimit bounds a client's stay in a muster. It gives up much sooner by itself.
	musterLimit = 20 * time.Second
	// maxComers bounds the players in a muster, and apart from them the spectators.
	maxComers = 4 * match.MaxSlots
	// maxOpened bounds the bundles that are expanded at once, since one pass will do for many.
	maxOpened = 4
)

// muster is a room before it exists: the clients of a match whose server is lost, and what they
// carry. Any majority of the newest charter among them will do, if their ticks are all of one
// stream. That holds every tick that the last room knew to be lasting.
type muster struct {
	members []*comer
	opened  int // bundles that are being checked
	changed bool
	readyAt time.Duration // since when a majority has been here, or 0
	status  wire.Muster
}

type comer struct {
	conn    *Conn
	hello   *wire.Hello
	pass    *seal.Pass
	term    int64    // that it has promised
	request *request // for its bundle; nil for a spectator, and once that has come

	checking bool
	// A player's bundle, once it has been held against its seals.
	charter *charter
	ticks   *wire.Journal
}

// Muster returns a room that waits for the clients of a match, which then brings its own rules.
func Muster(c Config, id string, now time.Duration) (*Room, error) {
	r, err := New(c, now)
	if err == nil {
		r.muster = new(muster)
		r.beginTerm(id, 0)
	}
	return r, err
}

// Mustering reports whether the room is still waiting for them.
func (r *Room) Mustering() bool { return r.muster != nil }

// enrol takes in a client with a pass. Its connection has a machine that is in no roster.
func (r *Room) enrol(link wire.Link, h *wire.Hello, a Admission) (*Conn, *wire.Error) {
	u, stamp := r.muster, r.term.stamp
	pass, err := stamp.OpenPass(h.Pass, r.config.Fleet.Clock())
	promise, unpromised := stamp.OpenPromise(h.Term.Promise)
	if err = cmp.Or(err, unpromised); err != nil {
		return nil, wire.Errorf(wire.Denied, "%v", err)
	}
	alike := 0
	for _, old := range u.members {
		if old.hello.Secret.Matches(h.Secret) {
			r.close(old.conn, wire.Replaced, wire.SameClient)
		}
		if old.hello.Spectate == h.Spectate {
			alike++
		}
	}
	if alike >= maxComers {
		return nil, wire.Errorf(wire.Full, "too many clients wait for the match")
	}
	m := &comer{conn: r.newConn(&machine{watches: true}, link, h, a), hello: h, pass: pass, term: promise.Term}
	m.conn.machine.conn, r.visited = m.conn, true
	status := u.status
	if !h.Spectate {
		m.request = m.conn.requests.add(r.awake, wire.MaxBundle)
		status.Request = m.request.id
	}
	m.conn.send(&status)
	u.members, u.changed = append(u.members, m), true
	return m.conn, nil
}

// hearMember takes a message in a muster.
func (r *Room) hearMember(c *Conn, message wire.Message) *wire.Error {
	switch message := message.(type) {
	case *wire.Offer:
		return c.requests.takeOffer(r.awake, message)
	case *wire.Chunk:
		defer r.gatherMuster() // in a hand-over, a beat counts
		return c.requests.takeChunk(r.awake, message)
	}
	return nil
}

func (r *Room) gatherMuster() {
	u, awaited := r.muster, false
	u.members = slices.DeleteFunc(u.members, func(m *comer) bool {
		if r.awake-m.conn.openedAt > musterLimit {
			r.close(m.conn, wire.Moved, "too few of the match's machines have come to this server")
		}
		u.changed = u.changed || !m.conn.open()
		return !m.conn.open()
	})
	for _, m := range u.members {
		if q := m.request; q != nil && q.resolved(r.awake, musterLimit) && u.opened < maxOpened {
			m.request = nil
			r.unbundle(m, q.data)
		}
		awaited = awaited || m.request != nil || m.checking
	}
	if !u.changed && u.readyAt == 0 {
		return
	}
	u.changed = false
	leader, best, ticks, status := u.majority()
	if status != u.status {
		u.status = status
		for _, m := range u.members {
			m.conn.send(&status)
		}
	}
	if best == nil {
		u.readyAt = 0
		return
	}
	u.readyAt = cmp.Or(u.readyAt, max(r.awake, 1))
	electors := len(slices.DeleteFunc(slices.Clone(best.charter.Machines), func(m charterMachine) bool { return !m.Elects }))
	if waited := r.awake - u.readyAt; status.Here == electors || waited > straggling && (!awaited || waited > 2*straggling) {
		if err := best.charter.checkHearsay(best.pass.Tick, ticks); err != nil {
			r.refuseTicks(leader, err) // the others may still be enough
			return
		}
		r.found(best, ticks)
	}
}

// unbundle checks what a player carries. One that has lost its ticks only follows the others.
func (r *Room) unbundle(m *comer, data []byte) {
	if data == nil {
		return
	}
	u, stamp := r.muster, r.term.stamp
	m.checking, u.opened = true, u.opened+1
	var c *charter
	var ticks *wire.Journal
	var err error
	r.config.Go(func() {
		var sealed []byte
		if data, err = squeeze.Expand(nil, data, wire.MaxBundle); err == nil {
			sealed, ticks, err = wire.ParseBundle(data)
		}
		switch {
		case err != nil:
		case sha256.Sum256(sealed) != m.pass.Charter || !ticks.Agrees(m.pass.Tick, m.pass.Chain):
			err = errors.New("they are not the ones that were sealed")
		default:
			c, err = openCharter(stamp, sealed)
		}
	}, func() {
		m.checking, u.opened = false, u.opened-1
		if r.muster == nil {
			return
		}
		if err != nil {
			r.refuseTicks(m, err)
		} else if slices.ContainsFunc(c.Machines, func(entry charterMachine) bool { return entry.Secret.Matches(m.hello.Secret) }) {
			m.charter, m.ticks, u.changed = c, ticks, true
		}
		r.gatherMuster()
	})
}

func (r *Room) refuseTicks(m *comer, why error) {
	r.kick(m.conn, wire.Denied, "the client's ticks are refused: %v", why)
}

// majority returns the longest stream on which enough of the members agree, the one of those who
// has its last tick, and the one who has the newest pass. If there is none, the status says how
// near it came.
func (u *muster) majority() (leader, best *comer, ticks *wire.Journal, status wire.Muster) {
	carriers := slices.DeleteFunc(slices.Clone(u.members), func(m *comer) bool { return m.ticks == nil })
	slices.SortStableFunc(carriers, func(a, b *comer) int { return cmp.Compare(b.ticks.End, a.ticks.End) })
	for _, leader := range carriers {
		stream, agreed := splice(leader, carriers)
		newest := slices.MaxFunc(agreed, func(a, b *comer) int {
			return cmp.Or(cmp.Compare(a.pass.Term, b.pass.Term), cmp.Compare(a.pass.Serial, b.pass.Serial))
		})
		var here, electors int
		for _, entry := range newest.charter.Machines {
			if entry.Elects {
				electors++
				if slices.ContainsFunc(agreed, func(m *comer) bool { return m.hello.Secret.Matches(entry.Secret) }) {
					here++
				}
			}
		}
		if here > status.Here || 2*here > electors {
			status = wire.Muster{Here: here, Needed: electors/2 + 1}
		}
		if 2*here > electors && stream.First < newest.pass.Tick { // later ticks are checked against that one
			return leader, newest, stream, status
		}
	}
	return nil, nil, nil, status
}

// splice returns a leader's ticks with the older ones that others have, and the carriers whose
// ticks are all of that stream. They are in the order of their newest ticks.
func splice(leader *comer, carriers []*comer) (stream *wire.Journal, agreed []*comer) {
	stream = leader.ticks
	for _, m := range carriers {
		own := m.ticks
		if !stream.Agrees(own.Newest(), own.ChainAt(own.Newest())) {
			continue
		}
		agreed = append(agreed, m)
		if own.First < stream.First {
			longer := new(wire.Journal)
			longer.Reset(own.First)
			for tick := own.First; tick < stream.End; tick++ {
				if own.Has(tick) {
					*longer.Push() = *own.At(tick)
				} else {
					*longer.Push() = *stream.At(tick)
				}
			}
			stream = longer
		}
	}
	return stream, agreed
}

// found begins the next term, and welcomes all who have waited for it.
func (r *Room) found(best *comer, ticks *wire.Journal) {
	members := r.muster.members
	number := 1 + slices.MaxFunc(members, func(a, b *comer) int { return cmp.Compare(a.term, b.term) }).term
	err := r.rebuild(best.charter, best.pass, ticks, number)
	r.muster = nil
	if err != nil {
		r.term.moved = true
	} else if r.config.Hooks.Started != nil {
		r.config.Hooks.Started()
	}
	for _, m := range members {
		c := m.conn
		refusal := wire.Errorf(wire.Denied, "the server cannot take the match over: %v", err)
		var holder *machine
		if err == nil {
			holder, refusal = r.admit(m.hello, Admission{Secret: c.calling.nonce})
		}
		if refusal != nil {
			r.kick(c, refusal.Code, "%s", refusal.Reason)
		} else {
			c.machine = holder
			r.connect(c, m.hello)
		}
	}
}
