package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// host drives one room's state machine: it gives it a lock, a clock and a disk.
// Hosts share nothing but counters, so a busy or broken one holds up no other.
type host struct {
	server  *Server
	name    string
	listed  string // under which the server keeps it; guarded by the server's lock
	config  RoomConfig
	created bool // by CreateRoom
	log     *slog.Logger
	work    sync.WaitGroup // the machine's background jobs
	over    atomic.Bool    // takes no new clients
	turns   atomic.Uint64  // odd while do holds mu, for the watchdog
	wake    chan struct{}
	gone    chan struct{} // closed when the machine has been called for the last time

	mu             sync.Mutex
	machine        *room.Room // nil until the first player has said which game it is
	due            time.Duration
	ended          bool // the machine must not be called again
	connections    map[*connection]struct{}
	secrets        map[wire.Secret]struct{}
	counted        room.Stats      // what the metrics have seen
	sent, received flow            // what they have not
	draining       bool            // it keeps no place for a client who may come back for the result
	match          *record         // the present one
	noted          [2]string       // the ids by which the fleet finds it, the newer first
	reported       <-chan struct{} // closed when the results so far are out
}

// errOver tells a client's goroutine that it came a moment too late for a room.
var errOver = errors.New("the room is over")

func newHost(s *Server, name string, c RoomConfig, created bool) *host {
	log := s.log.With("room", name)
	none := make(chan struct{})
	close(none)
	h := &host{
		server: s, name: name, config: c, created: created, log: log,
		wake:        make(chan struct{}, 1),
		gone:        make(chan struct{}),
		due:         s.now() + cmp.Or(c.StartTimeout, 10*time.Minute),
		connections: map[*connection]struct{}{},
		secrets:     map[wire.Secret]struct{}{},
		reported:    none,
	}
	h.match = h.newRecord()
	return h
}

// run is the room's clock. It returns when the room is empty and its files are whole.
func (h *host) run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		due, ended := h.advance()
		if ended {
			break
		}
		timer.Reset(due - h.server.now())
		select {
		case <-timer.C:
		case <-h.wake:
		}
	}
	close(h.gone)
	h.server.metrics.count(&h.counted, room.Stats{})
	h.forgetSecrets()
	h.server.fleet.forget(h)
	h.report()
	<-h.reported
	h.awaitWork()
}

// awaitWork waits for the jobs that the machine left behind. Nothing can stop a
// referee that is stuck in the game's code, and it must not keep the room's place.
func (h *host) awaitWork() {
	done := make(chan struct{})
	go func() {
		h.work.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(2 * time.Second):
		h.log.Error("the referee is stuck, and is left behind")
	}
}

func (h *host) advance() (due time.Duration, ended bool) {
	h.do(func() {
		now := h.server.now()
		switch {
		case now < h.due:
		case h.machine == nil:
			h.ended = true // nobody came
		default:
			if h.match.started {
				h.server.metrics.lateness.Observe((now - h.due).Seconds())
			}
			h.machine.Advance(now)
			h.due = h.machine.Due()
			h.count()
			if h.machine.Final() {
				h.over.Store(true)
			}
			// The result need not wait for a client that may or may not come back for it. It
			// does wait for those who are here, since the program may exit in OnResult.
			if h.machine.Deserted() {
				h.report()
				if h.draining {
					h.closeNow()
				}
			}
		}
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.due, h.ended
}

// do runs f under the room's lock, unless the room has ended. A panic ends this
// room alone.
func (h *host) do(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ended {
		return
	}
	h.turns.Add(1)
	defer h.turns.Add(1)
	defer func() {
		if v := recover(); v != nil {
			h.crash(v, debug.Stack())
		}
		if h.ended {
			h.over.Store(true)
			h.rouse()
		}
	}()
	f()
	if h.machine == nil || h.ended {
		return
	}
	h.noteMatch()
	if h.machine.Done() {
		if h.match.moved = h.machine.Moved(); h.match.moved && h.match.started {
			h.server.metrics.moves.WithLabelValues("out").Inc()
			h.log.Info("match handed over", "match", h.match.id, "tick", h.machine.Stats().Tick)
		}
		h.count()
		h.ended = true
	} else if due := h.machine.Due(); due < h.due {
		h.due = due
		h.rouse()
	}
}

// count brings the metrics up to date.
func (h *host) count() {
	m := h.server.metrics
	m.count(&h.counted, h.machine.Stats())
	h.sent.flush(m.sent, m.sentBytes)
	h.received.flush(m.received, m.receivedBytes)
}

func (h *host) rouse() {
	select {
	case h.wake <- struct{}{}:
	default:
	}
}

// crash ends a room whose machine can no longer be trusted.
func (h *host) crash(value any, stack []byte) {
	h.log.Error("room panicked", "panic", value, "stack", string(stack))
	h.ended = true
	h.match.summary = room.Summary{Basis: room.None}
	h.match.summary.Result = wire.Result{Outcome: wire.Crashed, Tick: h.counted.Tick, Reason: fmt.Sprint(value)}
	for c := range h.connections {
		c.link.Close(wire.Failed, "the room failed on the server")
	}
}

// background is the machine's wire.Go.
func (h *host) background(work, done func()) {
	h.work.Go(func() {
		defer func() {
			if v := recover(); v != nil {
				stack := debug.Stack()
				h.do(func() { h.crash(v, stack) })
			}
		}()
		work()
		h.do(done)
	})
}

func (h *host) join(link wire.Link, hello *wire.Hello, a room.Admission) (c *connection, err error) {
	err = errOver
	h.do(func() {
		// This is the answer if the machine panics. Trying again would repeat that.
		err = wire.Errorf(wire.Failed, "the room failed on the server")
		switch {
		case h.over.Load():
			err = errOver
		case h.machine != nil && (hello.Spectate || !h.machine.Forsaken(hello)):
			c, err = h.connect(link, hello, a)
		case hello.Spectate:
			err = wire.Errorf(wire.Gone, "no player has joined the room yet")
		default:
			c, err = h.connectFirst(link, hello, a)
		}
	})
	return c, err
}

func (h *host) resume(link wire.Link, hello *wire.Hello, a room.Admission) (c *connection, err error) {
	err = errGone
	h.do(func() {
		if h.machine.Knows(hello.Secret) {
			c, err = h.connect(link, hello, a)
		}
	})
	return c, err
}

// connectFirst makes the machine. If its first player is refused after all, the
// room is as if that player had never come.
func (h *host) connectFirst(link wire.Link, hello *wire.Hello, a room.Admission) (c *connection, err error) {
	before := h.machine
	h.machine, err = h.newMachine(hello)
	if err == nil {
		c, err = h.connect(link, hello, a)
	}
	if err != nil {
		h.machine, h.ended = before, !h.created
		return nil, err
	}
	h.server.roomsMade.Add(1)
	return c, nil
}

func (h *host) newMachine(hello *wire.Hello) (m *room.Room, err error) {
	server := &h.server.config
	c := h.config.rules(&server.Limits, hello.Wish)
	if c.Referee, err = refereeOf(server.Referees, &hello.Game); err != nil {
		return nil, err
	}
	c.Game = hello.Game
	if c.Referee != nil {
		c.Game = c.Referee.Game // with a schema that no client made up
	}
	c.Setup.Seed = cmp.Or(c.Setup.Seed, rand.Uint64())
	moving := hello.Term.Match != ""
	if moving {
		c = room.Config{Game: c.Game, Referee: c.Referee} // the match brings its own rules
	} else if err := h.config.startFrom(&c, hello); err != nil {
		return nil, err
	}
	c.Fleet = h.fleet()
	c.TagKey, c.ShareTags = server.TokenKey, len(server.TokenKey) > 0 || c.ShareIDs || h.config.AllowSaves || c.Origin.Tick > 0
	c.Origin.Strict = c.Origin.World != nil && (server.takesTokens() || server.Admit != nil)
	c.KeepEmpty = h.created
	c.ShareReports = server.Record == ""
	c.Maps = hello.Uses.Has(wire.Maps)
	// A host could undo the server's own choices.
	c.Lobby = c.Lobby || hello.Uses.Has(wire.Lobbies) && h.config.Players == 0 && len(h.config.Settings) == 0
	if h.config.Rematch {
		c.NextSeed = rand.Uint64
	}
	c.Go = h.background
	c.Hooks = room.Hooks{
		Started: h.started,
		Begin: func(tick int64, snapshot []byte) {
			h.match.files.Begin(m.Game(), m.Setup(), tick, snapshot, m.Builds()...)
		},
		Event: h.event,
		Finished: func(s room.Summary) {
			h.match.summary = s
			if c.Fleet != nil && !s.Elsewhere {
				h.server.fleet.finish(s.Match)
			}
			if m.Final() {
				h.over.Store(true)
			}
		},
		Rematch: func() {
			h.report()
			h.match = h.newRecord()
		},
	}
	if server.OnMessage != nil {
		c.Hooks.Message = h.screen
	}
	if server.Record != "" {
		c.Hooks.Record = func(t *match.Tick, checksum uint64, agreed bool) { h.match.files.Tick(t, checksum, agreed) }
		c.Hooks.Keyframe = func(tick int64, snapshot []byte) { h.match.files.Keyframe(tick, snapshot) }
		c.Hooks.Report = func(r *match.Report) { h.match.files.Report(r) }
	}
	if moving {
		m, err = room.Muster(c, hello.Term.Match, h.server.now())
	} else {
		m, err = room.New(c, h.server.now())
	}
	if err != nil {
		return nil, wire.Errorf(wire.Protocol, "cannot make the room: %v", err)
	}
	return m, nil
}

func (h *host) started() {
	m, record := h.machine, h.match
	record.started = true
	record.first, record.brought = m.First()
	record.id, record.term = m.Match()
	rules := m.Rules()
	if record.term == 1 {
		h.log.Info("match started", "game", rules.Game.Name, "version", rules.Game.Version, "slots", rules.Setup.Slots, "refereed", rules.Referee != nil)
		return
	}
	h.config.Linger = rules.Linger
	h.server.list(h)
	h.indexSecrets(m.Secrets()...) // a seat key comes with nothing else to find the room by
	h.server.metrics.moves.WithLabelValues("in").Inc()
	h.log.Info("match taken over", "match", record.id, "term", record.term, "tick", m.Stats().Tick)
}

func (h *host) event(e room.Event) {
	switch e.Kind {
	case room.Kicked:
		h.kicked(e.Slot, e.Code, e.Reason)
	case room.Stays:
		h.log.Warn("match not handed over: it stays until its end, as its clients reach no successor that takes it, or one is too old to move", "match", h.match.id)
	case room.Desynced:
		h.log.Warn("desync", "tick", e.Tick, "slot", e.Slot)
	case room.Paused, room.Resumed:
		h.log.Debug(e.Kind.String(), "tick", e.Tick, "slot", e.Slot)
	default:
		h.log.Info(e.Kind.String(), "tick", e.Tick, "slot", e.Slot)
	}
}

func (h *host) kicked(slot int, code wire.Code, reason string) {
	h.server.metrics.refusals.WithLabelValues(code.String()).Inc()
	if h.server.refusalLog.Allow() {
		h.log.Warn("disconnected", "slot", slot, "code", code.String(), "reason", reason)
	}
}

// close ends the room at once. With lobbyOnly it spares a running match.
func (h *host) close(lobbyOnly bool) {
	h.do(func() {
		h.draining = true
		if !lobbyOnly || !h.match.started {
			h.closeNow()
		} else {
			h.machine.Drain(errStopping.Reason)
			h.machine.HandOver(h.server.now())
		}
	})
}

func (h *host) closeNow() {
	if h.machine != nil {
		h.machine.Close(h.server.now(), errStopping.Code, errStopping.Reason)
		h.match.moved = h.machine.Moved()
		h.count()
	}
	h.ended = true
}

// stop ends the match at its current tick, and lets the clients have the result.
func (h *host) stop() {
	h.do(func() {
		if h.machine != nil {
			h.machine.Stop(h.server.now(), errStopping.Reason)
		}
	})
}
