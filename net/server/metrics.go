package server

import (
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/webhook"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Stats is a server's state at one moment. [Server.Handler] serves more.
type Stats struct {
	// Connections, Rooms, Players and Spectators count those that there are now.
	Connections, Rooms, Players, Spectators int
	// RoomsUsed counts the rooms that a player has ever joined.
	RoomsUsed int64
	// Healthy reports that the server reads its socket and has no stuck room, and
	// Ready that it also takes new rooms.
	Healthy, Ready bool
	// StuckRooms counts the rooms that have been busy with one event for 5 s,
	// which is a fault of the server. Their players are frozen.
	StuckRooms int
	// PendingResults counts the results that [Config.ResultURL] has yet to take.
	PendingResults int
}

// Stats returns the server's state. The numbers of players and spectators may be
// a tick old.
func (s *Server) Stats() Stats {
	stats := Stats{Players: int(s.metrics.players.Load()), Spectators: int(s.metrics.spectators.Load())}
	stats.Connections, _, _ = s.gate.Stats()
	stats.StuckRooms = s.watchdog.stuckRooms()
	stats.PendingResults = s.results.Pending()
	select {
	case <-s.gate.Done():
	default:
		stats.Healthy = stats.StuckRooms == 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stats.Rooms, stats.RoomsUsed = s.roomCount, s.roomsMade.Load()
	stats.Ready = stats.Healthy && !s.draining
	return stats
}

// Handler returns an HTTP handler for operators: Prometheus metrics at /metrics,
// and /healthz and /readyz, which answer 200 or 503. It has no access control.
func (s *Server) Handler() http.Handler {
	probe := func(good func(Stats) bool) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			switch stats := s.Stats(); {
			case good(stats):
				io.WriteString(w, "ok\n")
			case stats.StuckRooms > 0:
				http.Error(w, "a room is stuck", http.StatusServiceUnavailable)
			default:
				http.Error(w, "stopping", http.StatusServiceUnavailable)
			}
		}
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	mux.Handle("GET /healthz", probe(func(s Stats) bool { return s.Healthy }))
	mux.Handle("GET /readyz", probe(func(s Stats) bool { return s.Ready }))
	return mux
}

// metrics has no label whose value a client chooses.
type metrics struct {
	registry            *prometheus.Registry
	players, spectators atomic.Int64

	ticks, inputs, replaced, commands, desyncs, repairs, recordErrors prometheus.Counter
	sent, sentBytes, received, receivedBytes                          prometheus.Counter
	keyErrors                                                         prometheus.Counter
	refusals, matches, moves, posts                                   *prometheus.CounterVec
	lateness                                                          prometheus.Histogram
}

func newMetrics(s *Server) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("lockstep_", m.registry))
	gauge := func(name, help string, value func(Stats) int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value(s.Stats())) })
	}
	counter := func(name, help string) prometheus.Counter {
		return add.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}

	gauge("connections", "Open connections.", func(s Stats) int { return s.Connections })
	gauge("rooms", "Rooms that exist.", func(s Stats) int { return s.Rooms })
	gauge("stuck_rooms", "Rooms that have been busy with one event for 5 s.", func(s Stats) int { return s.StuckRooms })
	gauge("players", "Connected players.", func(s Stats) int { return s.Players })
	gauge("spectators", "Connected spectators.", func(s Stats) int { return s.Spectators })
	gauge("pending_results", "Results that the backend has yet to take.", func(s Stats) int { return s.PendingResults })
	m.ticks = counter("ticks_total", "Confirmed ticks.")
	m.inputs = counter("inputs_total", "Inputs in confirmed ticks.")
	m.replaced = counter("replaced_inputs_total", "Inputs that were replaced because they came late.")
	m.commands = counter("commands_total", "Commands in confirmed ticks.")
	m.desyncs = counter("desyncs_total", "Disagreements about a checksum.")
	m.repairs = counter("repairs_total", "Diverged clients that were sent a world.")
	m.recordErrors = counter("record_errors_total", "Matches with a replay, result or report that could not be written.")
	m.keyErrors = counter("token_key_errors_total", "Failures to renew the public keys of tokens.")
	m.sent = counter("sent_datagrams_total", "Datagrams that rooms sent.")
	m.sentBytes = counter("sent_datagram_bytes_total", "Bytes in the datagrams that rooms sent, without QUIC's overhead.")
	m.received = counter("received_datagrams_total", "Datagrams that rooms received.")
	m.receivedBytes = counter("received_datagram_bytes_total", "Bytes in the datagrams that rooms received, without QUIC's overhead.")
	m.lateness = add.NewHistogram(prometheus.HistogramOpts{
		Name: "tick_lateness_seconds", Help: "How long after its scheduled time a room's tick was handled.",
		Buckets: prometheus.ExponentialBuckets(0.0005, 2, 12),
	})
	add.NewCounterFunc(prometheus.CounterOpts{Name: "sent_bytes_total", Help: "UDP and TCP payload sent on connections."},
		func() float64 { _, sent, _ := s.gate.Stats(); return float64(sent) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "received_bytes_total", Help: "UDP and TCP payload received on connections."},
		func() float64 { _, _, received := s.gate.Stats(); return float64(received) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "lost_log_lines_total", Help: "Log lines that were dropped because the log was stalled or broken."},
		func() float64 { return float64(s.log.Lost()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "certificate_expiry_timestamp_seconds", Help: "When the TLS certificate in use expires, in Unix time."},
		func() float64 {
			c, err := s.certificates.Certificate(time.Now())
			if err != nil {
				return 0
			}
			return float64(c.Leaf.NotAfter.Unix())
		})

	// Series that start at zero let an alert see the first increase.
	m.refusals = add.NewCounterVec(prometheus.CounterOpts{Name: "refusals_total", Help: "Clients refused or disconnected."}, []string{"reason"})
	for code := wire.Protocol; code <= wire.Shutdown; code++ {
		m.refusals.WithLabelValues(code.String())
	}
	m.matches = add.NewCounterVec(prometheus.CounterOpts{Name: "matches_total", Help: "Matches that have ended."}, []string{"outcome"})
	for _, outcome := range []Outcome{Completed, Undecided, Abandoned, Stopped, Crashed} {
		m.matches.WithLabelValues(string(outcome))
	}
	m.moves = add.NewCounterVec(prometheus.CounterOpts{Name: "moves_total", Help: "Matches taken over from another server, and handed over to one."}, []string{"direction"})
	m.moves.WithLabelValues("in")
	m.moves.WithLabelValues("out")
	m.posts = add.NewCounterVec(prometheus.CounterOpts{Name: "result_posts_total", Help: "Results delivered, attempts failed, and results given up."}, []string{"outcome"})
	for _, outcome := range []webhook.Outcome{webhook.Delivered, webhook.Failed, webhook.GivenUp} {
		m.posts.WithLabelValues(string(outcome))
	}
	return m
}

// count adds what has changed in a room since it was last counted.
func (m *metrics) count(last *room.Stats, now room.Stats) {
	add := func(c prometheus.Counter, n int64) {
		if n > 0 {
			c.Add(float64(n))
		}
	}
	add(m.ticks, now.Tick-last.Tick)
	add(m.inputs, now.Inputs-last.Inputs)
	add(m.replaced, now.Replaced-last.Replaced)
	add(m.commands, now.Commands-last.Commands)
	add(m.desyncs, now.Desyncs-last.Desyncs)
	add(m.repairs, now.Repairs-last.Repairs)
	if now.Players != last.Players || now.Spectators != last.Spectators {
		m.players.Add(int64(now.Players - last.Players))
		m.spectators.Add(int64(now.Spectators - last.Spectators))
	}
	*last = now
}

// flow counts one room's datagrams between two ticks, so that rooms do not
// contend for the shared counters.
type flow struct{ datagrams, bytes int }

func (f *flow) add(datagram []byte) { f.datagrams, f.bytes = f.datagrams+1, f.bytes+len(datagram) }

func (f *flow) flush(datagrams, bytes prometheus.Counter) {
	datagrams.Add(float64(f.datagrams))
	bytes.Add(float64(f.bytes))
	*f = flow{}
}
