//go:build js

package main

import (
	"strconv"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
)

// training is a match without a server. Its other players are bots, and its time can be
// stopped, stepped and taken back.
type training struct {
	client *client.Client[arena.World, arena.Input]
	bots   []*arena.Bot
	state  *client.State
}

// newTraining returns nil unless the page's address asks for one, as in ?offline&bots=3.
func newTraining() (*training, error) {
	query := js.Global().Get("URLSearchParams").New(js.Global().Get("location").Get("search"))
	if !query.Call("has", "offline").Bool() {
		return nil, nil
	}
	number := func(name string, usual, most int) int {
		if n, err := strconv.Atoi(query.Call("get", name).String()); err == nil {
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
	js.Global().Get("document").Get("body").Set("className", "offline")
	return t, nil
}

// appendInputs adds the bots' to the player's.
func (t *training) appendInputs(inputs []arena.Input, f *frame) []arena.Input {
	for _, bot := range t.bots {
		inputs = append(inputs, bot.Input(f.Current, f.Tick))
	}
	return inputs
}

func (t *training) press(code string) error {
	switch c := t.client; {
	case code == "Period":
		c.SetSpeed(0)
		return c.Step()
	case code == "Comma":
		return c.SetSpeed(1)
	case code == "BracketLeft":
		state, err := c.SaveState()
		t.state = &state
		return err
	case code == "BracketRight" && t.state != nil:
		return c.LoadState(*t.state)
	}
	return nil
}
