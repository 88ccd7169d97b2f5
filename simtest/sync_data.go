package simtest

import (
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
)

// checkLoader loads the data again, as another peer would.
func checkLoader[W any, I comparable](g sim.Game[W, I], m sim.Match) error {
	load := bind.Loader(&g)
	if load == nil {
		return nil
	}
	again, err := load(m.Settings)
	if err == nil && again.Hash != m.Data.Hash {
		err = fmt.Errorf("Game.Load gave the hash %016x and then %016x for the same settings", m.Data.Hash, again.Hash)
	}
	return err
}

var errDataWritten = errors.New("the game wrote to its read-only data, which no rollback undoes and other matches share")

// watchData returns a function that reports whether the data has changed since.
// It never does for data that sim.HashData refuses.
func watchData(data sim.Data) (changed func() bool) {
	hash := func() uint64 {
		h, _ := sim.HashData(match.Data(data).Value())
		return h
	}
	before := hash()
	return func() bool { return hash() != before }
}
