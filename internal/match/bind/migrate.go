package bind

import (
	"bytes"
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/migrate"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
)

// Migrate returns the save as this build of the game would have written it: its
// Game is g's, its Setup has today's data, loaded, and its snapshot is valid and
// has its Checksum. s is left as it was. A panic in the game is an error.
func Migrate[W any, I comparable](g sim.Game[W, I], s *match.Save) (*match.Save, error) {
	runner, err := Game(g)
	if err != nil {
		return nil, err
	}
	if s.Game.Name != g.Name {
		return nil, fmt.Errorf("the save is of the game %q, not %q", s.Game.Name, g.Name)
	}
	out := *s
	out.Game, out.Setup.DataHash = runner.Game, 0
	if err := out.Setup.LoadData(runner.Load); err != nil {
		return nil, err
	}
	patched := s.Game.Mismatch(&out.Game) != nil || !bytes.Equal(s.Game.Schema, out.Game.Schema) || s.Setup.DataHash != out.Setup.DataHash
	if patched {
		source, err := openSaved(s)
		if err != nil {
			return nil, err
		}
		out.Snapshot, err = upgrade(&g, source, sim.Save{
			Version: s.Game.Version, TickRate: s.Game.TickRate, Tick: s.Tick, Match: Match(out.Setup),
			DataChanged: s.Game.DataHash != g.DataHash || s.Setup.DataHash != out.Setup.DataHash,
			World:       (*sim.SavedWorld)(source),
		})
		if err != nil {
			return nil, fmt.Errorf("version %q cannot load this save of version %q: %w", g.Version, s.Game.Version, err)
		}
	}
	w, err := runner.Decode(out.Setup, out.Snapshot)
	if err != nil {
		return nil, fmt.Errorf("the saved world: %w", err)
	}
	out.Checksum = w.Checksum()
	if !patched && out.Checksum != s.Checksum {
		return nil, wrongChecksum(out.Checksum, s)
	}
	return &out, nil
}

func wrongChecksum(sum uint64, s *match.Save) error {
	return fmt.Errorf("the save is damaged: its world has checksum %016x, and it states %016x", sum, s.Checksum)
}

// openSaved checks a save's world by the save's own schema.
func openSaved(s *match.Save) (*migrate.Source, error) {
	shapes, err := schema.Parse(s.Game.Schema)
	if err != nil {
		return nil, fmt.Errorf("the save's %w", err)
	}
	source, err := migrate.Open(shapes.World, s.Snapshot)
	if err != nil {
		return nil, fmt.Errorf("the saved world: %w", err)
	}
	if s.Game.ChecksumVersion == state.ChecksumVersion && source.Checksum() != s.Checksum {
		return nil, wrongChecksum(source.Checksum(), s)
	}
	return source, nil
}

// upgrade returns the snapshot of a saved world in g's types.
func upgrade[W any, I comparable](g *sim.Game[W, I], source *migrate.Source, old sim.Save) ([]byte, error) {
	if g.Upgrade == nil && old.TickRate != g.TickRate {
		return nil, fmt.Errorf("it has %d ticks a second, not %d; convert its speeds and timers in Game.Upgrade", old.TickRate, g.TickRate)
	}
	plan, _ := state.For[W]() // g was validated
	snapshot, unsettled, err := source.Convert(plan.Node)
	if err != nil {
		return nil, err
	}
	if g.Upgrade != nil {
		w, err := plan.Decode(snapshot)
		if err != nil {
			return nil, err
		}
		if err := callUpgrade(g, w, old); err != nil {
			return nil, fmt.Errorf("Game.Upgrade: %w", err)
		}
		snapshot = plan.Encode(w)
	}
	if err := unsettled(); err != nil {
		return nil, fmt.Errorf("these fields need a tag, or a Game.Upgrade that reads them with sim.DecodeSaved:\n%w", err)
	}
	if len(snapshot) > match.MaxSnapshotSize {
		return nil, fmt.Errorf("its world grows to %d bytes, and the limit is %d", len(snapshot), match.MaxSnapshotSize)
	}
	return snapshot, nil
}

func callUpgrade[W any, I comparable](g *sim.Game[W, I], w *W, old sim.Save) (err error) {
	defer catch(old.Tick, &err)
	return g.Upgrade(w, old)
}
