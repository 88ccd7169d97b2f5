package netsim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// KillServer ends the process of the server that has the match, without a word. Unless restart
// is 0, another starts at its address after that time. It needs [Config.Servers].
func (c *Control[W, I]) KillServer(restart time.Duration) {
	if r := c.run; r.config.Servers > 0 && !r.reign.dead {
		r.shake()
		r.reign.host.kill(restart)
	}
}

// StopServer has the server with the match hand it over and exit, as in a deploy. Another starts
// at its address 2 s after that. It needs [Config.Servers].
func (c *Control[W, I]) StopServer() {
	if r := c.run; r.config.Servers > 0 && !r.reign.dead && !r.reign.host.draining {
		r.shake()
		r.reign.host.draining = true
		r.room.HandOver(r.clock.now)
	}
}

// Partition cuts the client off for a while from the server that has the match, and from no other.
func (c *Control[W, I]) Partition(d time.Duration) {
	h := c.run.reign.host
	c.severedUntil[h] = max(c.severedUntil[h], c.Now()+d)
	c.run.shake()
	c.examine()
}

func (c *Control[W, I]) severed(h *host[W, I]) bool { return c.Now() < c.severedUntil[h] }

func (c *Control[W, I]) troubleFleet(upTo func(time.Duration) time.Duration) {
	switch n := c.chaos.IntN(6); {
	case c.frame.Current == nil:
	case n < 2:
		c.KillServer(1 + upTo(6*time.Second))
	case n < 3:
		c.StopServer()
	default:
		d := upTo(12 * time.Second)
		for _, o := range c.run.clients {
			if o == c || o.admitted && c.chaos.IntN(2) == 0 {
				o.Partition(d)
			}
		}
	}
}

// fleet is the oracle's part for matches that move.
type fleet[W any, I comparable] struct {
	hooks     *room.Hooks // of the run itself
	reigns    []*reign[W, I]
	completed map[string]wire.Result // by match
	shakenAt  time.Duration          // when a server was last out of order; 0 for never
	doomed    bool                   // at some time, no majority could be expected
	lost      bool                   // no room that had the match has ended it
}

// overlap is how much of a match a room may still confirm when another has it: its lease, and
// the datagrams that were on their way or waited for it.
const overlap = 2 * time.Second

func (r *run[W, I]) shake() {
	f, stats := &r.fleet, r.room.Stats()
	f.shakenAt = max(r.clock.now, 1)
	// Only a match whose first pass has arrived can move, and only until it has ended.
	f.doomed = f.doomed || stats.Tick-r.first < int64(r.game.TickRate) || stats.Phase >= wire.Settling
}

// adrift reports whether no room can confirm ticks just now.
func (r *run[W, I]) adrift() bool {
	return r.config.Servers > 0 && r.reign != nil && (r.reign.dead || r.room.Moved() || r.room.Stats().Adrift || r.reign.host.draining)
}

// sawFounding notes who has not brought its ticks to a new room, and so may have to reload.
func (r *run[W, I]) sawFounding(g *reign[W, I]) {
	g.founded = g.room.Stats().Tick
	for _, c := range r.clients {
		if g.term() > 1 && c.admitted && (c.host != g.host || c.end.other.closed || c.ended() || !c.joined || !c.end.lanes[wire.Bulk].used || c.end.Backlog(wire.Bulk) > 0) {
			c.strayed = true
		}
	}
}

// crown reports whether a room that acts has the match, which is news if its term is.
func (r *run[W, I]) crown(g *reign[W, I]) bool {
	if g == r.reign || g.room.Stats().Adrift || g.term() <= r.reign.term() {
		return g == r.reign
	}
	if was, _ := r.room.Match(); was != first(g.room.Match()) {
		return false // it is of the match before a rematch
	}
	r.reign.deposed = max(r.room.Stats().Tick, 1)
	r.reign, r.room, r.server, r.result = g, g.room, g.host.process, nil
	r.recorded = r.recorded[:min(g.founded, int64(len(r.recorded)))]
	d := &r.watchdog
	d.paused, d.quits = g.room.Stats().Phase == wire.Paused, nil
	d.settleWishes(func(*wish[W, I]) bool { return true }) // their ticks may be lost
	for _, c := range r.clients {
		c.present = slices.ContainsFunc(g.room.Holders(), func(h room.Holder) bool { return h.State == wire.Playing && h.Player == fmt.Sprint(c.index) })
	}
	return true
}

func first(id string, _ int64) string { return id }

// sawResult checks that two rooms never complete a match in different ways.
func (r *run[W, I]) sawResult(s room.Summary) {
	f := &r.fleet
	if s.Outcome != wire.Completed || s.Agreed < s.Tick || r.sabotaged() && !r.config.Referee {
		return
	}
	if other, twice := f.completed[s.Match]; twice && other.Checksum != s.Checksum {
		r.watchdog.failf("the match was completed with checksum %016x, and elsewhere with %016x", other.Checksum, s.Checksum)
	}
	if f.completed == nil {
		f.completed = map[string]wire.Result{}
	}
	f.completed[s.Match] = s.Result
}

func (r *run[W, I]) watchFleet() {
	f, now := &r.fleet, r.clock.now
	if r.config.Servers == 0 {
		return
	}
	for _, g := range f.reigns {
		r.crown(g)
		// One that has never had the match, such as a twin of the same term, counts from its founding.
		rival := g.deposed > 0 || g != r.reign && first(g.room.Match()) == first(r.room.Match())
		if more := g.room.Stats().Tick - max(g.deposed, g.founded); rival && more > wire.Span(overlap, r.game.TickRate).Ceil()*int64(r.watchdog.fastest)/100 {
			r.watchdog.failf("the match goes on in two places: term %d has confirmed %d ticks while another has the match", g.term(), more)
		}
	}
	if r.adrift() || now < r.server.until {
		r.shake()
	}
	// A player counts against the majority until the room has had the time to do without it.
	var machines, ill int
	for _, c := range r.clients {
		recent := func(at time.Duration) bool { return now-at < r.rules.Timeout+3*time.Second || r.adrift() && at > 0 }
		if c.joined && (!c.ended() || recent(c.goneAt) || c.goneAt == 0) {
			machines++
			cutOff := now-c.health.harmedAt < time.Second && (!c.severed(r.reign.host) || len(r.hosts) == 1 || r.config.Chaos)
			if c.ended() || cutOff || c.v1 || c.strayed && r.config.Chaos {
				ill++
			}
		}
	}
	alive := slices.ContainsFunc(r.hosts, func(h *host[W, I]) bool { return !h.dead })
	if shaken := f.shakenAt > 0 && now-f.shakenAt < time.Second; shaken && (2*ill >= machines || !alive && len(r.hosts) > 1) {
		f.doomed = true
	}
}

// weighLoss stands in for the result of a match that no server has ended.
func (r *run[W, I]) weighLoss() {
	r.fleet.pruneTenures(r)
	if r.result == nil && r.config.Servers > 0 && (r.reign.dead || r.room.Moved()) {
		r.fleet.lost = true
		r.result = &room.Summary{Result: wire.Result{Outcome: wire.Abandoned, Tick: int64(len(r.recorded))}, Term: r.reign.term()}
	}
}

// pruneTenures forgets the joins on ticks that were lost with their server.
func (f *fleet[W, I]) pruneTenures(r *run[W, I]) {
	if r.config.Servers == 0 {
		return
	}
	var kept []tenure[W, I]
	for _, t := range slices.Backward(r.tenures) {
		stands := t.from > int64(len(r.recorded)) || r.recorded[t.from-1].tick.Joined>>t.slot&1 != 0 || r.first > 0
		if stands && !slices.ContainsFunc(kept, func(k tenure[W, I]) bool { return k.from == t.from && k.slot == t.slot }) {
			kept = append(kept, t)
		}
	}
	slices.SortStableFunc(kept, func(a, b tenure[W, I]) int { return cmp.Compare(a.from, b.from) })
	r.tenures = kept
}

// judgeLoss checks that a match was lost for a reason, and that everyone was told.
func (r *run[W, I]) judgeLoss() error {
	if !r.fleet.doomed {
		return fmt.Errorf("the match was lost after tick %d, though most of its machines were well", len(r.recorded))
	}
	for _, c := range r.clients {
		if c.admitted && !c.ended() && c.peer.State() != peer.Closed {
			return fmt.Errorf("client %d still waits for a match that is lost", c.index)
		}
	}
	return nil
}
