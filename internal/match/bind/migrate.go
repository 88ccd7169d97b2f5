package bind

import (
	"bytes"
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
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
	if !bytes.Equal(s.Game.Schema, runner.Game.Schema) {
		return nil, fmt.Errorf("the save has another World or Input type than version %q", g.Version)
	}
	out := *s
	out.Game, out.Setup.DataHash = runner.Game, 0
	if err := out.Setup.LoadData(runner.Load); err != nil {
		return nil, err
	}
	w, err := runner.Decode(out.Setup, s.Snapshot)
	if err != nil {
		return nil, err
	}
	if sum := w.Checksum(); sum != s.Checksum {
		return nil, fmt.Errorf("the save is damaged: its world has checksum %016x, and it states %016x", sum, s.Checksum)
	}
	return &out, nil
}
