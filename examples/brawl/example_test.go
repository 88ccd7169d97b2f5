package brawl_test

import (
	"fmt"
	"log"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
)

// A player trains against a bot that stands still, a tick at a time, and runs off the stage.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	c, err := client.Local(brawl.Game, client.Config{
		Settings: brawl.Settings{Stage: 1, Fighters: 2, Bots: brawl.Dummy, Training: true}.Bytes(),
		Profiles: []string{brawl.Profile{Name: "Ada", Color: 3}.String()},
	})
	check(err)
	defer c.Close()
	effects := rollback.NewEffects(brawl.Events, rollback.ConfirmedOnly)
	c.Watch(effects)
	check(c.SetSpeed(0))
	for {
		check(c.Step())
		frame, err := c.Update(brawl.Input{X: -1})
		check(err)
		for _, e := range effects.Drain() {
			if w := frame.Current; e.Event.Kind == brawl.KnockedOut {
				fmt.Println(w.Fighters[e.Event.Slot].Name, "left the", brawl.Stages[w.Settings.Stage].Name, "on tick", e.Tick)
				return
			}
		}
	}
	// Output: Ada left the Depot on tick 61
}
