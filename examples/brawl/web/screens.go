//go:build js

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/examples/brawl/web/internal/art"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/net/client"
)

func (p *page) showTitle(players int, offline, opening bool) {
	p.text("couch", strconv.Itoa(players))
	p.flag("online", "hidden", offline)
	p.text("online", map[bool]string{false: "Play online", true: "Connecting…"}[opening])
	p.set("offline", "className", map[bool]string{true: "main"}[offline])
	p.show("title")
}

// showMatch shows what lies over the picture. While a kill-cam is due, the result waits.
func (p *page) showMatch(f *frame, room *client.Roster, c *connection, camDue bool) {
	if f.Over && !camDue {
		p.showResult(f.Current, room, c)
		return
	}
	w, mine := f.Current, seatsOf(c)
	for slot := range w.Fighters {
		fighter, id := &w.Fighters[slot], "card"+strconv.Itoa(slot)
		class := fmt.Sprintf("colour%d heat%d", fighter.Color, min(fighter.Damage/40, 3))
		if fighter.Lives == 0 {
			class += " out"
		} else if mine[slot] {
			class += " mine"
		}
		p.flag(id, "hidden", !fighter.Seated)
		p.set(id, "className", class)
		p.text(id+"name", art.Name(fighter))
		p.text(id+"damage", strconv.Itoa(int(fighter.Damage)))
		p.text(id+"lives", livesOf(w, fighter))
	}

	rate := int32(brawl.Game.TickRate)
	left, banner := int32(w.Settings.Seconds), ""
	switch {
	case w.Phase == brawl.Ready:
		banner = "Ready?"
	case w.Phase == brawl.Fighting:
		left = (w.Timer + rate - 1) / rate
		if left == int32(w.Settings.Seconds) {
			banner = "Brawl!"
		}
	case camDue || f.Tick-c.Stats().Verified < int64(rate-w.Timer): // the end is no guess
		banner = "Game!"
	}
	if w.Settings.Training {
		p.text("clock", fmt.Sprint("tick ", f.Tick))
	} else if w.Phase != brawl.Decided {
		p.text("clock", fmt.Sprintf("%d:%02d", left/60, left%60))
	}
	p.text("banner", banner)
	p.flag("tools", "hidden", !w.Settings.Training)
	p.set("freeze", "ariaPressed", strconv.FormatBool(room.Speed == 0))
	p.set("slow", "ariaPressed", strconv.FormatBool(room.Speed == 0.25))
	if f.Paused {
		p.show("paused")
	} else {
		p.show("fight")
	}
}

func livesOf(w *brawl.World, f *brawl.Fighter) string {
	if w.Settings.Training {
		return "∞"
	} else if f.Lives > 5 {
		return fmt.Sprint("●×", f.Lives)
	}
	return strings.Repeat("●", int(f.Lives))
}

func (p *page) showKillCam(w *brawl.World, victim, by int8) {
	caption := art.Name(&w.Fighters[victim]) + " falls"
	if by != brawl.Nobody {
		caption = art.Name(&w.Fighters[by]) + " knocks out " + art.Name(&w.Fighters[victim])
	}
	p.text("caption", caption)
	p.show("killcam")
}

// showResult takes a nil world if the match was stopped before this client had one.
func (p *page) showResult(w *brawl.World, room *client.Roster, c *connection) {
	result, headline, class := c.Result(), "Draw", ""
	var ranked []*brawl.Fighter
	if result.Outcome != client.Completed {
		headline = cmp.Or(result.Reason, "The match was "+string(result.Outcome))
	} else if w.Winner != brawl.Nobody {
		headline, class = art.Name(&w.Fighters[w.Winner])+" wins!", fmt.Sprint("colour", w.Fighters[w.Winner].Color)
	}
	for slot := 0; w != nil && slot < brawl.Seats; slot++ {
		if w.Fighters[slot].Seated {
			ranked = append(ranked, &w.Fighters[slot])
		}
	}
	slices.SortStableFunc(ranked, func(a, b *brawl.Fighter) int {
		return cmp.Or(cmp.Compare(b.Lives, a.Lives), cmp.Compare(a.Damage, b.Damage), cmp.Compare(b.KnockOuts, a.KnockOuts))
	})
	p.text("headline", headline)
	p.set("headline", "className", class)
	for place := range brawl.Seats {
		id := "place" + strconv.Itoa(place)
		p.flag(id, "hidden", place >= len(ranked))
		if place < len(ranked) {
			f := ranked[place]
			p.set(id, "className", fmt.Sprint("colour", f.Color))
			p.text(id+"name", art.Name(f))
			p.text(id+"lives", livesOf(w, f))
			p.text(id+"score", fmt.Sprint(f.KnockOuts, " KO"))
		}
	}
	p.flag("rematch", "hidden", !room.Rematch || result.Outcome != client.Completed)
	p.showVotes(room, c)
	p.show("result")
}

// showVotes says on the button how many want a rematch.
func (p *page) showVotes(room *client.Roster, c *connection) {
	var willing, players int
	for _, seat := range room.Seats {
		if seat.Ready {
			willing++
		}
		if seat.State != client.Free {
			players++
		}
	}
	caption := "Rematch"
	if ready(c, room) {
		caption = "Waiting…"
	}
	if willing > 0 {
		caption += fmt.Sprintf(" %d/%d", willing, players)
	}
	p.text("rematch", caption)
}

var news = map[client.EventKind]string{
	client.Joined: " joins", client.Left: " has left", client.Dropped: " is away, and a bot takes over", client.Rejoined: " is back",
}

func (p *page) showEvents(events []client.Event, room *client.Roster) {
	for slot := range min(len(room.Seats), brawl.Seats) {
		if room.Seats[slot].State != client.Free {
			p.lastSeated.Seats[slot] = room.Seats[slot]
		}
	}
	for _, e := range events {
		who := profileIn(&p.lastSeated, e.Slot)
		switch {
		case e.Kind == client.Message:
			line := addLine("messages", 50, fmt.Sprint("colour", who.Color), "")
			web.Add(line, "b", "", who.Name)
			web.Add(line, "span", "", e.Text)
			line.Get("parentNode").Set("scrollTop", 1e6)
		case e.Kind == client.Paused && e.Slot >= 0:
			p.text("pauser", who.Name+" paused")
		case e.Kind == client.Refused:
			p.toast(e.Text)
		case e.Kind == client.Disconnected:
			p.toast("The connection is lost. Trying again…")
		case e.Kind == client.Reconnected:
			p.toast("Connected again")
		case news[e.Kind] != "" && e.Tick > 1:
			p.toast(who.Name + news[e.Kind])
		}
	}
}

func (p *page) clearChat() { web.ByID("messages").Call("replaceChildren") }

// showFigures writes the line at the bottom, no faster than it can be read.
func (p *page) showFigures(s client.Stats, cost *meter) {
	p.flag("chat", "hidden", s.Transport == "")
	if p.now.Sub(p.figured) < 250*time.Millisecond {
		return
	}
	p.figured = p.now
	p.flag("link", "hidden", s.Transport == "")
	p.text("ping", fmt.Sprint(s.RoundTrip.Milliseconds()))
	p.text("rollbacks", fmt.Sprint(s.Rollbacks))
	p.text("cost", fmt.Sprintf("%.1f", 1000*cost.percentile(99).Seconds()))
	p.text("verified", fmt.Sprint(s.Verified))
	p.text("checksum", fmt.Sprintf("%016x", s.Checksum))
}
