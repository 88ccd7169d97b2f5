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
)

//go:embed units.json
var unitsJSON []byte

// A kind is a row of the unit table. The table never changes during a match,
// so it stays outside the world and costs snapshots nothing.
type kind struct {
	Name           string
	Health, Damage int16
	Reload         int16      // ticks between blows
	Speed, Range   fixed.Real // parsed from the JSON text, never through a float
}

// rules is the read-only data that the simulation's methods hang on.
type rules struct{ kinds []kind }

// newGame returns the game for a unit table. The table's hash is part of the
// game's identity, so a server refuses a player who has edited it. The hash is
// of the values and not of the file, whose line ends a checkout may convert.
func newGame(table []byte) (sim.Game[World, Input], error) {
	r := new(rules)
	if err := r.load(table); err != nil {
		return sim.Game[World, Input]{}, fmt.Errorf("unit table: %w", err)
	}
	return sim.Game[World, Input]{
		Name: "strategy", Version: "1", TickRate: tickRate,
		DataHash: xxhash.Sum64(fmt.Append(nil, r.kinds)),
		Init:     func(w *World, m sim.Match) { w.Rand = sim.NewRand(m.Seed) },
		Step:     r.step,
	}, nil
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
	if len(r.kinds) == 0 || len(r.kinds) > 256 {
		return errors.New("it needs 1 to 256 kinds")
	}
	for _, k := range r.kinds {
		if k.Health <= 0 || k.Damage <= 0 || k.Reload <= 0 || k.Speed <= 0 || k.Range <= 0 {
			return fmt.Errorf("%q needs a positive health, damage, reload, speed and range", k.Name)
		}
	}
	return nil
}
