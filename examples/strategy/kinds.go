package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
)

//go:embed units.json
var unitsJSON []byte

// A kind is a row of the unit table. The table never changes during a match,
// so it stays outside the world and costs snapshots nothing.
type kind struct {
	Name           string
	Health, Damage int16
	Reload         int16      // ticks between blows
	Speed          fixed.Real // cells a second; parsed from the JSON text, never through a float
	Radius, Range  fixed.Real
}

// tower is the first kind. The others are soldiers.
const tower = 0

func (k *kind) agent(place fixed.Vector2) nav.Agent {
	return nav.Agent{Position: place, Radius: k.Radius, Speed: k.Speed}
}

// rules is the read-only data that the simulation's methods hang on.
type rules struct {
	kinds []kind
	rocks []Tile
	camps [players]Tile
}

func newRules(table []byte) (*rules, error) {
	r := new(rules)
	if err := r.load(table); err != nil {
		return nil, fmt.Errorf("unit table: %w", err)
	}
	r.readMap()
	return r, nil
}

// game has the hash of the rules in its identity, so a server refuses a player who
// has edited them. The hash is of the values and not of the files, whose line ends a
// checkout may convert.
func (r *rules) game() sim.Game[World, Input] {
	return sim.Game[World, Input]{
		Name: "strategy", Version: "2", TickRate: tickRate,
		DataHash: xxhash.Sum64(fmt.Append(nil, *r)),
		Init:     r.begin,
		Step:     r.step,
		Upgrade:  refuseOtherRules,
	}
}

// refuseOtherRules keeps out a save whose units have kinds from another table.
func refuseOtherRules(_ *World, old sim.Save) error {
	if old.DataChanged {
		return errors.New("it was played with another unit table or map")
	}
	return nil
}

func (r *rules) load(table []byte) error {
	text := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(table, []byte("\uFEFF"))))
	text.DisallowUnknownFields()
	if err := text.Decode(&r.kinds); err != nil {
		return err
	}
	if text.More() {
		return errors.New("something follows the list")
	}
	if len(r.kinds) < 2 || len(r.kinds) > 256 {
		return errors.New("it needs 2 to 256 kinds, of which the first is the tower")
	}
	for i, k := range r.kinds {
		if k.Health <= 0 || k.Damage <= 0 || k.Reload <= 0 || k.Range <= 0 {
			return fmt.Errorf("%q needs a positive health, damage, reload and range", k.Name)
		}
		if err := new(nav.Crowd).Add(ecs.FromBits(1), k.agent(fixed.Vector2{})); err != nil && i != tower {
			return fmt.Errorf("%q: %w", k.Name, err)
		}
	}
	return nil
}
