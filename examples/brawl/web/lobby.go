//go:build js

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/net/client"
)

// lobby shows the roster, and turns orders into requests.
type lobby struct {
	client  *connection
	slots   []int
	players []brawl.Profile // as they were last asked for, which the roster has a round trip later
}

func newLobby(c *connection, players []brawl.Profile) *lobby {
	return &lobby{c, c.LocalSlots(), players}
}

func newcomer() brawl.Profile {
	names := [...]string{"Pip", "Bolt", "Mochi", "Ziggy", "Tofu", "Nova", "Biff", "Olive", "Gus", "Kiwi", "Fig", "Momo", "Dash", "Bean", "Waffle", "Pickle"}
	return brawl.Profile{Name: names[rand.IntN(len(names))], Color: uint8(rand.IntN(brawl.Colors))}
}

// profileIn returns that of the player in a slot, or of nobody.
func profileIn(room *client.Roster, slot int) (profile brawl.Profile) {
	if slot >= 0 && slot < len(room.Seats) {
		profile = brawl.ParseProfile(room.Seats[slot].Profile)
	}
	profile.Name = cmp.Or(profile.Name, "Player")
	return profile
}

// settingsOf falls back on the defaults, from which a host can choose again.
func settingsOf(room *client.Roster) brawl.Settings {
	s, err := brawl.ParseSettings(room.Settings)
	if err != nil {
		s, _ = brawl.ParseSettings(nil)
	}
	return s
}

// ready reports whether this machine's players are, or after a match whether they want another.
func ready(c *connection, room *client.Roster) bool {
	return c.Slot() < len(room.Seats) && room.Seats[c.Slot()].Ready
}

// freeColour returns the first colour from one on that none of some seats has.
func freeColour(colour uint8, seats []client.Seat, except int) uint8 {
	for range seats {
		for slot, seat := range seats {
			if slot != except && seat.State != client.Free && brawl.ParseProfile(seat.Profile).Color == colour%brawl.Colors {
				colour++
			}
		}
	}
	return colour % brawl.Colors
}

func (l *lobby) obey(o order, room *client.Roster) error {
	s, player := settingsOf(room), slices.Index(l.slots, o.number)
	switch {
	case o.verb == "ready":
		return l.client.SetReady(!ready(l.client, room))
	case o.verb == "start":
		return l.client.Start()
	case o.verb == "name" && player >= 0:
		l.players[player].Name = o.text
		return l.client.SetProfile(player, l.players[player].String())
	case o.verb == "colour" && player >= 0:
		l.players[player].Color = freeColour(l.players[player].Color+1, room.Seats, o.number)
		return l.client.SetProfile(player, l.players[player].String())
	case o.verb == "stage":
		s.Stage = (s.Stage + 1) % uint8(len(brawl.Stages))
	case o.verb == "lives":
		s.Lives = s.Lives%5 + 1
	case o.verb == "fighters":
		s.Fighters = (s.Fighters-1)%(brawl.Seats-1) + 2
	case o.verb == "skill":
		s.Bots = (s.Bots + 1) % (brawl.Dummy + 1)
	default:
		return nil
	}
	return l.client.SetSettings(s.Bytes())
}

var skills = [...]string{brawl.Normal: "Normal", brawl.Easy: "Easy", brawl.Hard: "Hard", brawl.Dummy: "Idle"}

func (l *lobby) show(p *page, room *client.Roster) {
	s, host := settingsOf(room), slices.Contains(l.slots, room.Host)
	bots := int(s.Fighters)
	for _, seat := range room.Seats {
		if seat.State != client.Free {
			bots--
		}
	}
	for slot := range brawl.Seats {
		id := "seat" + strconv.Itoa(slot)
		player, profile := slices.Index(l.slots, slot), brawl.Profile{}
		class, status := "empty", "Empty"
		if slot < len(room.Seats) && room.Seats[slot].State != client.Free {
			profile = profileIn(room, slot)
			class, status = fmt.Sprint("colour", profile.Color), statusOf(room, slot)
		} else if bots > 0 {
			bots--
			class, status, profile.Name = "bot colour6", skills[s.Bots], "Bot"
		}
		if player >= 0 {
			// Of two with one colour, the later seat gives way.
			free := freeColour(profile.Color, room.Seats[:min(slot, len(room.Seats))], slot)
			if room.Phase == client.InLobby && profile.Color == l.players[player].Color && free != profile.Color {
				p.complain(l.obey(order{verb: "colour", number: slot}, room))
			}
			profile = l.players[player]
			class = fmt.Sprint("mine colour", profile.Color)
		}
		p.set(id, "className", class)
		p.set(id+"name", "value", profile.Name)
		p.flag(id+"name", "disabled", player < 0)
		p.flag(id+"colour", "disabled", player < 0)
		p.text(id+"status", status)
		p.flag(id+"ready", "hidden", slot >= len(room.Seats) || !room.Seats[slot].Ready)
	}
	for id, text := range map[string]string{
		"rule-stage": brawl.Stages[s.Stage].Name, "rule-lives": fmt.Sprint(s.Lives), "rule-fighters": fmt.Sprint(s.Fighters), "rule-skill": skills[s.Bots],
	} {
		p.text(id, text)
		p.flag(id, "disabled", !host)
	}
	p.flag("rule-lives", "hidden", s.Training)
	p.flag("start", "hidden", !host || !ready(l.client, room) || room.Phase != client.InLobby)
	p.text("ready", l.caption(room))
	p.show("lobby")
	p.backdrop.show(p, s.Stage)
}

func statusOf(room *client.Roster, slot int) string {
	status := "Player"
	if seat := room.Seats[slot]; seat.State == client.Reserved || seat.State == client.Away {
		return "Away"
	} else if seat.Ping > 0 {
		status = fmt.Sprint(seat.Ping.Milliseconds(), " ms")
	}
	if slot == room.Host {
		return "★ " + status
	}
	return status
}

func (l *lobby) caption(room *client.Roster) string {
	switch {
	case room.Phase == client.InCountdown:
		return "Starting…"
	case room.Phase != client.InLobby:
		return "Joining…"
	case ready(l.client, room):
		return "Waiting…"
	}
	return "Ready!"
}
