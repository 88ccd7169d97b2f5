package room

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// circle is the connections that are introduced to each other, for direct inputs. A client
// learns addresses only while the others learn its own.
type circle struct {
	members, scratch []member
	edition          int64
}

type member struct {
	conn    *Conn
	address wire.Address
}

// calling is a connection's part in that.
type calling struct {
	address func() wire.Address // nil if it can have no direct path
	nonce   wire.Secret
	edition int64 // of the circle that it was told of
}

// acquaint tells the players who have opted in of one another, whenever one comes, goes,
// resumes or moves.
func (r *Room) acquaint() {
	if !r.config.Direct {
		return
	}
	ci := &r.circle
	willing := func(c *Conn) bool {
		return c.calling.address != nil && c.machine.features.Has(wire.Direct) && !c.machine.watches && c.down.ready
	}
	now := ci.scratch[:0]
	for c := range r.roster.conns() {
		if willing(c) && len(now) <= wire.MaxContacts {
			now = append(now, member{c, c.calling.address()})
		}
	}
	ci.scratch = now
	if !slices.Equal(now, ci.members) {
		ci.members, ci.scratch = now, ci.members
		ci.edition++
	}
	for c := range r.roster.conns() {
		if willing(c) && c.calling.edition != ci.edition && c.link.Backlog(wire.Control) <= streamBacklog {
			c.calling.edition = ci.edition
			c.send(&wire.Contacts{List: ci.contactsOf(c)})
		}
	}
}

func (ci *circle) contactsOf(c *Conn) (list []wire.Contact) {
	self := slices.IndexFunc(ci.members, func(m member) bool { return m.conn == c })
	for i, other := range ci.members {
		if self >= 0 && i != self {
			key := pathKey(ci.members[min(i, self)], ci.members[max(i, self)])
			list = append(list, wire.Contact{Slots: other.conn.machine.slots(), Address: other.address, Key: key, Dial: self < i})
		}
	}
	return list
}

// pathKey is new whenever either end has another connection or address, so both start afresh.
func pathKey(a, b member) wire.PathKey {
	text := []byte("lockstep path")
	for _, m := range [...]member{a, b} {
		text = append(append(text, m.conn.calling.nonce[:]...), m.address.IP[:]...)
		text = binary.BigEndian.AppendUint16(text, m.address.Port)
	}
	return sha256.Sum256(text)
}
