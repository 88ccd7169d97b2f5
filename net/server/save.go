package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Save writes the referee's newest world of a room's match, for [RoomConfig.Save] or a client
// to go on with. The match does not wait for it.
func (s *Server) Save(ctx context.Context, name string, w io.Writer) error {
	var save *match.Save
	done := make(chan error, 1)
	var gone <-chan struct{}
	err := s.control(name, func(h *host) error {
		if h.machine == nil {
			return fmt.Errorf("no player has joined the room %q yet", name)
		}
		gone = h.gone
		h.machine.Save(func(s *match.Save, err error) {
			save = s
			done <- err
		})
		return nil
	})
	if err != nil {
		return err
	}
	select {
	case err = <-done:
	case <-gone:
		err = errors.New("the room has closed")
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("save the room %q: %w", name, err)
	}
	return replayfile.WriteSave(w, save)
}

// startFrom gives a new room's rules the save that it goes on from, if there is one.
func (c *RoomConfig) startFrom(rules *room.Config, hello *wire.Hello) error {
	switch save, referee := c.saved, rules.Referee; {
	case save != nil:
		if mismatch := save.Game.Mismatch(&hello.Game); mismatch != nil && referee == nil {
			return wire.Errorf(wire.OtherGame, "the room's save is of another game, and only a referee could migrate it: the client has %v", mismatch)
		}
		if err := c.startFromOwn(rules); err != nil {
			return wire.Errorf(wire.Denied, "%v", err)
		}
		rules.Origin.World = func() (snapshot []byte, checksum uint64, err error) {
			migrated := save
			if referee != nil {
				if migrated, err = referee.Migrate(save); err != nil {
					return nil, 0, err
				}
			}
			return migrated.Snapshot, migrated.Checksum, nil
		}
	case hello.Saved.Tick == 0:
	case !c.AllowSaves:
		return wire.Errorf(wire.Denied, "the server takes no saves from clients; its operator can allow them with --allow-saves")
	default:
		wish := &hello.Wish
		if err := c.adopt(rules, match.Setup{Seed: wish.Seed, Slots: wish.Slots, Settings: wish.Settings}, hello.Saved); err != nil {
			return wire.Errorf(wire.Denied, "%v", err)
		}
	}
	return nil
}

// startFromOwn is the part of that for the server's own save which needs no game.
func (c *RoomConfig) startFromOwn(rules *room.Config) error {
	if c.saved == nil {
		return nil
	}
	saved, err := wire.Describe(c.saved)
	if err != nil {
		return err
	}
	return c.adopt(rules, c.saved.Setup, saved)
}

// adopt takes a save's setup, unless the server has fixed another.
func (c *RoomConfig) adopt(rules *room.Config, setup match.Setup, saved wire.Saved) error {
	switch {
	case c.Slots != 0 && c.Slots != setup.Slots:
		return fmt.Errorf("the save has %d slots, and the room must have %d", setup.Slots, c.Slots)
	case len(c.Settings) > 0 && !bytes.Equal(c.Settings, setup.Settings):
		return errors.New("the save has other settings than the room must have")
	}
	rules.Setup = match.Setup{Seed: setup.Seed, Slots: setup.Slots, Settings: setup.Settings}
	rules.Players = cmp.Or(c.Players, min(rules.Players, setup.Slots))
	rules.Origin.Saved = saved
	return rules.Check()
}
