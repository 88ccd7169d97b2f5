//go:build js

package main

import "github.com/lockstep/lockstep/net/client"

// training stops, steps and takes back the time of a local match.
type training struct {
	client *connection
	marked *client.State
}

func (t *training) obey(verb string, f *frame, room *client.Roster) error {
	if f.Current == nil || !f.Current.Settings.Training || f.Paused {
		return nil
	}
	toggleSpeed := func(speed float64) error {
		if room.Speed == speed {
			speed = 1
		}
		return t.client.SetSpeed(speed)
	}
	switch {
	case verb == "freeze":
		return toggleSpeed(0)
	case verb == "slow":
		return toggleSpeed(0.25)
	case verb == "step":
		if err := t.client.SetSpeed(0); err != nil {
			return err
		}
		return t.client.Step()
	case verb == "mark":
		state, err := t.client.SaveState()
		t.marked = &state
		return err
	case t.marked != nil:
		return t.client.LoadState(*t.marked)
	}
	return nil
}
