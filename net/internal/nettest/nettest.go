// Package nettest is what the tests of servers and clients share: a small game,
// a player for it, and checks that a match really took place.
package nettest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

// Patience bounds every wait. It is far more than any needs, for busy machines.
const Patience = 60 * time.Second

// World depends on every input and command so far.
type World struct {
	Digest                                    uint64
	Commands, Joined, Dropped, Rejoined, Left int32
}

// Input is four bytes.
type Input struct{ Keys uint32 }

// Client is a client of the game.
type Client = client.Client[World, Input]

// Game returns the game. After each step it calls the hooks, which may sabotage it.
func Game(hooks ...func(w *World, tick int64)) sim.Game[World, Input] {
	return sim.Game[World, Input]{
		Name: "digest", Version: "1", TickRate: 60,
		Init: func(w *World, m sim.Match) { w.Digest = m.Seed },
		Step: func(w *World, t *sim.Tick[Input]) {
			changes := [...]*int32{sim.Joined: &w.Joined, sim.Dropped: &w.Dropped, sim.Rejoined: &w.Rejoined, sim.Left: &w.Left}
			for _, p := range t.Players {
				w.Digest = w.Digest*31 + uint64(p.Input.Keys) + 1
				if count := changes[p.Change]; count != nil {
					*count++
				}
			}
			w.Commands += int32(len(t.Commands))
			for _, hook := range hooks {
				hook(w, t.Number)
			}
		},
	}
}

// Server is a server that lasts as long as a test.
type Server struct {
	*server.Server
	t       testing.TB
	results chan server.Result
}

// Listen starts a server on a free loopback port.
func Listen(t testing.TB, c server.Config) *Server {
	t.Helper()
	s := &Server{t: t, results: make(chan server.Result, 64)}
	if c.Address == "" {
		c.Address = "127.0.0.1:0"
	}
	if c.OnResult == nil {
		c.OnResult = func(r server.Result) { s.results <- r }
	}
	var err error
	if s.Server, err = server.Listen(c); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// Result waits for the next match to end.
func (s *Server) Result() server.Result {
	s.t.Helper()
	select {
	case r := <-s.results:
		return r
	case <-time.After(Patience):
		s.t.Fatal("no match ended")
		return server.Result{}
	}
}

// Player plays on a goroutine of its own.
type Player struct {
	*Client
	t    testing.TB
	done chan struct{}
	err  error

	mu     sync.Mutex
	world  World
	events []client.Event
}

// Join dials and plays until the match or the test is over.
func Join(t testing.TB, url string, g sim.Game[World, Input], cfg client.Config) *Player {
	t.Helper()
	c, err := client.Dial(t.Context(), url, g, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return Play(t, c)
}

// Play plays with an input that changes on most ticks, and then closes c.
func Play(t testing.TB, c *Client) *Player {
	p := &Player{Client: c, t: t, done: make(chan struct{})}
	t.Cleanup(func() { <-p.done })
	go func() {
		defer close(p.done)
		defer c.Close()
		ctx, cancel := context.WithTimeout(t.Context(), Patience)
		defer cancel()
		for frame := (client.Frame[World]{}); !frame.Over && p.err == nil; time.Sleep(time.Second / 60) {
			frame, p.err = c.Update(Input{uint32(frame.Tick) + 1})
			p.mu.Lock()
			if frame.Current != nil {
				p.world = *frame.Current
			}
			p.events = append(p.events, frame.Events...)
			p.mu.Unlock()
			if p.err == nil {
				p.err = ctx.Err()
			}
		}
	}()
	return p
}

// World returns the newest world, which may be predicted.
func (p *Player) World() World {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.world
}

// Hear waits until the player has had an event of a kind, and returns the first.
func (p *Player) Hear(kind client.EventKind) client.Event {
	p.t.Helper()
	var first client.Event
	Await(p.t, "the event "+string(kind), func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		i := slices.IndexFunc(p.events, func(e client.Event) bool { return e.Kind == kind })
		if i >= 0 {
			first = p.events[i]
		}
		return i >= 0
	})
	return first
}

// Advance waits until the room has agreed on n more ticks.
func (p *Player) Advance(n int64) {
	p.t.Helper()
	until := p.Stats().Agreed + n
	Await(p.t, "more agreed ticks", func() bool {
		select {
		case <-p.done:
			if p.Stats().Agreed < until {
				p.t.Fatalf("the player stopped at tick %d: %v", p.Stats().Agreed, p.err)
			}
		default:
		}
		return p.Stats().Agreed >= until
	})
}

// Wait returns the error that ended the player's match, once it is closed.
func (p *Player) Wait() error {
	<-p.done
	return p.err
}

// Finish checks that the player reached the end of a real match, with the world
// that the room agreed on.
func (p *Player) Finish(outcome client.Outcome) client.Result {
	p.t.Helper()
	if err := p.Wait(); err != nil {
		p.t.Fatalf("slot %d: %v", p.Slot(), err)
	}
	r, s := p.Result(), p.Stats()
	if r.Outcome != outcome || r.Ticks == 0 || r.Checksum == 0 || p.World().Joined == 0 || s.Verified < r.Ticks || s.Verified == r.Ticks && s.Checksum != r.Checksum {
		p.t.Fatalf("slot %d: want the outcome %s, got %+v with %+v", p.Slot(), outcome, r, s)
	}
	return r
}

// Verify re-simulates a replay of the game.
func Verify(t testing.TB, path string) replays.Result {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := replays.Verify(context.Background(), bytes.NewReader(data), Game())
	if err != nil || r.Compared == 0 {
		t.Fatalf("%s: %+v, %v", path, r, err)
	}
	return r
}

// Await waits until a condition holds.
func Await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for start := time.Now(); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > Patience {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// NoLeaks fails a test that leaves goroutines behind. It must be called first,
// and the test must not be parallel.
func NoLeaks(t testing.TB) {
	before := runtime.NumGoroutine()
	t.Cleanup(func() {
		if err := Leaks(before); err != nil {
			t.Fatal(err)
		}
	})
}

// Leaks returns an error with all stacks if there are more goroutines than before.
func Leaks(before int) error {
	// A goroutine still counts for a moment after it has said that it is done.
	for start := time.Now(); runtime.NumGoroutine() > before; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 2*time.Second {
			stacks := make([]byte, 1<<20)
			return fmt.Errorf("%d goroutines, up from %d:\n%s", runtime.NumGoroutine(), before, stacks[:runtime.Stack(stacks, true)])
		}
	}
	return nil
}

// Log collects a log that several goroutines write.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

// Write appends to the log.
func (l *Log) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(b)
}

// String returns the log so far.
func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
