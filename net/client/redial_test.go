package client

import (
	"context"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// seeker is a machine that notes why it is refused.
type seeker struct {
	machine
	why *wire.Error
}

func (s *seeker) Refused(_ string, why *wire.Error) { s.why = why }
func (*seeker) Seeks() (wire.Term, bool)            { return wire.Term{}, true }
func (*seeker) State() peer.State                   { return peer.Reconnecting }

type stranger struct{}

func (stranger) Dial(context.Context) (link.Conn, error) { return nil, link.ErrWrongPin }

func TestASuccessorWithAnotherKeyIsNamed(t *testing.T) {
	d, err := newDriver(&Config{}, "")
	if err != nil {
		t.Fatal(err)
	}
	m := new(seeker)
	d.machine, d.way = m, new(way)
	d.redial(&way{address: "next:4433", dialer: stranger{}})
	if m.why == nil || !strings.Contains(m.why.Reason, "next:4433 has another TLS key, or another fleet key") {
		t.Errorf("got %v", m.why)
	}
}
