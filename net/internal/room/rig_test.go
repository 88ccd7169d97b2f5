package room

import (
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// These tests speak the protocol by hand, to do what no real client would.
// Whole matches are played in package netsim.

var testGame = match.Game{Name: "test", Version: "1", TickRate: 50, InputSize: 1}

const period = 20 * time.Millisecond

type rig struct {
	*testing.T
	*Room
	time     time.Duration
	jobs     []func()
	stalled  bool // jobs do not finish
	inputs   [2]wire.Inputs
	puppets  []*puppet
	recorded int64
	results  []wire.Result
}

// puppet is a client that sends its inputs some ticks ahead, and checksums that
// are the ticks' numbers.
type puppet struct {
	*Conn
	welcome   wire.Welcome
	roster    wire.Roster
	charter   wire.Charter
	pass      wire.Pass
	held      int64 // the edition of the charter that the room knows of
	closed    *wire.Error
	datagrams int
	seq       uint16
	ahead     int64
	checked   int64
	match     int64
	mute      bool
	idle      bool // its game stands still
	behind    bool // it acknowledges nothing
}

func (p *puppet) Datagram([]byte)       { p.datagrams++ }
func (p *puppet) Backlog(wire.Lane) int { return 0 }

func (p *puppet) Close(code wire.Code, reason string) {
	p.closed = &wire.Error{Code: code, Reason: reason}
}

func (p *puppet) Send(lane wire.Lane, b []byte) {
	m, err := new(wire.Codec).Decode(lane, b)
	if err != nil {
		panic(err)
	}
	switch m := m.(type) {
	case *wire.Welcome:
		p.welcome = *m
	case *wire.Roster:
		p.roster = *m
	case *wire.Charter:
		p.charter = *m
	case *wire.Pass:
		p.pass = *m
	}
}

func newRig(t *testing.T, c Config) *rig {
	g := &rig{T: t, time: 7 * time.Millisecond}
	c.Game = testGame
	c.Go = func(work, done func()) { g.jobs = append(g.jobs, work, done) }
	c.Hooks.Record = func(*match.Tick, uint64, bool) { g.recorded++ }
	c.Hooks.Finished = func(s Summary) { g.results = append(g.results, s.Result) }
	var err error
	if g.Room, err = New(c, g.time); err != nil {
		t.Fatal(err)
	}
	return g
}

func (g *rig) try(h wire.Hello, player string) (*puppet, error) {
	if h.Game.Name == "" {
		h.Game = testGame
	}
	p := &puppet{ahead: 2, match: g.match}
	var err error
	if p.Conn, err = g.Join(g.time, p, &h, Admission{Player: player, Secret: wire.Secret{byte(len(g.puppets) + 1)}}); err == nil {
		g.puppets = append(g.puppets, p)
	}
	return p, err
}

func (g *rig) join(h wire.Hello, player string) *puppet {
	g.Helper()
	p, err := g.try(h, player)
	if err != nil {
		g.Fatal(err)
	}
	return p
}

// run plays some beats.
func (g *rig) run(beats int) {
	var codec wire.Codec
	for range beats {
		for _, p := range g.puppets {
			if p.mute {
				continue
			}
			tick := g.log.newest()
			p.seq++
			up := wire.Up{Match: wire.MatchBits(p.match), Seq: p.seq, Active: !p.idle, Ack: tick}
			if p.behind {
				up.Ack = 0
			}
			b := up.Append(nil)
			if seats := len(p.machine.seats); seats > 0 {
				b = wire.AppendRuns(b, g.inputs[:seats], 1, tick+1, tick+p.ahead, wire.Redundancy)
			}
			g.Datagram(g.time, p.Conn, b)
			if p.held < p.charter.Edition {
				p.held = p.charter.Edition
				g.Message(g.time, p.Conn, wire.Control, codec.Encode(&wire.Holds{Edition: p.held}))
			}
			if p.checked < tick && !p.behind {
				p.checked++
				g.Message(g.time, p.Conn, wire.Control, codec.Encode(&wire.Checksums{First: p.checked, Sums: []uint64{uint64(p.checked)}}))
			}
		}
		g.time = g.Due()
		g.Advance(g.time)
		for !g.stalled && len(g.jobs) > 0 {
			job := g.jobs[0]
			g.jobs = g.jobs[1:]
			job()
		}
	}
}

// started returns a room whose two players have reached tick 10.
func started(t *testing.T, c Config) *rig {
	g := newRig(t, c)
	g.join(wire.Hello{}, "a")
	g.join(wire.Hello{}, "b")
	if g.run(1 + 25 + 10); g.log.newest() != 10 {
		t.Fatalf("the match is at tick %d", g.log.newest())
	}
	return g
}

// counter is a referee's world whose checksum is its tick.
type counter struct {
	match.World
	tick int64
}

func (c *counter) Step(t *match.Tick, _ func(string)) error { c.tick = t.Number; return nil }
func (c *counter) Checksum() uint64                         { return uint64(c.tick) }
func (c *counter) Audit(int64) error                        { return nil }
func (c *counter) Fields() []byte                           { return []byte("{}") }
func (c *counter) Over() bool                               { return false }
func (c *counter) Encode() []byte                           { return []byte{byte(c.tick)} }

var testReferee = &match.Runner{Game: testGame, Start: func(match.Setup) (match.World, error) { return new(counter), nil }}
