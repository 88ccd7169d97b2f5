//go:build js

package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/browser/internal/standings"
	"github.com/lockstep/lockstep/net/client"
)

// nameOf returns what to call a slot's player, or "" if it has no ship.
func nameOf(slot int) string {
	if slot < 0 || slot >= len(teams) {
		return ""
	}
	return teams[slot].name
}

func (h *hud) notice(kind, title, detail string) {
	h.attribute("notice", "class", kind)
	h.text("title", "%s", title)
	h.text("detail", "%s", detail)
}

func (h *hud) status(class, text string) {
	h.attribute("status", "class", class)
	h.text("status", "%s", text)
}

// announce covers the field while there is nothing to play.
func (h *hud) announce(title, detail string) {
	h.notice("cover", title, detail)
	h.status("", "waiting")
}

// halt covers the field with a message and the button that tries again.
func (h *hud) halt(title, detail string) {
	h.notice("cover halt", title, detail)
	h.text("retry", "Try again")
	h.status("bad", "offline")
}

var outcomes = map[client.Outcome]string{
	client.Undecided: "The players' worlds could not be reconciled.",
	client.Abandoned: "The players left.",
	client.Stopped:   "The server was stopped.",
	client.Crashed:   "The game crashed on the server.",
}

// end covers the field with the winner's name.
func (h *hud) end(outcome client.Outcome) {
	title, detail := "The match is over", ""
	if leaders := standings.Leaders(&h.ships); len(leaders) > 0 && outcome != client.Undecided {
		best := h.ships[leaders[0]]
		title, detail = nameOf(leaders[0])+" wins", fmt.Sprintf("Rounds won: %d. Points in the last: %d.", best.Wins, best.Score)
		if len(leaders) > 1 {
			var names []string
			for _, slot := range leaders {
				names = append(names, nameOf(slot))
			}
			title, detail = "A draw", "Between "+strings.Join(names, " and ")+". "+detail
		} else if leaders[0] == h.slot {
			detail = "That is you! " + detail
		}
	}
	h.showScores(&h.ships)
	h.notice("cover halt", title, strings.TrimSpace(detail+" "+outcomes[outcome]))
	h.text("retry", "Play again")
	h.status("", "over")
}

// describe says how far a join has come.
func describe(p client.Progress) string {
	if p.Total == 0 {
		return string(p.Stage)
	}
	return fmt.Sprintf("%s, %d%%", p.Stage, 100*p.Done/p.Total)
}

// showState says the most urgent thing that there is to say.
func (h *hud) showState(f *frame, stats *client.Stats, progress client.Progress) {
	rate, silence := int64(arena.Game.TickRate), time.Since(stats.LastHeard)
	class, status, title, detail := "good", "in sync", "", ""
	if h.local {
		status, silence = "offline", 0
	} else if stats.Desyncs > 0 {
		class, status = "bad", fmt.Sprintf("desyncs: %d, repairs: %d", stats.Desyncs, stats.Repairs)
	}
	switch round := h.round; {
	case h.offline || silence > 3*time.Second/2:
		class, status = "bad", "reconnecting"
		title, detail = "Connection lost", fmt.Sprintf("No word from the server for %.0f s. Still trying.", silence.Seconds())
	case stats.Confirmed-f.Tick > rate || progress.Stage != "":
		class, status, title = "", "catching up", "Catching up"
		detail = strings.TrimPrefix(strings.TrimPrefix(describe(progress), status), ", ")
	case time.Since(h.refusedAt) < 3*time.Second:
		title, detail = "Refused", h.refusal
	case f.Paused:
		title, detail = "Paused", "Anyone can resume."
		if h.pauser != "" {
			title = h.pauser + " paused"
		}
	case h.slot >= arena.MaxShips:
		title, detail = "Watching", "All ships are taken."
	case round.Number > 1 && h.confirmed-round.Began < 3*rate:
		title = fmt.Sprintf("%s wins round %d", teams[round.LastWinner].name, round.Number-1)
	case f.Current.Ships[h.slot].Respawn > 0:
		title = "Destroyed"
	}
	h.status(class, status)
	if title == "" {
		h.notice("", "", "")
	} else {
		h.notice("banner", title, detail)
	}
}
