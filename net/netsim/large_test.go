package netsim

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type large struct {
	World world
	Noise ecs.List[uint64]
}

// largeMatch has a world of so many bytes that do not compress, two players, and a
// third who joins after 4 s.
func largeMatch(bytes int, seconds int64, link Link) (sim.Game[large, input], Config[large, input]) {
	g := sim.Game[large, input]{
		Name: "large", Version: "1", TickRate: 10,
		Init: func(w *large, m sim.Match) {
			noise := sim.NewRand(m.Seed)
			for range bytes / 8 {
				w.Noise.Append(noise.Uint64())
			}
		},
		Step: func(w *large, t *sim.Tick[input]) { step(&w.World, t) },
	}
	player := Client[large, input]{Link: link, Play: func(c *Control[large, input]) input { return input{X: int8(c.Rand().IntN(3))} }}
	c := Config[large, input]{Seed: 1, Ticks: 10 * seconds, Clients: []Client[large, input]{player, player, player}}
	c.Clients[2].JoinAt = 4 * time.Second
	return g, c
}

func prepareLarge(t *testing.T, g sim.Game[large, input], c Config[large, input]) *run[large, input] {
	r, err := newRun(g, c)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAWorldOverTheLimitIsRefusedQuicklyWithItsSize(t *testing.T) {
	for source, want := range map[string]string{
		"player":  `the world has 100\d\d\d bytes, over the server's limit of 50000`,
		"referee": `the world has 100\d\d\d bytes, over the server's limit of 50000`,
		"old":     `may be over the server's limit of 50000`,
	} {
		t.Run(source, func(t *testing.T) {
			g, c := largeMatch(100_000, 30, usualLink)
			c.Referee = source == "referee"
			var last time.Duration
			c.Clients[2].Play = func(c *Control[large, input]) input { last = c.Now(); return input{} }
			r := prepareLarge(t, g, c)
			r.rules.MaxSnapshot = 50_000
			for _, c := range r.clients[:2] {
				if err := c.install(peer.Config{V1: source == "old"}); err != nil {
					t.Fatal(err)
				}
			}
			res, err := r.play()
			if err != nil {
				t.Fatal(err)
			}
			refusal := res.Clients[2].Err
			if code(refusal) != wire.Limit || !regexp.MustCompile(want).MatchString(refusal.Error()) || last > 8*time.Second {
				t.Errorf("after %v: %v", last, refusal)
			}
		})
	}
}

func TestAPlayerWhoFellBehindIsNoDonorOfTheWorldThatItNeeds(t *testing.T) {
	g, c := largeMatch(100_000, 60, usualLink)
	c.Clients = c.Clients[:2]
	frozen := false
	c.Clients[1].Play = func(c *Control[large, input]) input {
		if _, tick := c.World(); tick > 20 && !frozen {
			frozen = true
			c.Freeze(25 * time.Second)
		}
		return input{}
	}
	r := prepareLarge(t, g, c)
	r.rules.MaxSnapshot, r.rules.History = 50_000, 5*time.Second
	if res, err := r.play(); err != nil || code(res.Clients[1].Err) != wire.Limit {
		t.Errorf("%v: %+v", err, res.Clients[1])
	}
}

func TestATransferMayOutlastTheRoomsHistoryAndShowsItsProgress(t *testing.T) {
	for _, referee := range []bool{false, true} {
		t.Run(fmt.Sprint("referee ", referee), func(t *testing.T) {
			g, c := largeMatch(3_300_000, 360, Link{RTT: 120 * ms, Loss: 0.05, Bandwidth: 40_000})
			c.Referee = referee
			var seen []peer.Progress
			c.Clients[2].Play = func(c *Control[large, input]) input {
				seen = append(seen, c.peer.Stats().Progress)
				return input{}
			}
			res, err := Run(g, c)
			if err != nil {
				t.Fatal(err)
			}
			if s := res.Clients[2]; s.Inputs < 1200 || s.ReceivedBytes > 3_700_000 {
				t.Errorf("%+v", s)
			}
			for _, stage := range []peer.Stage{peer.Fetching, peer.Downloading, peer.CatchingUp} {
				halfway := slices.ContainsFunc(seen, func(p peer.Progress) bool { return p.Stage == stage && p.Done > p.Total/4 && p.Done < p.Total*3/4 })
				if halfway == (referee && stage == peer.Fetching) {
					t.Errorf("stage %d was seen halfway: %v", stage, halfway)
				}
			}
			if stages := slices.CompactFunc(seen, func(a, b peer.Progress) bool { return a.Stage == b.Stage }); len(stages) != 5 {
				t.Errorf("the stages were %v", stages)
			}
		})
	}
}

func TestALinkTooSlowForTheWorldFailsWithTheCause(t *testing.T) {
	g, c := largeMatch(3_300_000, 700, usualLink)
	c.Referee, c.Clients[2].Link.Bandwidth, c.Clients[2].Step = true, 2000, g.Step // its fate is not the oracle's concern
	res, err := Run(g, c)
	if err != nil || !strings.Contains(fmt.Sprint(res.Clients[2].Err), "has not arrived within 10m0s; the link is too slow") {
		t.Errorf("%v: %+v", err, res.Clients[2])
	}
}

func TestADonorThatDripsGetsARival(t *testing.T) {
	for slow := range 2 { // one of them is asked first
		g, c := largeMatch(320_000, 90, usualLink)
		c.Clients[slow].Link.Bandwidth = 6000
		res, err := Run(g, c)
		if err != nil {
			t.Fatal(err)
		}
		if s := res.Clients[2]; s.Inputs < 780 {
			t.Errorf("with client %d slow: %+v", slow, s)
		}
	}
}

func TestAClientThatCannotKeepUpIsToldSo(t *testing.T) {
	g, c := largeMatch(200_000, 300, Link{RTT: 50 * ms, Bandwidth: 10_000})
	c.Clients[2].JoinAt, c.Clients[2].Step, c.Clients[2].StepTime = 20*time.Second, g.Step, 200*ms
	r := prepareLarge(t, g, c)
	r.rules.History = 5 * time.Second
	res, err := r.play()
	if err != nil || !strings.Contains(fmt.Sprint(res.Clients[2].Err), "cannot keep up") {
		t.Errorf("%v: %+v", err, res.Clients[2])
	}
}
