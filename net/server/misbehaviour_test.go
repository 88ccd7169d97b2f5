package server_test

import (
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/internal/quiclink"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/net/server"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// connect opens a connection that says nothing by itself.
func connect(t *testing.T, s *nettest.Server) link.Conn {
	t.Helper()
	conn, err := (&quiclink.Dialer{URL: must(link.ParseURL(s.URL()))}).Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(wire.Left, "") })
	return conn
}

// lanes opens the lanes and returns the one for control messages.
func lanes(t *testing.T, conn link.Conn) (control io.ReadWriter) {
	for lane := range byte(wire.Lanes) {
		stream := must(conn.OpenStream(t.Context()))
		must(stream.Write([]byte{lane}))
		if wire.Lane(lane) == wire.Control {
			control = stream
		}
	}
	return control
}

func hello(edit func(*wire.Hello)) []byte {
	h := wire.Hello{Game: must(bind.Game(game)).Game}
	edit(&h)
	return wire.AppendFrame(nil, h.Append(nil))
}

// enter joins the default room as a player, and waits for the welcome.
func enter(t *testing.T, conn link.Conn) io.ReadWriter {
	control := lanes(t, conn)
	must(control.Write(hello(func(*wire.Hello) {})))
	must(wire.ReadFrame(control, nil, wire.MaxFrame))
	return control
}

func wantClosed(t *testing.T, conn link.Conn, code, phrase string) {
	t.Helper()
	select {
	case <-conn.Done():
	case <-time.After(nettest.Patience):
		t.Fatal("the connection is still open")
	}
	if e, ok := errors.AsType[*wire.Error](conn.Err()); !ok || e.Code.String() != code || !strings.Contains(e.Reason, phrase) {
		t.Errorf("closed with %#v, want the code %q and %q", conn.Err(), code, phrase)
	}
}

func TestMisbehaviourAffectsOnlyTheSender(t *testing.T) {
	s := nettest.Listen(t, server.Config{
		Room:   server.RoomConfig{Players: 2, Slots: 16},
		Limits: server.Limits{HelloTimeout: 2 * time.Second},
	})
	players := []*nettest.Player{nettest.Join(t, s.URL(), game, client.Config{}), nettest.Join(t, s.URL(), game, client.Config{})}
	players[0].Advance(10)

	random := rand.NewChaCha8([32]byte{})
	garbage := func(n int) []byte {
		b := make([]byte, n)
		random.Read(b)
		return b
	}
	huge := binary.BigEndian.AppendUint32(nil, 1<<32-1)
	cases := []struct {
		name, code, phrase string
		act                func(conn link.Conn)
	}{
		{"nothing", "timeout", "no hello within 2s", func(link.Conn) {}},
		{"half a hello", "timeout", "no hello", func(c link.Conn) { lanes(t, c).Write(hello(func(*wire.Hello) {})[:9]) }},
		{"no such lane", "protocol", "lane 200", func(c link.Conn) { must(c.OpenStream(t.Context())).Write([]byte{200}) }},
		{"garbage for a hello", "protocol", "", func(c link.Conn) { lanes(t, c).Write(wire.AppendFrame(nil, append([]byte{0xc1}, garbage(500)...))) }},
		{"an oversized hello", "limit", "4294967295 bytes", func(c link.Conn) { lanes(t, c).Write(huge) }},
		{"a line break in the room's name", "protocol", "", func(c link.Conn) { lanes(t, c).Write(hello(func(h *wire.Hello) { h.Room = "a\nb" })) }},
		{"a guessed secret", "gone", "cannot resume", func(c link.Conn) { lanes(t, c).Write(hello(func(h *wire.Hello) { h.Secret[0] = 1 })) }},
		{"an oversized message", "limit", "4294967295 bytes", func(c link.Conn) { enter(t, c).Write(huge) }},
		{"garbage for a message", "protocol", "", func(c link.Conn) { enter(t, c).Write(wire.AppendFrame(nil, append([]byte{0xc1}, garbage(500)...))) }},
		{"a lane closed early", "protocol", "lane was closed", func(c link.Conn) { enter(t, c).(io.Closer).Close() }},
		{"a flood of garbage datagrams", "", "", func(c link.Conn) {
			enter(t, c)
			for i := 0; i < 20_000 && c.SendDatagram(garbage(1+i%200)) == nil; i++ {
			}
		}},
	}
	conns := make([]link.Conn, len(cases))
	for i, c := range cases {
		conns[i] = connect(t, s)
		c.act(conns[i])
	}
	stranger := must(net.Dial("udp", s.Addr().String()))
	defer stranger.Close()
	for i := range 2000 {
		stranger.Write(garbage(1 + i%1300))
	}
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if c.code == "" { // whichever rule it breaks first
				<-conns[i].Done()
				if e, ok := errors.AsType[*wire.Error](conns[i].Err()); ok && e.Code == wire.Limit {
					return
				}
				c.code = "protocol"
			}
			wantClosed(t, conns[i], c.code, c.phrase)
		})
	}

	for _, p := range players {
		p.Advance(30)
		if s, w := p.Stats(), p.World(); s.Desyncs != 0 || s.Reconnects != 0 || s.Rollbacks == 0 || w.Dropped != 0 || w.Joined != 2 {
			t.Errorf("slot %d was disturbed: %+v, %+v", p.Slot(), s, w)
		}
	}
	nettest.Await(t, "only the players to be left", func() bool { return s.Stats().Connections == 2 })
}

// repeater is a connection's second mouth: it says every datagram many times.
type repeater struct{ link.Conn }

func (r repeater) SendDatagram(b []byte) (err error) {
	for i := 0; i < 500 && err == nil; i++ {
		err = r.Conn.SendDatagram(b)
	}
	return err
}

func TestFloodOfValidDatagramsAffectsOnlyTheSender(t *testing.T) {
	s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Players: 1, Slots: 2}})
	p := nettest.Join(t, s.URL(), game, client.Config{})
	p.Advance(10)
	conn := connect(t, s)
	nettest.Drive(t, repeater{conn})
	wantClosed(t, conn, "limit", "datagrams")
	p.Advance(30)
	if stats := p.Stats(); stats.Desyncs != 0 || stats.Reconnects != 0 || metric(t, s, `refusals_total{reason="limit"}`) != 1 {
		t.Errorf("got %+v", stats)
	}
}
