package room

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/seal"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const second = int(time.Second / period) // in beats

var testFleet = &Fleet{
	Key: seal.Key("test"), Room: "r", Successors: func() []string { return nil },
	Clock: func() time.Time { return time.Unix(1e9, 0) },
}

// inFleet returns a running room with a machine for each letter. Those in upper case are too old to move.
func inFleet(t *testing.T, c Config, players string) *rig {
	c.Players, c.Fleet = len(players), testFleet
	g := newRig(t, c)
	for _, name := range players {
		h := wire.Hello{}
		if name >= 'a' {
			h.Features = wire.Moves
		}
		g.join(h, string(name))
	}
	g.run(second)
	return g
}

// confirms reports whether the room still confirms ticks after a while.
func (g *rig) confirms(after int) bool {
	g.run(after)
	before := g.log.newest()
	g.run(5)
	return g.log.newest() > before
}

func mute(puppets ...*puppet) {
	for _, p := range puppets {
		p.mute = true
	}
}

// resumption returns the hello of a player who has the ticks up to one.
func (p *puppet) resumption(ticks *wire.Journal, tick int64) wire.Hello {
	return wire.Hello{
		Features: wire.Moves, Secret: p.welcome.Secret, Term: p.welcome.Term, Pass: p.pass.Sealed,
		Confirmed: tick, Checked: tick, Chain: ticks.ChainAt(tick),
	}
}

// successor returns a server that waits for the match.
func (g *rig) successor() *rig { return mustering(g.T, g.term.id) }

func mustering(t *testing.T, id string) *rig {
	next := newRig(t, Config{Fleet: testFleet})
	next.Room, _ = Muster(next.config, id, next.time)
	return next
}

// receive has a player of a lost room come with some ticks.
func (g *rig) receive(from *puppet, ticks *wire.Journal) *puppet {
	g.Helper()
	p := g.join(from.resumption(ticks, ticks.Newest()), "")
	p.checked = ticks.Newest()
	var codec wire.Codec
	data := squeeze.Compress(nil, wire.AppendBundle(nil, from.charter.Sealed, ticks))
	g.Message(g.time, p.Conn, wire.Bulk, codec.Encode(&wire.Offer{ID: 1, Size: len(data)}))
	for len(data) > 0 {
		n := min(len(data), wire.MaxChunk)
		g.Message(g.time, p.Conn, wire.Bulk, codec.Encode(&wire.Chunk{Data: data[:n]}))
		data = data[n:]
	}
	return p
}

// invent returns the room's ticks and some more, which repeat the last unless they are changed.
func (g *rig) invent(ticks int, change func(*match.Tick)) *wire.Journal {
	_, j, _ := wire.ParseBundle(wire.AppendBundle(nil, nil, &g.term.journal))
	last := &g.log.At(g.log.newest()).tick
	t := match.Tick{Present: last.Present}
	for range ticks {
		t = match.Tick{Number: j.End, Present: t.Present, Inputs: last.Inputs}
		change(&t)
		j.Add(&t)
	}
	return j
}

func TestMachinesThatCannotMoveKeepTheirMatch(t *testing.T) {
	g := inFleet(t, Config{}, "aBC")
	mute(g.puppets[0])
	if !g.confirms(2 * second) {
		t.Error("two of three players stand still, because the third is gone")
	}
	next := g.successor()
	next.receive(g.puppets[0], &g.term.journal)
	if next.run(2 * second); !next.Mustering() {
		t.Error("one of three players has taken the match elsewhere")
	}
}

func TestAPlayerWhoStartsAgainDoesNotReviveARoomThatWasLeft(t *testing.T) {
	g := inFleet(t, Config{}, "abc")
	mute(g.puppets[:2]...) // they may be playing at a successor
	g.run(2 * second)
	g.join(wire.Hello{Features: wire.Moves}, "a")
	if g.run(second); !g.Stats().Adrift {
		t.Error("the room goes on, and so may the other player elsewhere")
	}
	g.join(wire.Hello{Features: wire.Moves}, "b")
	if g.run(second); g.Stats().Adrift {
		t.Error("the room waits, though nobody is left who could be elsewhere")
	}
}

// The old room goes on with three of five, so two must never be enough for another.
func TestARoomThatIsNotEstablishedKeepsItsElectorate(t *testing.T) {
	g := inFleet(t, Config{}, "abcde")
	ticks := g.invent(1, func(t *match.Tick) { t.Present, t.Dropped = 0b00111, 0b11000 })
	next := g.successor()
	a, b := next.receive(g.puppets[0], ticks), next.receive(g.puppets[1], ticks)
	mute(next.receive(g.puppets[2], ticks)) // it has gone back before its welcome
	if next.run(second + 10); next.Mustering() || !next.Stats().Adrift {
		t.Fatalf("the successor has %+v", next.Stats())
	}
	third := g.successor()
	third.receive(a, ticks)
	third.receive(b, ticks)
	if third.confirms(2 * second) {
		t.Error("two of five players have taken the match elsewhere")
	}
}

func TestARoomThatHasGivenUpTellsNoLaterTermItsResult(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"abandoned": func(g *rig) { g.run(8 * second) },
		"stopped":   func(g *rig) { g.Stop(g.time, ""); g.end() },
	} {
		g := inFleet(t, Config{Hold: 2 * time.Second}, "ab")
		mute(g.puppets...)
		g.run(2 * second)
		next := g.successor()
		a := next.receive(g.puppets[0], &g.term.journal)
		next.receive(g.puppets[1], &g.term.journal)
		if end(g); !next.confirms(10) || len(g.results) != 1 || !g.summary().Elsewhere {
			t.Errorf("%s: the old room ends with %+v", name, g.summary())
		}
		if _, err := g.try(a.resumption(&next.term.journal, next.log.newest()), ""); err != errMoved {
			t.Errorf("%s: a player of the next term is told %v", name, err)
		}
	}
}

func TestImpossibleTicksCostOnlyTheirBearer(t *testing.T) {
	for name, test := range map[string]struct {
		length int64
		ticks  int
		change func(*match.Tick)
	}{
		"beyond the end":     {100, 200, func(*match.Tick) {}},
		"three minutes":      {0, 180 * second, func(*match.Tick) {}},
		"of another size":    {0, 1, func(t *match.Tick) { t.Inputs = nil }},
		"a silent going":     {0, 1, func(t *match.Tick) { t.Present = 0b110 }},
		"a second join":      {0, 1, func(t *match.Tick) { t.Joined = 1 }},
		"a stranger leaves":  {0, 1, func(t *match.Tick) { t.Left = 0b1000 }},
		"a stranger is back": {0, 1, func(t *match.Tick) { t.Present, t.Rejoined = 0b1111, 0b1000 }},
		"a stranger's order": {0, 1, func(t *match.Tick) { t.Commands = []match.Command{{Slot: 3}} }},
		"a large command":    {0, 1, func(t *match.Tick) { t.Commands = []match.Command{{Data: make([]byte, 101)}} }},
		"no pause to end":    {0, 1, func(t *match.Tick) { t.Resumed = true }},
	} {
		g := inFleet(t, Config{Ticks: test.length, MaxCommand: 100, Setup: match.Setup{Slots: 4}}, "abc")
		next := g.successor()
		liar := next.receive(g.puppets[0], g.invent(test.ticks, test.change))
		a, b := next.receive(g.puppets[1], &g.term.journal), next.receive(g.puppets[2], &g.term.journal)
		if !next.confirms(second) || a.closed != nil || b.closed != nil || a.welcome.Newest != g.log.newest() {
			t.Errorf("%s: the honest players get tick %d, and %v", name, a.welcome.Newest, a.closed)
		}
		if liar.closed == nil || !strings.Contains(liar.closed.Reason, "ticks are refused") {
			t.Errorf("%s: the liar is told %v", name, liar.closed)
		}
	}
}

// Whatever passes for a room's ticks must leave a room that can be played in, and ended.
func TestInventedTicksBreakNoRoom(t *testing.T) {
	taken := 0
	const seeds = 100
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 0))
		g := inFleet(t, Config{Setup: match.Setup{Slots: 5}, Wait: seed%2 == 0, Hold: time.Second, Timeout: time.Second}, "abc")
		held, paused := uint64(0b111), false
		some := func() uint64 { return r.Uint64() & r.Uint64() & 0b11111 }
		ticks := g.invent(1+r.IntN(6), func(t *match.Tick) {
			t.Joined, t.Left = some()&^held, some()&held
			t.Dropped, t.Rejoined = some()&t.Present&^t.Left, some()&held&^t.Present&^t.Left
			t.Paused, t.Resumed = !paused && r.IntN(5) == 0, paused
			if r.IntN(10) == 0 {
				*[]*uint64{&t.Joined, &t.Left, &t.Dropped, &t.Rejoined, &t.Replaced}[r.IntN(5)] ^= 1 << r.IntN(5)
			}
			t.Present = (t.Present | t.Joined | t.Rejoined) &^ (t.Left | t.Dropped)
			held, paused = held&^t.Left|t.Joined, t.Paused
			for _, slot := range wire.Slots(some() & t.Present) {
				t.Commands = append(t.Commands, match.Command{Slot: slot})
			}
		})
		next := g.successor()
		for _, p := range g.puppets {
			next.receive(p, ticks)
		}
		if next.run(10); next.Mustering() {
			continue
		}
		taken++
		_, _ = next.try(wire.Hello{Features: wire.Moves}, "d") // there may be no seat
		next.run(3 * second)
		next.Close(next.time, wire.Shutdown, "")
		if !next.Done() || len(next.results) != 1 {
			t.Errorf("seed %d: the room ends with %+v", seed, next.results)
		}
	}
	if taken < seeds/2 || taken == seeds {
		t.Errorf("%d of %d streams were taken", taken, seeds)
	}
}

func TestACrowdOfSpectatorsKeepsNoPlayerOutOfAMuster(t *testing.T) {
	g := inFleet(t, Config{}, "a")
	next := g.successor()
	fan := g.puppets[0].resumption(&g.term.journal, 0)
	fan.Spectate = true
	for i, err := 0, error(nil); err == nil; i++ {
		if i > 1000 {
			t.Fatal("a muster has no limit")
		}
		fan.Secret = wire.Secret{0xff, byte(i), byte(i >> 8)}
		_, err = next.try(fan, "")
	}
	mute(next.puppets...)
	next.receive(g.puppets[0], &g.term.journal)
	if !next.confirms(10) {
		t.Error("the match has not gone on")
	}
}

func TestAMusterOpensFewBundlesAtOnce(t *testing.T) {
	g := inFleet(t, Config{}, "abcdefgh")
	next := g.successor()
	for _, p := range g.puppets {
		next.receive(p, &g.term.journal)
	}
	if jobs := len(next.jobs) / 2; jobs != 4 || !next.confirms(10) {
		t.Errorf("%d bundles were opened at once, and the match is at tick %d", jobs, next.log.newest())
	}
}

func TestTheDriverHearsOfAHandOverThatFails(t *testing.T) {
	for players, after := range map[string]time.Duration{"ab": handOverLimit, "aB": 0} {
		g := inFleet(t, Config{}, players)
		var heard []time.Duration
		start := g.time
		g.config.Hooks.Event = func(e Event) {
			if e.Kind == Stays {
				heard = append(heard, (g.time - start).Round(time.Second))
			}
		}
		g.HandOver(g.time)
		if !g.confirms(12*second) || len(heard) != 1 || heard[0] != after {
			t.Errorf("with %s it hears of it after %v", players, heard)
		}
	}
}

func TestAPlayerOfWhomNoSealKnowsLeavesWithAReason(t *testing.T) {
	g := inFleet(t, Config{Setup: match.Setup{Slots: 2}}, "a")
	next := g.successor()
	next.receive(g.puppets[0], g.invent(1, func(t *match.Tick) { t.Present, t.Joined = 0b11, 0b10 }))
	next.run(10)
	next.Close(next.time, wire.Shutdown, "")
	if p := next.summary().Players; len(p) != 2 || p[1].Left != p[1].Joined+1 || !strings.Contains(p[1].Reason, "the server was lost") {
		t.Errorf("the players are %+v", p)
	}
}
