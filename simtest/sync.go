package simtest

import (
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/sim"
)

// Sync plays a script, and on every tick checks that
//
//   - a world decoded from the tick before steps to the same state,
//   - so does a world that mispredicted and was rolled back by 1 to 4 ticks,
//   - emptying the caches, all of them or some at random, changes nothing,
//   - no write escaped change tracking, and the checksum is right without caches,
//   - the owner of every row is alive,
//   - a parallel system changes only its Writes, and gives the same result while
//     all but its Reads and Writes is zero.
//
// It also checks that Game.Load gives the same hash twice, and that data which
// [sim.HashData] accepts is unchanged at the end. Fields of the [Script] add random
// commands, joins and drops, and fresh processes or instances of the game.
//
// The error names the tick, the system and the fields. Systems have names if
// they are in a [sim.Schedule], or if Step calls the tick's AfterSystem. It
// also names a cache that is to blame, which it finds by playing the same ticks
// again without each.
func Sync[W any, I comparable](g sim.Game[W, I], s Script[W, I]) error {
	call := countCall(s.Test)
	if isFreshProcess() {
		return serveParent(g, s.Test, call)
	}
	if _, _, err := prepare(g, &s); err != nil {
		return err
	}
	if err := checkLoader(g, s.Match); err != nil {
		return err
	}
	t := &trial[W, I]{game: g, script: s, processes: &processes{test: s.Test, call: call}}
	changed := watchData(s.Match.Data)
	err := t.run()
	if err == nil {
		err = t.systems.arrays.unshared()
	}
	switch {
	case !changed():
	case err == nil:
		return errDataWritten
	default:
		return fmt.Errorf("%w: %w", errDataWritten, err)
	}
	if err == nil && s.NeverRan != nil {
		for _, system := range t.systems.neverRan() {
			s.NeverRan(system)
		}
	}
	return err
}

// trial is one call of Sync, which may play many matches.
type trial[W any, I comparable] struct {
	game      sim.Game[W, I]
	script    Script[W, I]
	processes *processes
	systems   census
}

func (t *trial[W, I]) run() error {
	ticks, err := t.play(t.game, t.script, true)
	switch {
	case !t.script.Chaos:
		return err
	case err != nil:
		return t.shrink(t.record(ticks), err)
	}
	return t.playChaos(t.record(ticks))
}

// instance returns the game for another match, as new as it can be had.
func (t *trial[W, I]) instance() sim.Game[W, I] {
	if t.script.NewGame != nil {
		return t.script.NewGame()
	}
	return t.game
}

// play plays one match with all checks, and returns its ticks up to a failure.
// Without thorough it leaves out what is slow: processes, and blaming caches.
func (t *trial[W, I]) play(g sim.Game[W, I], s Script[W, I], thorough bool) ([]played, error) {
	_, director, err := prepare(g, &s)
	if err != nil {
		return nil, err
	}
	c, err := newChecker(g, s.Match, &t.systems)
	if err != nil {
		return nil, err
	}
	var ticks []played
	var past history
	joins := t.script.NewGame != nil || t.script.Test != nil && thorough
	for {
		if joins {
			past.add(c.newest())
		}
		tick, err := director.next(c.straight)
		if err != nil {
			return nil, err
		}
		if tick == nil {
			break
		}
		p := played{tick, director.mispredict(tick)}
		ticks = append(ticks, p)
		if err := c.check(p); err != nil {
			if thorough {
				err = blameCaches(g, s.Match, ticks, err)
			}
			return ticks, err
		}
	}
	if t.script.NewGame != nil {
		err = c.checkJoiners(&past, "a new instance of the game", func(j *joining) (*parting, error) { return join(t.script.NewGame(), j), nil })
	}
	if err == nil && t.script.Test != nil && thorough {
		if err = c.checkJoiners(&past, "a fresh process", t.processes.join); err != nil {
			err = processFailure{err}
		}
	}
	return ticks, err
}

// processFailure marks an error that takes a fresh process to see.
type processFailure struct{ error }

func (f processFailure) Unwrap() error { return f.error }

func tookProcess(err error) bool {
	_, ok := errors.AsType[processFailure](err)
	return ok
}

// played is a tick of the script, and the wrong prediction that preceded it.
type played struct{ right, wrong *match.Tick }
