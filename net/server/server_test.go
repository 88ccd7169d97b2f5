package server_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

var game = nettest.Game()

func get(s *nettest.Server, path string) (status int, body string) {
	w := httptest.NewRecorder()
	s.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w.Code, w.Body.String()
}

func metric(t *testing.T, s *nettest.Server, name string) float64 {
	t.Helper()
	_, body := get(s, "/metrics")
	m := regexp.MustCompile(`(?m)^lockstep_` + regexp.QuoteMeta(name) + ` (\S+)$`).FindStringSubmatch(body)
	if m == nil {
		t.Fatalf("no metric %s", name)
	}
	value, _ := strconv.ParseFloat(m[1], 64)
	return value
}

// refused checks that a dial fails with a code and one line that has a phrase.
func refused(t *testing.T, s *nettest.Server, cfg client.Config, code client.Code, phrase string) {
	t.Helper()
	c, err := client.Dial(t.Context(), s.URL(), game, cfg)
	if err == nil {
		c.Close()
	}
	wantError(t, err, code, phrase)
}

func wantError(t *testing.T, err error, code client.Code, phrase string) {
	t.Helper()
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Code != code || !strings.Contains(e.Reason, phrase) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %#v (%v), want the code %q and %q", errors.Unwrap(err), err, code, phrase)
	}
}

// sit joins a room and never starts to play.
func sit(t *testing.T, s *nettest.Server, cfg client.Config) *nettest.Client {
	t.Helper()
	c, err := client.Dial(t.Context(), s.URL(), game, cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func TestMatchIsRecordedCountedAndFreed(t *testing.T) {
	nettest.NoLeaks(t)
	const room = `../../x" level=ERROR msg="forged`
	dir, log := filepath.Join(t.TempDir(), "a", "b"), new(nettest.Log)
	s := nettest.Listen(t, server.Config{Record: dir, Logger: slog.New(slog.NewTextHandler(log, nil))})
	a := nettest.Join(t, s.URL(), game, client.Config{Room: room, Ticks: 60, Record: t.TempDir()})
	b := nettest.Join(t, s.URL(), game, client.Config{Room: room})
	if err := a.Send([]byte("hello")); err != nil {
		t.Fatal(err)
	}
	own := a.Finish(client.Completed)
	b.Finish(client.Completed)

	r := s.Result()
	if r.Room != room || r.Outcome != server.Completed || r.Ticks != 60 || r.Agreed != 60 || own.Agreed != 60 || r.Checksum != own.Checksum || len(r.Desyncs) != 0 || r.RecordError != nil {
		t.Errorf("the server has %+v, a client %+v", r, own)
	}
	if w := b.World(); w.Commands != 1 || w.Joined != 2 {
		t.Errorf("the last world is %+v", w)
	}
	for _, path := range []string{r.Replay, own.Replay} {
		if v := nettest.Verify(t, path); v.Cut || v.LastTick != 60 || v.Checksum != r.Checksum {
			t.Errorf("%s: %+v", path, v)
		}
	}
	if filepath.Dir(r.Replay) != dir || strings.Contains(log.String(), `msg="forged`) {
		t.Errorf("the room's name escaped: %s\n%s", r.Replay, log)
	}

	nettest.Await(t, "an empty server", func() bool { return s.Stats() == server.Stats{RoomsUsed: 1, Healthy: true, Ready: true} })
	if _, body := get(s, "/metrics"); strings.Contains(body, "forged") {
		t.Error("the room's name is in the metrics")
	}
	for name, least := range map[string]float64{
		"ticks_total": 60, "inputs_total": 1, "commands_total": 1, `matches_total{outcome="completed"}`: 1,
		"tick_lateness_seconds_count": 1, "sent_bytes_total": 1000, "received_bytes_total": 1000,
		"sent_datagrams_total": 1, "received_datagram_bytes_total": 1,
	} {
		if got := metric(t, s, name); got < least {
			t.Errorf("%s is %v, want at least %v", name, got, least)
		}
	}
}

func TestFailingDiskStopsNoMatch(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "replays")
	s := nettest.Listen(t, server.Config{Record: dir})
	if err := errors.Join(os.Remove(dir), os.WriteFile(dir, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	nettest.Join(t, s.URL(), game, client.Config{Players: 1, Ticks: 20}).Finish(client.Completed)
	if r := s.Result(); r.RecordError == nil || r.Replay != "" || metric(t, s, "record_errors_total") != 1 {
		t.Errorf("got %+v", r)
	}
}

// saboteur is the game, but wrong on tick 20 until it is repaired.
func saboteur(w *nettest.World, tick int64) {
	if tick == 20 {
		w.Digest++
	}
}

func TestRefereeRepairsAndTheServerSavesTheReport(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Record: t.TempDir(), Referees: []server.Referee{server.NewReferee(game)}})
	good := nettest.Join(t, s.URL(), game, client.Config{Ticks: 120})
	bad := nettest.Join(t, s.URL(), nettest.Game(saboteur), client.Config{Record: t.TempDir()})
	good.Finish(client.Completed)
	bad.Finish(client.Completed)
	r := s.Result()
	if len(r.Desyncs) != 1 || r.Desyncs[0].Tick != 20 || !slices.Equal(r.Desyncs[0].Slots, []int{bad.Slot()}) || !strings.HasSuffix(r.Desyncs[0].Report, ".desync") {
		t.Fatalf("got %+v", r)
	}
	if v := nettest.Verify(t, r.Replay); v.Checksum != r.Checksum || bad.Stats().Repairs != 1 || metric(t, s, "desyncs_total") != 1 {
		t.Errorf("got %+v and %+v", v, bad.Stats())
	}
}

func TestClientsSaveTheReportOfAServerThatCannot(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{})
	good := nettest.Join(t, s.URL(), game, client.Config{Record: t.TempDir()})
	nettest.Join(t, s.URL(), nettest.Game(saboteur), client.Config{})
	if err := good.Wait(); err != nil {
		t.Fatal(err)
	}
	r := good.Result()
	if r.Outcome != client.Undecided || len(r.Desyncs) != 1 || r.Desyncs[0].Tick != 20 {
		t.Fatalf("got %+v", r)
	}
	if info, err := os.Stat(r.Desyncs[0].Report); err != nil || info.Size() == 0 {
		t.Errorf("no report: %v", err)
	}
}

func TestBrokenRefereesDelayNoOtherRoom(t *testing.T) {
	t.Parallel()
	var stuck atomic.Bool
	release := make(chan struct{})
	hanging := nettest.Game(func(*nettest.World, int64) { stuck.Store(true); <-release })
	panicking := nettest.Game(func(_ *nettest.World, tick int64) {
		if tick == 5 {
			panic("the referee's own fault")
		}
	})
	hanging.Name, panicking.Name = "hanging", "panicking"
	s := nettest.Listen(t, server.Config{Referees: []server.Referee{server.NewReferee(hanging), server.NewReferee(panicking)}})
	defer close(release)
	for _, name := range []string{hanging.Name, panicking.Name} {
		g := game
		g.Name = name
		nettest.Join(t, s.URL(), g, client.Config{Room: name, Players: 1})
	}
	if r := s.Result(); r.Room != "panicking" || r.Outcome != server.Crashed {
		t.Errorf("got %+v", r)
	}
	nettest.Await(t, "the referee to hang", stuck.Load)
	nettest.Join(t, s.URL(), game, client.Config{Players: 1, Ticks: 30}).Finish(client.Completed)
	s.Result()
	s.Close()
	if r := s.Result(); r.Room != "hanging" || r.Outcome != server.Stopped {
		t.Errorf("got %+v", r)
	}
}

func TestPanicInARoomEndsThatRoomAlone(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{})
	other := nettest.Join(t, s.URL(), game, client.Config{Players: 1})
	trapped := nettest.Join(t, s.URL(), game, client.Config{Room: "trapped", Players: 1})
	trapped.Advance(1)
	s.InRoom("trapped", func() { panic("inside the room") })
	wantError(t, trapped.Wait(), client.Failed, "the room failed")
	other.Advance(20)
	nettest.Await(t, "the room to be freed", func() bool { return s.Stats().Rooms == 1 })
}

func TestShutdownLetsMatchesFinish(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Record: t.TempDir()})
	p := nettest.Join(t, s.URL(), game, client.Config{Players: 1, Slots: 2})
	p.Advance(5)
	waiting := nettest.Join(t, s.URL(), game, client.Config{Room: "lobby"})
	done := make(chan error, 1)
	go func() { done <- s.Shutdown(t.Context()) }()

	wantError(t, waiting.Wait(), client.Shutdown, "shutting down")
	refused(t, s, client.Config{Room: "new"}, client.Shutdown, "shutting down")
	if s.CreateRoom("new", server.RoomConfig{}) == nil {
		t.Error("a draining server made a room")
	}
	ready, _ := get(s, "/readyz")
	healthy, _ := get(s, "/healthz")
	if ready != http.StatusServiceUnavailable || healthy != http.StatusOK {
		t.Errorf("while draining, /readyz is %d and /healthz %d", ready, healthy)
	}
	p.Advance(20)
	p.Close()
	if err := <-done; err != nil {
		t.Error(err)
	}
	if r := s.Result(); r.Outcome != server.Abandoned || r.Agreed < 25 || r.Checksum == 0 || nettest.Verify(t, r.Replay).Cut {
		t.Errorf("got %+v", r)
	}
}

func TestShutdownStopsMatchesAfterTheGraceTime(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Record: t.TempDir()})
	p := nettest.Join(t, s.URL(), game, client.Config{Players: 1})
	p.Advance(10)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := s.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	own, r := p.Finish(client.Stopped), s.Result()
	if v := nettest.Verify(t, r.Replay); v.Cut || v.LastTick < own.Ticks || r.Outcome != server.Stopped {
		t.Errorf("got %+v, %+v and %+v", own, r, v)
	}
}

func TestCloseEndsEverythingAndKeepsTheReplay(t *testing.T) {
	nettest.NoLeaks(t)
	s := nettest.Listen(t, server.Config{Record: t.TempDir(), Limits: server.Limits{HelloTimeout: time.Hour}})
	p := nettest.Join(t, s.URL(), game, client.Config{Players: 1})
	p.Advance(10)
	silent := connect(t, s)
	nettest.Await(t, "the silent connection", func() bool { return s.Stats().Connections == 2 })
	if err := errors.Join(s.CreateRoom("unused", server.RoomConfig{}), s.Close(), s.Close()); err != nil {
		t.Fatal(err)
	}
	wantError(t, p.Wait(), client.Shutdown, "shutting down")
	wantClosed(t, silent, "shutdown", "shutting down")
	if v := nettest.Verify(t, s.Result().Replay); v.Cut || v.LastTick < 10 {
		t.Errorf("got %+v", v)
	}
	if status, _ := get(s, "/healthz"); status != http.StatusServiceUnavailable {
		t.Errorf("a closed server's health is %d", status)
	}
}

// elsewhere is a socket that only claims to have a public address.
type elsewhere struct{ net.PacketConn }

func (elsewhere) LocalAddr() net.Addr { return &net.UDPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 1} }

func TestBadConfigurationsAreRefusedBeforeBinding(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	nameless := game
	nameless.Name = ""
	for _, c := range []struct {
		config server.Config
		phrase string
	}{
		{server.Config{Address: ":0"}, "--open"},
		{server.Config{Address: "[::]:0"}, "--open"},
		{server.Config{Address: "192.0.2.1:0"}, "--token-key"},
		{server.Config{PacketConn: elsewhere{}}, "not a loopback"},
		{server.Config{Address: "127.0.0.1"}, "bad address"},
		{server.Config{PublicAddress: "play.example:"}, "HOST:PORT"},
		{server.Config{PublicAddress: "https://play.example"}, "HOST:PORT"},
		{server.Config{PublicAddress: "4433"}, "HOST:PORT"},
		{server.Config{TokenAudience: "eu"}, "needs a token key"},
		{server.Config{TokenKey: []byte{}}, "at least 32"},
		{server.Config{TokenKey: key, Open: true}, "both"},
		{server.Config{CertFile: file}, "needs its key"},
		{server.Config{CertFile: file, KeyFile: file}, "TLS certificate"},
		{server.Config{Record: filepath.Join(file, "sub")}, "file"},
		{server.Config{Origins: []string{"play.example"}}, "bad origin"},
		{server.Config{Referees: []server.Referee{server.NewReferee(nameless)}}, "referee"},
		{server.Config{Referees: []server.Referee{{}}}, "NewReferee"},
		{server.Config{Limits: server.Limits{Rooms: -1}}, "rooms is negative"},
		{server.Config{Limits: server.Limits{CommandSize: 1 << 30}}, "MaxCommand"},
		{server.Config{Room: server.RoomConfig{Players: 3, Slots: 2}}, "Slots"},
		{server.Config{Room: server.RoomConfig{Policy: 2}}, "policy"},
		{server.Config{Room: server.RoomConfig{Timeout: time.Minute}}, "at most 5s"},
	} {
		if c.config.Address == "" {
			c.config.Address = "127.0.0.1:0"
		}
		s, err := server.Listen(c.config)
		if err == nil {
			s.Close()
		}
		if err == nil || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("got %v, want %q", err, c.phrase)
		}
	}
}
