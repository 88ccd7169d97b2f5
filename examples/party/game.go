package main

import (
	"cmp"
	"embed"
	"fmt"
	"strings"

	"github.com/lockstep/lockstep/sim"
)

const lanes = 4

// World is a race, with a lane for each slot.
type World struct {
	Names  [lanes][12]byte
	Places [lanes]int32
	Stuck  [lanes]bool // in the mud, which takes a second step to leave
	Winner int32       // a slot, or -1 during the race
}

// Input is one player's key.
type Input struct{ Step bool }

// Track is a map: a character for each place, where ~ is mud.
type Track struct{ Ground string }

//go:embed maps
var mapFiles embed.FS

// The settings are the name of a map. A room that nobody has set up yet has none.
var tracks = sim.NewLoader(func(settings []byte) (*Track, uint64, error) {
	text, err := mapFiles.ReadFile("maps/" + cmp.Or(string(settings), "lawn") + ".txt")
	if err != nil {
		return nil, 0, fmt.Errorf("there is no map %q", settings)
	}
	track := &Track{Ground: strings.TrimSpace(string(text))}
	hash, err := sim.HashData(track)
	return track, hash, err
})

// Game is the race. A tie goes to the lower slot.
var Game = sim.Game[World, Input]{
	Name: "party", Version: "1", TickRate: 60,
	Load: tracks.Load,
	Init: func(w *World, m sim.Match) {
		w.Winner = -1
		for slot := range min(m.Slots, lanes) {
			w.seat(slot, m.Profile(slot))
		}
	},
	Step: func(w *World, t *sim.Tick[Input]) {
		ground := tracks.From(t.Data).Ground
		for slot, p := range t.Players[:min(len(t.Players), lanes)] {
			if profile := t.Profile(slot); profile != (sim.Profile{}) || p.Change == sim.Left {
				w.seat(slot, profile)
			}
			if p.Input.Step && w.Winner < 0 {
				w.step(slot, ground)
			}
		}
	},
	Over: func(w *World) bool { return w.Winner >= 0 },
}

// seat gives a lane to a player, who starts from the line whoever had it before.
func (w *World) seat(slot int, p sim.Profile) {
	w.Names[slot], w.Places[slot], w.Stuck[slot] = [12]byte{}, 0, false
	copy(w.Names[slot][:], nameOf(p))
}

func (w *World) step(slot int, ground string) {
	if w.Stuck[slot] {
		w.Stuck[slot] = false
		return
	}
	w.Places[slot]++
	if place := int(w.Places[slot]); place >= len(ground) {
		w.Winner = int32(slot)
	} else {
		w.Stuck[slot] = ground[place] == '~'
	}
}

func (w *World) name(slot int) string { return strings.TrimRight(string(w.Names[slot][:]), "\x00") }

// nameOf prefers the name that the backend vouches for.
func nameOf(p sim.Profile) string { return cmp.Or(p.Vouched, p.Claimed) }
