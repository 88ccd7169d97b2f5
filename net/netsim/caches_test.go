package netsim

import (
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type cached struct {
	World  world
	Coins  ecs.List[int64]
	Wealth ecs.Cache[wealth]
}

type wealth struct {
	coins ecs.Watch
	sum   int64
}

// cachingGame keeps the sum of its coins in a cache, which may fail to notice a change.
func cachingGame(stale bool) sim.Game[cached, input] {
	return sim.Game[cached, input]{Name: "cached", Version: "1", TickRate: 60, Step: func(w *cached, t *sim.Tick[input]) {
		step(&w.World, t)
		w.Coins.Append(int64(t.Players[0].Input.X))
		w.World.Mix += uint64(w.Wealth.Get(func(c *wealth) {
			if c.coins.Update(&w.Coins, func(_, _ int) {}) && (!stale || c.sum == 0 || w.Coins.Len() < 100) {
				c.sum = 1
				for _, coin := range w.Coins.All() {
					c.sum += coin * coin
				}
			}
		}).sum)
	}}
}

func TestACacheSurvivesRollbacksAJoinAndARepairAndAStaleOneIsNamed(t *testing.T) {
	player := Client[cached, input]{Link: Link{RTT: 100 * ms}, Play: func(c *Control[cached, input]) input { return input{X: int8(c.Rand().IntN(9))} }}
	c := Config[cached, input]{Seed: 1, Ticks: 400, Referee: true, Clients: []Client[cached, input]{player, player, player}}
	c.Clients[2].JoinAt = 3 * time.Second
	good := cachingGame(false)
	c.Clients[1].Step = func(w *cached, t *sim.Tick[input]) {
		good.Step(w, t)
		w.World.Bias += int64(bit(t.Number == 50))
	}
	if res, err := Run(good, c); err != nil || res.Clients[0].Rollbacks == 0 || res.Clients[1].Repairs != 1 || res.Clients[2].Inputs == 0 {
		t.Errorf("%v: %+v", err, res.Clients)
	}

	// Alone, with no rollback and no join, only an emptied cache can show the fault.
	player.Lockstep = true
	_, err := Run(cachingGame(true), Config[cached, input]{Seed: 1, Ticks: 400, Clients: []Client[cached, input]{player}})
	if err == nil || !strings.Contains(err.Error(), "Wealth changes a result") {
		t.Error(err)
	}
}
