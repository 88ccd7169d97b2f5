package netsim

import (
	"maps"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Hits are re-simulated, disappear, first appear in a re-simulation, and come
// in equal pairs: whoever fires hits with the same event.
func TestEachHitIsShownOnceWhateverIsRolledBack(t *testing.T) {
	type duel struct{ Hits ecs.Events[uint8] }
	g := sim.Game[duel, bool]{Name: "duel", Version: "1", TickRate: 60, Step: func(w *duel, t *sim.Tick[bool]) {
		w.Hits.Advance()
		for _, p := range t.Players {
			if p.Input {
				w.Hits.Send(1)
			}
		}
	}}
	hits := func(w *duel) *ecs.Events[uint8] { return &w.Hits }
	all, sure := rollback.NewEffects(hits, rollback.All), rollback.NewEffects(hits, rollback.ConfirmedOnly)
	watching := false
	fire := func(c *Control[duel, bool]) bool { return c.Rand().IntN(2) == 0 }
	link := Link{RTT: 100 * ms, Loss: 0.05}
	res, err := Run(g, Config[duel, bool]{Seed: 1, Ticks: 600, Clients: []Client[duel, bool]{
		{Link: link, Play: fire},
		{Link: link, Play: func(c *Control[duel, bool]) bool {
			if !watching {
				watching = true
				c.Watch(all)
				c.Watch(sure)
			}
			return fire(c)
		}},
	}})
	if err != nil || depth(res.Clients[1]) < 5 {
		t.Fatalf("%v: %+v", err, res.Clients)
	}
	happened := map[int64]int{}
	for _, tick := range res.Ticks {
		if n := int(bit(tick.Players[0].Input) + bit(tick.Players[1].Input)); n > 0 {
			happened[tick.Number] = n
		}
	}
	count := func(e *rollback.Effects[duel, uint8]) map[rollback.Status]map[int64]int {
		told := map[rollback.Status]map[int64]int{rollback.Predicted: {}, rollback.Confirmed: {}, rollback.Cancelled: {}}
		for _, effect := range e.Drain() {
			told[effect.Status][effect.Tick]++
		}
		return told
	}
	told, only := count(all), count(sure)
	if !maps.Equal(told[rollback.Confirmed], happened) || !maps.Equal(only[rollback.Confirmed], happened) ||
		len(only[rollback.Predicted])+len(only[rollback.Cancelled]) > 0 || len(told[rollback.Cancelled]) < 50 {
		t.Fatalf("%d ticks had hits; %d were confirmed and %d cancelled", len(happened), len(told[rollback.Confirmed]), len(told[rollback.Cancelled]))
	}
	for tick := range int64(601) {
		if shown := told[rollback.Predicted][tick]; shown > 2 || shown != happened[tick]+told[rollback.Cancelled][tick] {
			t.Errorf("tick %d: %d hits shown, %d real, %d cancelled", tick, shown, happened[tick], told[rollback.Cancelled][tick])
		}
	}
}
