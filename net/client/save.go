package client

import (
	"fmt"
	"io"

	"github.com/lockstep/lockstep/internal/base/durable"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/sim"
)

// Save writes the newest confirmed world, with its tick, setup and roster, for
// [Config.Load]. Any client can, from the first tick until the game is over, and also after Close.
//
// Update waits only while the world is copied. Compressing and writing it take longer, so a
// game that must not hitch calls Save on another goroutine.
func (c *Client[W, I]) Save(w io.Writer) error {
	var save *match.Save
	err := c.ask(func() (err error) {
		save, err = c.peer.Save()
		return err
	})
	if err != nil {
		return err
	}
	return replayfile.WriteSave(w, save)
}

// SaveFile is [Client.Save] to a file, which it replaces only once the new one is whole and on
// the disk. Whatever fails, an earlier save at that path is unharmed.
func (c *Client[W, I]) SaveFile(path string) error {
	if err := durable.Replace(path, c.Save); err != nil {
		return fmt.Errorf("save to %q: %w", path, err)
	}
	return nil
}

// load reads a save, and brings it up to this version of the game.
func load[W any, I comparable](g sim.Game[W, I], r io.Reader, maxSnapshot int) (*match.Save, error) {
	save, err := replayfile.ReadSave(r, maxSnapshot)
	if err != nil {
		return nil, err
	}
	if save, err = bind.Migrate(g, save); err != nil {
		return nil, err
	}
	if g.Over == nil {
		return save, nil
	}
	var w W
	if err := sim.Decode(&w, save.Snapshot); err != nil {
		return nil, err
	}
	over, err := bind.Over(&g, &w, save.Tick)
	if over {
		err = fmt.Errorf("its match was over by tick %d", save.Tick)
	}
	return save, err
}
