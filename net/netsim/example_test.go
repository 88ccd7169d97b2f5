package netsim_test

import (
	"fmt"
	"log"
	"time"

	"github.com/lockstep/lockstep/net/netsim"
	"github.com/lockstep/lockstep/sim"
)

type World struct{ Rope, Taunts int32 }

type Input struct{ Pull int8 }

var Game = sim.Game[World, Input]{
	Name: "tug", Version: "1", TickRate: 60,
	Step: func(w *World, t *sim.Tick[Input]) {
		w.Rope += int32(t.Players[0].Input.Pull) - int32(t.Players[1].Input.Pull)
		w.Taunts += int32(len(t.Commands))
	},
}

func ExampleRun() {
	player := netsim.Client[World, Input]{
		Link: netsim.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05},
		Play: func(c *netsim.Control[World, Input]) Input {
			return Input{Pull: int8(c.Rand().IntN(3))}
		},
	}
	for seed := range uint64(5) {
		_, err := netsim.Run(Game, netsim.Config[World, Input]{
			Seed: seed, Ticks: 600, Chaos: true,
			Clients: []netsim.Client[World, Input]{player, player},
		})
		if err != nil {
			log.Fatal(err) // it names the seed
		}
	}
	fmt.Println("every client agreed with an offline run")
	// Output: every client agreed with an offline run
}

func ExampleControl() {
	done := false
	unlucky := netsim.Client[World, Input]{Play: func(c *netsim.Control[World, Input]) Input {
		if _, tick := c.World(); tick >= 100 && !done {
			done = true
			c.Outage(2 * time.Second)
			if err := c.Send([]byte("is that all?")); err != nil {
				log.Fatal(err)
			}
		}
		return Input{Pull: 1}
	}}
	result, err := netsim.Run(Game, netsim.Config[World, Input]{Ticks: 600, Clients: []netsim.Client[World, Input]{{}, unlucky}})
	if err != nil {
		log.Fatal(err)
	}
	for _, tick := range result.Ticks {
		for _, command := range tick.Commands {
			fmt.Printf("%s (after the outage: %v)\n", command.Data, tick.Number > 220)
		}
	}
	fmt.Println("the other player stalled for", result.Clients[0].StalledTicks, "ticks")
	// Output:
	// is that all? (after the outage: true)
	// the other player stalled for 0 ticks
}

func ExampleClient() {
	faulty := netsim.Client[World, Input]{Step: func(w *World, t *sim.Tick[Input]) {
		if Game.Step(w, t); t.Number == 200 {
			w.Rope++
		}
	}}
	result, err := netsim.Run(Game, netsim.Config[World, Input]{Ticks: 300, Referee: true, Clients: []netsim.Client[World, Input]{{}, faulty}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Outcome, result.Desyncs, result.Clients[1].Repairs, result.Clients[1].Checksum == result.Checksum)
	// Output: completed [200] 1 true
}

func ExampleLink() {
	// A mobile link loses packets in runs, and now and then delivers one late.
	mobile := netsim.Link{RTT: 120 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1, Burst: 5, Reorder: 0.02}
	result, err := netsim.Run(Game, netsim.Config[World, Input]{Ticks: 600, Clients: []netsim.Client[World, Input]{{}, {Link: mobile}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Clients[0].LateInputs > 0, result.Clients[1].LateInputs > 0)
	// Output: false true
}

func ExampleConfig() {
	// Under the policy Wait, a bad link costs time instead of inputs.
	bad := netsim.Client[World, Input]{Link: netsim.Link{RTT: 200 * time.Millisecond, Loss: 0.3, Burst: 8}}
	result, err := netsim.Run(Game, netsim.Config[World, Input]{Ticks: 600, Wait: true, Clients: []netsim.Client[World, Input]{{}, bad}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Clients[1].LateInputs, result.Clients[0].StalledTicks > 0)
	// Output: 0 true
}

func ExampleResult() {
	late := netsim.Client[World, Input]{JoinAt: 3 * time.Second}
	result, err := netsim.Run(Game, netsim.Config[World, Input]{Ticks: 300, Clients: []netsim.Client[World, Input]{{}, late}})
	if err != nil {
		log.Fatal(err)
	}
	for _, tick := range result.Ticks {
		for slot, p := range tick.Players {
			if p.Change != sim.Unchanged {
				fmt.Printf("slot %d %v in second %d\n", slot, p.Change, tick.Number/60)
			}
		}
	}
	// Output:
	// slot 0 joined in second 0
	// slot 1 joined in second 2
}

func ExampleStats() {
	player := netsim.Client[World, Input]{
		Link: netsim.Link{RTT: 100 * time.Millisecond},
		Play: func(c *netsim.Control[World, Input]) Input { return Input{Pull: int8(c.Rand().IntN(3))} },
	}
	delayed := player
	delayed.Delay = 4
	result, err := netsim.Run(Game, netsim.Config[World, Input]{Ticks: 600, Clients: []netsim.Client[World, Input]{player, delayed}})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range result.Clients {
		fmt.Printf("a delay of %d gives rollbacks of %.0f ticks\n", s.Delay, float64(s.RolledBack)/float64(s.Rollbacks))
	}
	// Output:
	// a delay of 0 gives rollbacks of 7 ticks
	// a delay of 4 gives rollbacks of 3 ticks
}
