package netsim

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// direct is a client's side of the links between players.
type direct struct {
	path    path                  // on which its hints leave
	mesh    *mesh                 // of its newest connection
	lie     func(b []byte) []byte // changes its hints
	lied    bool
	heard   int64 // hints that reached it
	shunned []int // the clients that it has stopped hearing
}

// mesh is the direct paths that go with one connection.
type mesh struct {
	*end
	met  []meeting
	hint func(b []byte)
}

type meeting struct {
	wire.Contact
	since time.Duration
}

func (m *mesh) Hint(b []byte) { m.hint(b) }

func (m *mesh) Meet(contacts []wire.Contact) {
	var met []meeting
	for _, c := range contacts {
		since, known := m.knows(c.Key)
		if !known {
			since = m.path.clock.now
		}
		met = append(met, meeting{c, since})
	}
	m.met = met
}

func (m *mesh) knows(key wire.PathKey) (since time.Duration, ok bool) {
	if i := slices.IndexFunc(m.met, func(m meeting) bool { return m.Key == key }); i >= 0 {
		return m.met[i].since, true
	}
	return 0, false
}

// working reports whether packets pass: the paths share the connection's socket and network.
func (m *mesh) working() bool { return m != nil && !m.closed && !m.stranded && !m.path.down() }

// address is where the server hears the client from.
func (c *Control[W, I]) address() wire.Address { return wire.Address{Port: uint16(c.index)} }

// withMesh returns the link that the client's peer gets for a connection.
func (c *Control[W, I]) withMesh(e *end) wire.Link {
	r, d := c.run, &c.direct
	if r.config.Direct == nil {
		return e
	}
	if d.mesh == nil {
		d.path = path{clock: &r.clock, rand: r.random(c.index, 16), link: *r.config.Direct}
		if r.config.Chaos {
			c.troubleDirect()
		}
	}
	m := &mesh{end: e}
	m.hint = func(b []byte) {
		if d.lie != nil {
			b, d.lied = d.lie(bytes.Clone(b)), true
		}
		for _, to := range m.met {
			if m.working() && !d.path.lost(0) {
				c.carryHint(r.clients[to.Address.Port], to, bytes.Clone(b))
			}
		}
	}
	d.mesh = m
	return m
}

// carryHint sends a hint to another client. A path opens once both ends have been
// introduced, and have had two round trips to knock and shake hands.
func (c *Control[W, I]) carryHint(to *Control[W, I], way meeting, b []byte) {
	p, m := &c.direct.path, to.direct.mesh
	take := func() {
		_, before := m.knows(way.Key)
		to.direct.heard++
		to.peer.Hint(to.local(), way.Key, b)
		if _, after := m.knows(way.Key); before && !after {
			to.direct.shunned = append(to.direct.shunned, c.index)
		}
	}
	arrive := func() {
		if since, ok := m.knows(way.Key); ok && m.working() && c.Now() >= max(since, way.since)+2*p.link.RTT {
			to.process.offer(take)
		}
	}
	p.carry(arrive)
}

// troubleDirect now and then changes or cuts the way of a client's hints, or makes it lie.
func (c *Control[W, I]) troubleDirect() {
	d := &c.direct
	p, r := &d.path, d.path.rand
	p.clock.after(p.upTo(2*faultEvery*time.Second), func() {
		if c.ended() {
			return
		}
		switch n := r.IntN(8); {
		case n < 4:
			p.link = Link{RTT: p.upTo(400 * time.Millisecond), Jitter: p.upTo(60 * time.Millisecond), Loss: r.Float64() / 4, Duplicate: 0.05, Reorder: 0.05}
		case n < 7:
			p.downUntil = c.Now() + p.upTo(8*time.Second)
		default:
			d.lie = func(b []byte) []byte {
				b[r.IntN(len(b))] ^= 1 << r.IntN(8)
				return b
			}
		}
		c.troubleDirect()
	})
}

// judgeHints fails if a client has stopped hearing one that never lied. That no hint
// changes a confirmed tick is for judgeChecksums.
func (r *run[W, I]) judgeHints() error {
	for _, c := range r.clients {
		for _, other := range c.direct.shunned {
			if !r.clients[other].direct.lied {
				return fmt.Errorf("client %d stopped hearing client %d, whose hints were true", c.index, other)
			}
		}
	}
	return nil
}
