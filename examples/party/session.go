package main

import (
	"context"
	"time"

	"github.com/lockstep/lockstep/net/client"
)

// A screen draws a frame, and returns what its players did meanwhile.
type screen interface {
	Show(frame client.Frame[World], room client.Roster, mine []int) ([]Input, order)
	Complain(err error)
}

// An order is a choice from the menu. The zero value is none.
type order struct {
	verb, text string
	player     int // on this machine
}

// play runs lobbies and matches on one connection, until the players quit.
func play(ctx context.Context, url string, cfg client.Config, s screen) error {
	c, err := client.Dial(ctx, url, Game, cfg)
	if err != nil {
		return err
	}
	defer c.Close()
	var inputs []Input
	for o := (order{}); o.verb != "quit" && ctx.Err() == nil; time.Sleep(time.Second / 60) {
		frame, err := c.UpdateAll(inputs)
		if err != nil {
			return err
		}
		inputs, o = s.Show(frame, c.Roster(), c.LocalSlots())
		if err := obey(c, o); err != nil {
			s.Complain(err)
		}
	}
	return ctx.Err()
}

func obey(c *client.Client[World, Input], o order) error {
	switch o.verb {
	case "name":
		return c.SetProfile(o.player, o.text)
	case "map":
		return c.SetSettings([]byte(o.text))
	case "ready":
		return c.SetReady(true)
	case "start":
		return c.Start()
	case "say":
		return c.Say(o.text)
	case "again":
		return c.Rematch()
	}
	return nil
}
