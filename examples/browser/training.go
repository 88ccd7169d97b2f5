//go:build js

package main

import (
	"errors"
	"strconv"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/net/client"
)

// training is a match without a server. Its other players are bots, and its time can be
// stopped, stepped and taken back.
type training struct {
	client *arenaClient
	bots   []*arena.Bot
	state  *client.State
}

// newTraining returns nil unless the page's address asks for one, as in ?offline&bots=3.
func newTraining() (*training, error) {
	if _, offline := web.Query("offline"); !offline {
		return nil, nil
	}
	number := func(name string, usual, most int) int {
		text, _ := web.Query(name)
		if n, err := strconv.Atoi(text); err == nil {
			return min(max(n, 0), most)
		}
		return usual
	}
	c, err := client.Local(arena.Game, client.Config{
		LocalPlayers: 1 + number("bots", 3, arena.MaxShips-1), Settings: arena.Settings(number("entities", 150, arena.MaxEntities)),
	})
	if err != nil {
		return nil, err
	}
	t := &training{client: c}
	for _, slot := range c.LocalSlots()[1:] {
		t.bots = append(t.bots, arena.NewBot(slot, c.Match().Seed))
	}
	web.Document.Get("body").Set("className", "offline")
	return t, nil
}

// appendInputs adds the bots' to the player's.
func (t *training) appendInputs(inputs []arena.Input, f *frame) []arena.Input {
	for _, bot := range t.bots {
		inputs = append(inputs, bot.Input(f.Current, f.Tick))
	}
	return inputs
}

func (t *training) press(pressed web.Buttons) (err error) {
	c := t.client
	// Several may come in one slow frame.
	if pressed.Has(mark) {
		state, err := c.SaveState()
		if err != nil {
			return err
		}
		t.state = &state
	}
	if pressed.Has(goBack) && t.state != nil {
		err = c.LoadState(*t.state)
	}
	switch {
	case pressed.Has(step):
		return errors.Join(err, c.SetSpeed(0), c.Step())
	case pressed.Has(goOn):
		return errors.Join(err, c.SetSpeed(1))
	}
	return err
}
