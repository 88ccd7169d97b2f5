package room

import (
	"testing"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// caller is a puppet with an address, which keeps the contacts that it is sent.
type caller struct {
	*puppet
	address  wire.Address
	contacts []wire.Contact
}

func (c *caller) Send(lane wire.Lane, b []byte) {
	c.puppet.Send(lane, b)
	m, _ := new(wire.Codec).Decode(lane, b)
	if m, ok := m.(*wire.Contacts); ok {
		c.contacts = m.List
	}
}

func (g *rig) call(h wire.Hello, hasSocket bool) *caller {
	n := len(g.puppets) + 1
	c := &caller{puppet: &puppet{ahead: 2}, address: wire.Address{Port: uint16(n)}}
	a := Admission{Secret: wire.Secret{byte(n)}}
	if hasSocket {
		a.Address = func() wire.Address { return c.address }
	}
	h.Game = testGame
	var err error
	if c.Conn, err = g.Join(g.time, c, &h, a); err != nil {
		g.Fatal(err)
	}
	g.puppets = append(g.puppets, c.puppet)
	return c
}

func TestOnlyThoseWhoOptInAreIntroduced(t *testing.T) {
	willing := wire.Hello{Features: wire.Direct}
	for _, direct := range []bool{false, true} {
		g := newRig(t, Config{Players: 4, Direct: direct})
		a, b := g.call(willing, true), g.call(willing, true)
		others := []*caller{g.call(wire.Hello{}, true), g.call(willing, false), g.call(wire.Hello{Features: wire.Direct, Spectate: true}, true)}
		if !direct {
			others = append(others, a, b)
		}
		g.run(3)
		for i, c := range others {
			if len(c.contacts) > 0 {
				t.Errorf("Direct is %v, and client %d was told of %v", direct, i, c.contacts)
			}
		}
		if direct && (len(a.contacts) != 1 || len(b.contacts) != 1 || a.contacts[0].Address != b.address || b.contacts[0].Slots != 1) {
			t.Errorf("the two were told of %v and %v", a.contacts, b.contacts)
		}
	}
}

func TestEachPairHasItsOwnKeyUntilOneMoves(t *testing.T) {
	g, willing := newRig(t, Config{Players: 3, Direct: true}), wire.Hello{Features: wire.Direct}
	a, b, c := g.call(willing, true), g.call(willing, true), g.call(willing, true)
	g.run(2)
	ab, ac, ba := a.contacts[0], a.contacts[1], b.contacts[0]
	if ab.Key != ba.Key || ab.Dial == ba.Dial || ab.Key == ac.Key || b.contacts[1].Key == ac.Key {
		t.Errorf("the contacts are %v and %v", a.contacts, b.contacts)
	}
	b.address.Port = 99
	g.run(1)
	if moved := a.contacts[0]; moved.Address != b.address || moved.Key == ab.Key || moved.Key != b.contacts[0].Key || a.contacts[1] != ac {
		t.Errorf("after a move they are %v and %v", a.contacts, b.contacts)
	}
	g.Disconnected(g.time, c.Conn, false)
	if g.run(1); len(a.contacts) != 1 {
		t.Errorf("one who is gone is still in %v", a.contacts)
	}
}
