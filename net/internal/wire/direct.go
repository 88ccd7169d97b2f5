package wire

import (
	"math"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// MaxContacts is how many other machines one has direct paths to. Each costs it a
// packet a tick, in both directions.
const MaxContacts = 7

const kindContacts = optional + 6

// Address is a UDP address. One of IPv4 is mapped into IPv6.
type Address struct {
	IP   [16]byte
	Port uint16
}

// PathKey is the secret of one direct path, which only its two ends and the room know.
type PathKey [32]byte

// Contact is another machine in the room.
type Contact struct {
	Slots   uint64
	Address Address // from which the room hears it
	Key     PathKey
	Dial    bool // this end opens the path, and the other accepts it
}

// Contacts introduces machines to a client, in place of all earlier ones. It needs the feature Direct.
type Contacts struct{ List []Contact }

func (*Contacts) head() head { return head{kindContacts, Control, 1} }

func (m *Contacts) pack(w *pack.Writer) {
	w.Array(len(m.List))
	for _, c := range m.List {
		w.Array(5)
		w.Uint64(c.Slots)
		w.Bytes(c.Address.IP[:])
		w.Int(int(c.Address.Port))
		w.Bytes(c.Key[:])
		w.Bool(c.Dial)
	}
}

func (m *Contacts) unpack(r *pack.Reader) {
	exactly := func(what string, dst []byte) {
		if n := copy(dst, r.Bytes(what, len(dst))); n != len(dst) {
			r.Failf("the %s has %d bytes, not %d", what, n, len(dst))
		}
	}
	for range r.Array("contacts", match.MaxSlots) {
		var c Contact
		r.Fields("contact", 5)
		c.Slots = r.Uint64()
		exactly("address", c.Address.IP[:])
		c.Address.Port = uint16(r.Int("port", 0, math.MaxUint16))
		exactly("key", c.Key[:])
		c.Dial = r.Bool()
		m.List = append(m.List, c)
	}
}

// Mesh is what a client's [Link] also is if it can have direct paths to other players. They
// end with it. No method blocks or keeps its argument.
type Mesh interface {
	// Meet tries to have a path to each of these, and closes all others.
	Meet(contacts []Contact)
	// Hint sends b unreliably on every path that is open. It may replace one that still waits.
	Hint(b []byte)
}
