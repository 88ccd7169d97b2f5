package client_test

import (
	"crypto/x509"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

func TestASlotMovesToTCPAndBack(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TCP: true, Open: true})
	udp, err := impair.Listen(impair.Link{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { udp.Close() })
	// The lag lets QUIC win whenever it works, also on a busy machine.
	tcp, err := impair.NewRelay(s.Addr().String(), impair.Link{RTT: 100 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tcp.Close() })
	a := nettest.Join(t, s.URL(), nettest.Game(), client.Config{Transport: client.TCP})
	b := nettest.Join(t, s.URL(), nettest.Game(), client.Config{PacketConn: udp, WebSocketURL: tcp.URL()})
	for i, want := range []client.Transport{client.QUIC, client.TCP, client.QUIC} {
		udp.SetDown(want == client.TCP)
		tcp.SetDown(i == 2)
		if err := b.Send([]byte{1}); i > 0 && err != nil {
			t.Fatal(err)
		}
		nettest.Await(t, "a connection over "+string(want), func() bool { return b.Stats().Transport == want })
		b.Advance(20)
		inTime := func() int64 { s := b.Stats(); return s.Inputs - s.LateInputs }
		before := inTime()
		nettest.Await(t, "inputs that count", func() bool { return inTime() > before })
	}
	nettest.Await(t, "the commands", func() bool { return a.World().Commands >= 3 })
	stats, w := a.Stats(), a.World()
	if stats.Transport != client.TCP || stats.SentBytes < 1000 || stats.Desyncs != 0 || w.Joined != 2 || w.Left != 0 || w.Commands != 3 || b.Slot() != 1 {
		t.Errorf("the other player has %+v and %+v", stats, w)
	}
}

func TestAMatchThroughAReverseProxy(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TCP: true, Open: true, Record: t.TempDir(), Room: server.RoomConfig{Players: 1, Slots: 2, Ticks: 150}})
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Addr().String()}))
	defer proxy.Close()
	a := nettest.Join(t, s.URL(), nettest.Game(), client.Config{Transport: client.QUIC})
	a.Advance(1)
	through := client.Config{Transport: client.TCP, WebSocketURL: " ws://" + proxy.Listener.Addr().String() + "/game/{host}/{port}\r\n"}
	b := nettest.Join(t, s.URL(), nettest.Game(), through)
	_, err := client.Dial(t.Context(), s.URL(), nettest.Game(), through)
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Code != client.Full {
		t.Errorf("a third player: %v", err)
	}
	closed := httptest.NewServer(http.NotFoundHandler())
	defer closed.Close()
	if r, err := client.Look(t.Context(), s.URL(), nettest.Game(), through); err != nil || len(r.Seats) != 2 {
		t.Errorf("a look through the proxy: %+v, %v", r, err)
	}
	through.WebSocketURL = "ws://" + closed.Listener.Addr().String()
	if _, err := client.Look(t.Context(), s.URL(), nettest.Game(), through); err == nil {
		t.Error("a look has gone around the proxy")
	}
	if ours, theirs := a.Finish(client.Completed), b.Finish(client.Completed); ours.Checksum != theirs.Checksum {
		t.Errorf("%+v over QUIC, and %+v over TCP", ours, theirs)
	}
	nettest.Verify(t, s.Result().Replay)
}

func TestADialOverTCPSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	s, other := nettest.Listen(t, server.Config{TCP: true, Open: true}), nettest.Listen(t, server.Config{})
	_, wrongPin, _ := strings.Cut(other.URL(), "/pin=")
	bare := "lockstep://" + s.Addr().String()
	x509.SystemCertPool() // or a busy machine reads them on a dial's time
	web := httptest.NewServer(nil)
	defer web.Close()
	for _, c := range []struct{ url, webSocket, want string }{
		{bare + "/pin=" + wrongPin, "", "does not match the pin"},
		{bare + "/pin=" + wrongPin, "wss://" + s.Addr().String(), "not trusted"},
		{bare, "", "not trusted"},
		{other.URL(), "", "with --tcp"},
		{s.URL(), "ws://" + web.Listener.Addr().String(), "404 Not Found"},
		{s.URL(), "ws://play.invalid", "use wss://"},
		{s.URL(), "https://play.invalid", "want wss://"},
	} {
		_, err := client.Dial(t.Context(), c.url, nettest.Game(), client.Config{Transport: client.TCP, WebSocketURL: c.webSocket})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s by %q: got %v, want %q", c.url, c.webSocket, err, c.want)
		}
	}
	if _, err := client.Dial(t.Context(), s.URL(), nettest.Game(), client.Config{Transport: "udp"}); err == nil || !strings.Contains(err.Error(), "auto, quic or tcp") {
		t.Error(err)
	}
}
