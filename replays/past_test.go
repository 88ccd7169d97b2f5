package replays_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/netsim"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type (
	arenaPlayer  = replays.Player[arena.World, arena.Input]
	arenaControl = netsim.Control[arena.World, arena.Input]
)

// shot is all that a drawing loop gets of one tick.
type shot struct {
	tick              int64
	previous, current []byte
	players           []sim.Player[arena.Input]
	commands          []sim.Command
	hits              []arena.Hit
}

func shoot(p *arenaPlayer) shot {
	previous, current := p.Worlds()
	in := p.Inputs()
	return shot{
		p.Tick(), sim.Encode(previous), sim.Encode(current), slices.Clone(in.Players), slices.Clone(in.Commands),
		replays.AppendEffects(nil, p, arena.Hits),
	}
}

func (a shot) equal(b shot) bool {
	return a.tick == b.tick && bytes.Equal(a.previous, b.previous) && bytes.Equal(a.current, b.current) &&
		slices.Equal(a.players, b.players) && slices.Equal(a.hits, b.hits) &&
		slices.EqualFunc(a.commands, b.commands, func(a, b sim.Command) bool { return a.Slot == b.Slot && bytes.Equal(a.Data, b.Data) })
}

// killCam plays a bot that keeps replaying the last second and a half while it flies.
type killCam struct {
	t      *testing.T
	bot    *arena.Bot
	player *arenaPlayer
	frames int
	shots  [][]shot // by match
	seams  []rollback.Seam
	live   *rollback.Effects[arena.World, arena.Hit]
	hits   map[int64][]arena.Hit // of the latest match, as the live client confirmed them
}

func (k *killCam) play(c *arenaControl) arena.Input {
	if k.player == nil {
		past := must(replays.NewPast(arena.Game, replays.PastConfig{Keep: 2 * time.Second}))
		k.player, k.live = past.NewPlayer(), rollback.NewEffects(arena.Hits, rollback.ConfirmedOnly)
		c.Watch(past)
		c.Watch(k.live)
		c.Watch(rollback.OnConfirmed(func(c rollback.Confirmation[arena.World, arena.Input]) {
			if c.Seam != rollback.Seamless {
				k.seams = append(k.seams, c.Seam)
			}
			if c.Seam == rollback.Started {
				k.shots, k.hits = append(k.shots, nil), map[int64][]arena.Hit{}
			}
		}))
	}
	for _, e := range k.live.Drain() {
		k.hits[e.Tick] = append(k.hits[e.Tick], e.Event)
	}
	k.frames++
	var err error
	switch _, last := k.player.Span(); {
	case k.frames%100 == 0:
		err = k.player.SeekTick(k.t.Context(), last-90)
		_ = c.Send([]byte("again")) // it fails between matches
	case k.frames%100 < 20:
		err = k.player.StepBack()
	default:
		err = k.player.Step()
	}
	if err != nil && err != io.EOF {
		k.t.Error(err)
	}
	if err == nil && k.player.Inputs() != nil {
		latest := &k.shots[len(k.shots)-1]
		*latest = append(*latest, shoot(k.player))
	}
	w, tick := c.World()
	if k.bot == nil && w != nil {
		k.bot = arena.NewBot(c.Stats().Slot, 1)
	}
	if k.bot == nil {
		return arena.Input{}
	}
	return k.bot.Input(w, tick)
}

// replayOf records the room's own ticks, and so owes nothing to any client.
func replayOf(t *testing.T, m sim.Match, ticks []sim.Tick[arena.Input]) *arenaPlayer {
	var file bytes.Buffer
	writer := must(replays.NewWriter(&file, arena.Game, m))
	var w arena.World
	arena.Game.Init(&w, m)
	for _, tick := range ticks {
		arena.Game.Step(&w, &tick)
		if err := writer.Write(&tick, &w); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return must(replays.NewPlayer(open(file.Bytes()), arena.Game))
}

func TestKillCamEqualsTheReplay(t *testing.T) {
	const ticks, fault = 480, 200
	cams := []*killCam{{t: t}, {t: t}, {t: t}, {t: t}}
	config := netsim.Config[arena.World, arena.Input]{Seed: 7, Ticks: ticks, Settings: arena.Settings(60), Referee: true, Matches: 2}
	for _, k := range cams {
		config.Clients = append(config.Clients, netsim.Client[arena.World, arena.Input]{
			Play: k.play, Link: netsim.Link{RTT: 80 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02},
		})
	}
	const faulty, late, spectator = 1, 2, 3
	config.Clients[late].JoinAt = 3 * time.Second
	config.Clients[spectator].Spectate = true
	config.Clients[faulty].Step = func(w *arena.World, tick *sim.Tick[arena.Input]) {
		if arena.Game.Step(w, tick); tick.Number == fault && len(cams[faulty].shots) == 1 {
			w.Entities.Spawn()
		}
	}
	var matches []sim.Match
	g := arena.Game
	g.Init = func(w *arena.World, m sim.Match) {
		if arena.Game.Init(w, m); !slices.ContainsFunc(matches, func(seen sim.Match) bool { return seen.Seed == m.Seed }) {
			matches = append(matches, m)
		}
	}
	// The faulty client's past is as wrong as its world, so it looks away until it is repaired.
	config.Clients[faulty].Play = func(c *arenaControl) arena.Input {
		if k := cams[faulty]; len(k.seams) == 1 && c.Stats().Verified >= fault {
			return arena.Input{}
		}
		return cams[faulty].play(c)
	}
	result := must(netsim.Run(g, config))
	if s := result.Earlier[0].Clients; s[0].Rollbacks < 20 || s[faulty].Repairs == 0 || cams[late].shots[0][0].tick < 60 {
		t.Fatalf("there were too few rollbacks, or no repair or late join: %+v", s)
	}
	compared, hits, commands := 0, 0, 0
	for match, r := range []*netsim.Result[arena.Input]{result.Earlier[0], result} {
		replay := replayOf(t, matches[match], r.Ticks)
		want := map[int64]shot{}
		for replay.Step() == nil {
			want[replay.Tick()] = shoot(replay)
		}
		for client, k := range cams {
			if len(k.shots[match]) < ticks/4 {
				t.Errorf("client %d showed %d ticks of match %d", client, len(k.shots[match]), match)
			}
			for _, got := range k.shots[match] {
				if !got.equal(want[got.tick]) {
					t.Fatalf("client %d, match %d: tick %d is not the replay's", client, match, got.tick)
				}
				if match == 1 && !slices.Equal(got.hits, k.hits[got.tick]) {
					t.Errorf("client %d: tick %d has the effects %v, and live it had %v", client, got.tick, got.hits, k.hits[got.tick])
				}
				compared, hits, commands = compared+1, hits+match*len(got.hits), commands+len(got.commands)
			}
		}
	}
	t.Logf("%d frames with %d hits and %d commands; %d rollbacks", compared, hits, commands, result.Clients[0].Rollbacks)
	if hits == 0 || commands == 0 {
		t.Error("no effect or no command was compared")
	}
}

// tally is a session of Game with a past.
type tally struct {
	*rollback.Session[World, Input]
	t    *testing.T
	past *replays.Past[World, Input]
}

func newTally(t *testing.T, c replays.PastConfig) *tally {
	s := &tally{t: t, past: must(replays.NewPast(Game, c))}
	s.begin()
	return s
}

func (s *tally) begin() {
	s.Session = must(rollback.New(Game, sim.Match{Slots: 1}, rollback.Config{Slot: -1, Window: 3, KeepBytes: 1}))
	s.Watch(s.past)
}

func (s *tally) play(ticks int, add int8, commands ...sim.Command) {
	for range ticks {
		tick := sim.Tick[Input]{Number: s.Confirmed() + 1, Players: []sim.Player[Input]{{Present: true, Input: Input{add}}}, Commands: commands}
		if err := s.Confirm(&tick); err != nil {
			s.t.Fatal(err)
		}
		must(s.Advance(tick.Number + 3))
	}
}

func (s *tally) jump(load func(int64, []byte, uint64) error, tick, total int64) {
	if err := load(tick, sim.Encode(&World{total}), sim.Checksum(&World{total})); err != nil {
		s.t.Fatal(err)
	}
}

func TestPastFollowsTheMatchAcrossSeams(t *testing.T) {
	// The match is at tick 200 and the player at 150, each with that total. Ten more ticks then add 2 each.
	for name, test := range map[string]struct {
		seam                     func(s *tally)
		first, last, tick, total int64 // after one Step
	}{
		"none":                     {func(*tally) {}, 0, 210, 151, 151},
		"a rewind to after it":     {func(s *tally) { s.jump(s.Rewind, 150, 150) }, 0, 160, 151, 152},
		"a rewind to before it":    {func(s *tally) { s.jump(s.Rewind, 145, 145) }, 0, 155, 146, 147},
		"a rewind to another line": {func(s *tally) { s.jump(s.Rewind, 145, 7) }, 145, 155, 145, 7},
		"two rewinds": {func(s *tally) {
			s.jump(s.Rewind, 100, 100)
			s.play(60, 0)
			s.jump(s.Rewind, 155, 100)
		}, 0, 165, 101, 100},
		"a load of the same world": {func(s *tally) { s.jump(s.Load, 190, 190) }, 0, 200, 151, 151},
		"a repair":                 {func(s *tally) { s.jump(s.Load, 190, 5) }, 190, 200, 190, 5},
		"a gap":                    {func(s *tally) { s.jump(s.Load, 900, 900) }, 900, 910, 900, 900},
		"a rematch":                {(*tally).begin, 0, 10, 0, 0},
		"a match from a save":      {func(s *tally) { s.begin(); s.jump(s.Load, 145, 145) }, 145, 155, 145, 145},
	} {
		s := newTally(t, replays.PastConfig{})
		s.play(200, 1)
		p := s.past.NewPlayer()
		if err := p.SeekTick(t.Context(), 150); err != nil {
			t.Fatal(err)
		}
		test.seam(s)
		s.play(10, 2)
		if _, w := p.Worlds(); w.Total != 150 || p.Inputs().Number != 150 {
			t.Errorf("%s: the player's world changed before it moved", name)
		}
		err := p.Step()
		first, last := p.Span()
		if _, w := p.Worlds(); err != nil || first != test.first || last != test.last || p.Tick() != test.tick || w.Total != test.total {
			t.Errorf("%s: ticks %d to %d, at %d with %d: %v", name, first, last, p.Tick(), w.Total, err)
		}
		// Each tick is checked against the live checksum, so a stale checkpoint would show.
		for err = p.SeekTick(t.Context(), last); err == nil; {
			err = p.StepBack()
		}
		if err != io.EOF || p.Tick() != first {
			t.Errorf("%s: going backwards ended at tick %d: %v", name, p.Tick(), err)
		}
	}
}

func TestEmptyPastHasNothingToPlayYet(t *testing.T) {
	s := newTally(t, replays.PastConfig{})
	p := s.past.NewPlayer()
	first, last := p.Span()
	previous, current := p.Worlds()
	if first != 0 || last != -1 || previous != nil || current != nil || p.Inputs() != nil {
		t.Error("it has a world")
	}
	for _, err := range []error{p.Step(), p.StepBack(), p.SeekTick(t.Context(), 5)} {
		if err != io.EOF {
			t.Errorf("got %v", err)
		}
	}
	s.play(1, 1)
	if got := []error{p.Step(), p.Step(), p.Step()}; !slices.Equal(got, []error{nil, nil, io.EOF}) || p.Tick() != 1 {
		t.Errorf("at tick %d: %v", p.Tick(), got)
	}
}

func TestPastReachesAsFarAsItWasAskedOrCanAfford(t *testing.T) {
	bulky := sim.Command{Data: make([]byte, 1<<10)}
	for _, test := range []struct {
		config      replays.PastConfig
		least, most int64
	}{
		{replays.PastConfig{}, 600, 661},
		{replays.PastConfig{Keep: time.Millisecond}, 1, 61},
		{replays.PastConfig{Keep: 1<<63 - 1}, 1200, 3000},
		{replays.PastConfig{Keep: time.Hour, KeepBytes: 1 << 20}, 300, 512},
		{replays.PastConfig{KeepBytes: 1}, 1, 60},
	} {
		s := newTally(t, test.config)
		p, rng := s.past.NewPlayer(), rand.New(rand.NewPCG(1, 2))
		s.play(1200, 1, bulky)
		for range 100 {
			s.play(1+rng.IntN(17), 1, bulky)
			first, last := p.Span()
			if last != s.Verified() || last-first < test.least || last-first > test.most {
				t.Fatalf("%+v: it holds ticks %d to %d", test.config, first, last)
			}
			for _, err := range []error{p.Step(), p.SeekTick(t.Context(), first+rng.Int64N(last-first)), p.StepBack()} {
				if _, w := p.Worlds(); err != nil && err != io.EOF || w.Total != p.Tick() {
					t.Fatalf("%+v: at tick %d: %v", test.config, p.Tick(), err)
				}
			}
		}
	}
}

func TestPastRefusesNegativeLimits(t *testing.T) {
	for want, c := range map[string]replays.PastConfig{"Keep is -1s": {Keep: -time.Second}, "KeepBytes is -1": {KeepBytes: -1}} {
		if _, err := replays.NewPast(Game, c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPlayerKeepsWorldsOnlyOnceItIsAskedOrGoesBack(t *testing.T) {
	const ticks = 300
	var steps int
	g := Game
	g.Step = func(w *World, t *sim.Tick[Input]) { steps++; Game.Step(w, t) }
	for name, test := range map[string]struct {
		prepare       func(*replays.Player[World, Input])
		first, second bool // whether that step back is cheap
	}{
		"by default":    {func(*replays.Player[World, Input]) {}, false, true},
		"with a budget": {func(p *replays.Player[World, Input]) { p.SetKeepBytes(1 << 20) }, true, true},
		"with none":     {func(p *replays.Player[World, Input]) { p.SetKeepBytes(0) }, false, false},
		"after a seek":  {func(p *replays.Player[World, Input]) { check(p.SeekTick(t.Context(), ticks)) }, true, true},
	} {
		p := must(replays.NewPlayer(open(record(ticks)), g))
		test.prepare(p)
		for p.Step() == nil {
		}
		for i, cheap := range []bool{test.first, test.second} {
			steps = 0
			check(p.StepBack())
			if steps < 30 != cheap {
				t.Errorf("%s, step back %d took %d steps", name, i+1, steps)
			}
		}
	}
}
