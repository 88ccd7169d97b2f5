package sim_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type Soldier struct {
	Health fixed.Real // version 1 had an int32, in percent
	Ammo   int32      `lockstep:"was=Bullets"`
	_      struct{}   `lockstep:"was=Morale"` // removed, and not renamed to Armor
	Armor  int32
}

type Campaign struct {
	Entities ecs.Entities
	Soldiers ecs.Column[Soldier]
}

func upgradeCampaign(w *Campaign, old sim.Save) error {
	if old.DataChanged {
		return errors.New("this level has changed; start it again")
	}
	if old.Version != "1" {
		return nil
	}
	var v1 struct {
		Soldiers ecs.Column[struct{ Health int32 }]
	}
	if err := sim.DecodeSaved(&v1, old.World); err != nil {
		return err
	}
	for e, s := range w.Soldiers.Each() {
		was, _ := v1.Soldiers.Get(e)
		s.Health = fixed.Ratio(int64(was.Health), 100)
		s.Armor = 10
	}
	return nil
}

func ExampleDecodeSaved() {
	game := sim.Game[Campaign, struct{}]{
		Name: "campaign", Version: "2", TickRate: 30,
		Step:    func(*Campaign, *sim.Tick[struct{}]) {},
		Upgrade: upgradeCampaign,
	}
	for _, s := range ecs.Query(&loadFromVersion1(game).Soldiers) {
		fmt.Println(s.Health, s.Ammo, s.Armor)
	}
	// Output: 0.75 12 10
}

// loadFromVersion1 does what a client does with a save of one soldier.
func loadFromVersion1(game sim.Game[Campaign, struct{}]) *Campaign {
	type soldier struct{ Bullets, Morale, Health int32 }
	type campaign struct {
		Entities ecs.Entities
		Soldiers ecs.Column[soldier]
	}
	old := new(campaign)
	old.Soldiers.Put(old.Entities.Spawn(), soldier{Bullets: 12, Morale: 3, Health: 75})
	v1, err := bind.Game(sim.Game[campaign, struct{}]{Name: "campaign", Version: "1", TickRate: 30, Step: func(*campaign, *sim.Tick[struct{}]) {}})
	if err != nil {
		log.Fatal(err)
	}
	s, err := bind.Migrate(game, &match.Save{Game: v1.Game, Checksum: sim.Checksum(old), Snapshot: sim.Encode(old)})
	if err != nil {
		log.Fatal(err)
	}
	w := new(Campaign)
	if err := sim.Decode(w, s.Snapshot); err != nil {
		log.Fatal(err)
	}
	return w
}
