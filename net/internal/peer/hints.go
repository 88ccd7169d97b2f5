package peer

import (
	"math/bits"
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// hintsFresh is how long after its latest hint a machine still counts as heard.
const hintsFresh = time.Second

// hints are the inputs that go straight between players. They only reach the
// session's predictions, so nothing here can change a confirmed tick.
type hints struct {
	mesh     wire.Mesh // of the present link, if it is one and the player has opted in
	contacts []contact // that the room has introduced on that link
	sent     int64     // the newest tick that was hinted
	buf      []byte
}

type contact struct {
	wire.Contact
	heard   bool
	heardAt time.Duration
	shunned bool // it has lied, or sent nonsense
}

// connect forgets the last link's introductions, and returns the features to offer on the new one.
func (h *hints) connect(link wire.Link, wanted bool) wire.Features {
	h.introduce(nil)
	h.mesh = nil
	if mesh, ok := link.(wire.Mesh); ok && wanted {
		h.mesh = mesh
		return wire.AllFeatures
	}
	return wire.AllFeatures &^ wire.Direct
}

func (h *hints) find(key wire.PathKey) *contact {
	if i := slices.IndexFunc(h.contacts, func(c contact) bool { return c.Key == key }); i >= 0 {
		return &h.contacts[i]
	}
	return nil
}

func (h *hints) introduce(list []wire.Contact) {
	if h.mesh == nil {
		return // whatever a server says, a player who has not opted in contacts nobody
	}
	var contacts []contact
	for _, c := range list[:min(len(list), wire.MaxContacts)] {
		next := contact{Contact: c}
		if known := h.find(c.Key); known != nil && known.Contact == c {
			next = *known
		}
		contacts = append(contacts, next)
	}
	h.contacts = contacts
	h.meet()
}

func (h *hints) meet() {
	var list []wire.Contact
	for _, c := range h.contacts {
		if !c.shunned {
			list = append(list, c.Contact)
		}
	}
	h.mesh.Meet(list)
}

// send sends the inputs that are not confirmed, whenever there is a new one. The next
// tick's hint makes up for a lost one, so none is acknowledged.
func (h *hints) send(u *uplink, s *stream) {
	oldest := max(u.oldest, s.newest+1)
	if len(h.contacts) == 0 || u.newest == h.sent || oldest > u.newest {
		return
	}
	h.sent = u.newest
	h.buf = wire.AppendRuns(append(h.buf[:0], u.match), u.inputs, s.shape.InputSize, oldest, u.newest, wire.Redundancy)
	h.mesh.Hint(h.buf)
}

// heard counts the machines whose hints are coming in.
func (h *hints) heard(now time.Duration) (n int) {
	for _, c := range h.contacts {
		if c.heard && !c.shunned && now-c.heardAt < hintsFresh {
			n++
		}
	}
	return n
}

// Hint takes a datagram of the direct path with this key.
func (p *Peer[W, I]) Hint(now time.Duration, key wire.PathKey, b []byte) {
	p.line.setTime(now)
	c := p.hints.find(key)
	if c == nil || c.shunned || !p.hasWorld || len(b) == 0 || b[0] != p.uplink.match {
		return
	}
	switch believed, ok := p.believe(c.Slots, b[1:]); {
	case ok && believed:
		c.heard, c.heardAt = true, now
	case !ok || c.heard: // otherwise the liar may be the slot's last player, whose leaving has no tick yet
		c.shunned = true
		p.hints.meet()
	}
}

// believe gives the session a run of inputs for each slot. It reports whether that believes
// them, and whether they were well formed.
func (p *Peer[W, I]) believe(slots uint64, runs []byte) (believed, ok bool) {
	shape, confirmed := p.stream.shape, p.session.Confirmed()
	believed, ok = true, slots>>shape.Slots == 0 && slots&p.welcome.Slots == 0
	for ; ok && slots != 0; slots &= slots - 1 {
		slot, b := bits.TrailingZeros64(slots), runs
		if slots>>slot > 1 {
			b, runs, ok = wire.CutRun(runs)
		}
		var run wire.Run
		for run.Start(b, shape.InputSize, p.stream.newest); run.Next(); {
			input := p.inputs.Input(run.Input[:])
			believed = p.session.Hint(slot, run.Newest, input) && believed // which answers for any tick
			for tick := max(run.Oldest, confirmed+1); tick < min(run.Newest, confirmed+wire.MaxAhead); tick++ {
				p.session.Hint(slot, tick, input)
			}
		}
		ok = ok && run.OK()
	}
	return believed, ok
}
