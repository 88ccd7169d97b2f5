package client

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// scripted is a dialer, and the connection that it makes.
type scripted struct {
	link.Conn
	takes time.Duration
	err   error
	deaf  bool // to a dial's end, as one that has just succeeded is

	dialed, closed bool
}

func (s *scripted) Dial(ctx context.Context) (link.Conn, error) {
	s.dialed = true
	if s.deaf {
		ctx = context.Background()
	}
	select {
	case <-time.After(s.takes):
		return s, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *scripted) Close(wire.Code, string) { s.closed = true }

func TestTheRaceBetweenTransports(t *testing.T) {
	const ms = time.Millisecond
	down, full := errors.New("down"), wire.Errorf(wire.Full, "full")
	silent := scripted{takes: 4000 * ms, err: down}
	for _, c := range []struct {
		name      string
		quic, tcp scripted
		last      Transport
		winner    Transport
		err       error
		took      time.Duration
	}{
		{"both work", scripted{takes: 300 * ms}, scripted{}, "", QUIC, nil, 300 * ms},
		{"a long path", scripted{takes: 600 * ms}, scripted{takes: 1800 * ms}, "", QUIC, nil, 600 * ms},
		{"UDP is dropped", silent, scripted{takes: 150 * ms}, "", TCP, nil, 650 * ms},
		{"UDP is still dropped", silent, scripted{takes: 150 * ms}, TCP, TCP, nil, 200 * ms},
		{"UDP is rejected", scripted{takes: 10 * ms, err: down}, scripted{takes: 150 * ms}, "", TCP, nil, 160 * ms},
		{"both come at once", scripted{takes: 650 * ms}, scripted{takes: 151 * ms, deaf: true}, "", QUIC, nil, 651 * ms},
		{"no TCP port", scripted{takes: 3000 * ms}, scripted{err: down}, "", QUIC, nil, 3000 * ms},
		{"a refusal", scripted{err: full}, scripted{}, "", "", full, 0},
		{"a stranger on the TCP port", silent, scripted{err: link.ErrWrongPin}, "", "", down, 4000 * ms},
		{"a restart, with TCP dropped", scripted{err: down}, silent, QUIC, "", down, 750 * ms},
		{"a restart, with UDP dropped", silent, scripted{err: down}, TCP, "", context.Canceled, 800 * ms},
	} {
		synctest.Test(t, func(t *testing.T) {
			r, start := &race{quic: &c.quic, tcp: &c.tcp, last: c.last}, time.Now()
			conn, err := r.Dial(t.Context())
			want := map[Transport]link.Conn{QUIC: &c.quic, TCP: &c.tcp}[c.winner]
			if conn != want || !errors.Is(err, c.err) || errors.Is(err, link.ErrWrongPin) || time.Since(start) != c.took {
				t.Errorf("%s: %v, %v after %v", c.name, conn, err, time.Since(start))
			}
			if c.tcp.closed != c.tcp.deaf || c.quic.closed || c.tcp.dialed && c.tcp.takes == 0 && c.tcp.err == nil {
				t.Errorf("%s: QUIC is %+v, and TCP %+v", c.name, c.quic, c.tcp)
			}
		})
	}
}

func TestASlowTransportGetsItsTimeAfterAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &race{quic: &scripted{err: errors.New("rejected")}, tcp: &scripted{takes: 2 * time.Second}, last: QUIC}
		for dial := 1; dial <= 4; dial++ {
			if _, err := r.Dial(t.Context()); (err == nil) != (dial >= 3) {
				t.Errorf("dial %d: %v", dial, err)
			}
		}
	})
}

func TestAWebSocketURLServesAnotherServerOnlyIfItNamesIt(t *testing.T) {
	for _, c := range []struct{ given, server, want string }{
		{"", "a:1", "wss://a:1/lockstep"},
		{"wss://proxy/a", "a:1", "wss://proxy/a"},
		{"wss://proxy/a", "b:2", "wss://b:2/lockstep"},
		{"wss://proxy/{host}/{port}", "b:2", "wss://proxy/b/2"},
		{"wss://{host}", "[::1]:2", "wss://[::1]"},
	} {
		r, err := (&Config{WebSocketURL: c.given, dialed: "a:1"}).route(link.URL{Address: c.server})
		if err != nil || r.webSocket.String() != c.want {
			t.Errorf("%q for %s: %v, %v", c.given, c.server, r.webSocket, err)
		}
	}
}
