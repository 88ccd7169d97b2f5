//go:build js

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
)

// hudPeriod is the seconds between two updates of the text and the graph.
const hudPeriod = 0.1

// hud is everything around the field. It is HTML, and so as sharp as the screen.
type hud struct {
	shown map[[2]string]string // by element and property

	slot      int
	graph     graph
	updated   float64
	frames    int
	rate      float64 // frames per second, smoothed
	cancelled int
	local     bool // the match has no server
	offline   bool
	refusal   string
	refusedAt time.Time
}

func newHUD() *hud {
	h := &hud{shown: map[[2]string]string{}}
	for slot := range teams {
		row := web.ByID("score-row").Get("content").Get("firstElementChild").Call("cloneNode", true)
		row.Set("id", fmt.Sprint("row", slot))
		for _, part := range [...]string{"name", "note", "score"} {
			row.Call("querySelector", "."+part).Set("id", fmt.Sprint(part, slot))
		}
		web.ByID("scores").Call("append", row)
	}
	return h
}

func (h *hud) begin(slot int, local bool) {
	*h = hud{shown: h.shown, slot: slot, local: local, graph: graph{canvas: newCanvas(web.ByID("graph"))}}
}

// changed notes a value, so that the page is laid out only for a new one.
func (h *hud) changed(id, property, value string) bool {
	key := [2]string{id, property}
	old, ok := h.shown[key]
	h.shown[key] = value
	return !ok || old != value
}

func (h *hud) text(id, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); h.changed(id, "", text) {
		web.ByID(id).Set("textContent", text)
	}
}

func (h *hud) attribute(id, name, value string) {
	if h.changed(id, name, value) {
		web.ByID(id).Call("setAttribute", name, value)
	}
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
	h.status("", "offline")
}

// halt covers the field with a message and the button that tries again.
func (h *hud) halt(title, detail string) {
	h.notice("cover halt", title, detail)
	h.status("bad", "offline")
}

// describe says how far a join has come.
func describe(p client.Progress) string {
	if p.Total == 0 {
		return string(p.Stage)
	}
	return fmt.Sprintf("%s, %d%%", p.Stage, 100*p.Done/p.Total)
}

func (h *hud) update(now float64, f *frame, stats *client.Stats, progress client.Progress, news []rollback.Effect[arena.Hit]) {
	for _, n := range news {
		if n.Status == rollback.Cancelled {
			h.cancelled++
		}
	}
	for _, e := range f.Events {
		switch e.Kind {
		case client.Disconnected, client.Reconnected:
			h.offline = e.Kind == client.Disconnected
		case client.Refused:
			h.refusal, h.refusedAt = e.Text, time.Now()
		}
	}
	h.graph.note(stats)
	h.frames++
	passed := now - h.updated
	if passed < hudPeriod && !f.Over {
		return
	}
	if rate := float64(h.frames) / passed; passed > 0 && passed < 2 {
		h.rate = cmp.Or(h.rate, rate)
		h.rate += (rate - h.rate) * min(2*passed, 1)
	}
	h.updated, h.frames = now, 0

	h.graph.draw()
	h.showState(f, stats, progress)
	h.showScores(f.Current)
	h.text("round", "Round %d · first to %d", f.Current.Round.Number, arena.RoundScore)
	h.text("rtt", "%d ms", stats.RoundTrip.Milliseconds())
	h.text("depth", "%.1f ticks", stats.MeanRollbackDepth)
	h.text("loss", "%.1f%%", 100*stats.Loss)
	h.text("rollbacks", "%d", stats.Rollbacks)
	h.text("transport", "%s", stats.Transport)
	h.text("late", "%d", stats.LateInputs)
	h.text("cancelled", "%d", h.cancelled)
	h.text("rate", "%.0f", h.rate)
	h.text("agreed", "%d", stats.Agreed)
	h.text("verified", "%d", stats.Verified)
	h.text("checksum", "%016x", stats.Checksum)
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
	switch round := f.Current.Round; {
	case h.offline || silence > 3*time.Second/2:
		class, status = "bad", "reconnecting"
		title, detail = "Connection lost", fmt.Sprintf("No word from the server for %.0f s. Still trying.", silence.Seconds())
	case stats.Confirmed-f.Tick > rate || progress.Stage != "":
		class, status, title, detail = "", "catching up", "Catching up", describe(progress)
	case time.Since(h.refusedAt) < 3*time.Second:
		title, detail = "Refused", h.refusal
	case f.Paused:
		title, detail = "Paused", "Press P to go on."
	case h.slot >= arena.MaxShips:
		title, detail = "Watching", "All ships are taken."
	case round.LastWinner != arena.Nobody && f.Tick-round.Began < 3*rate:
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

func (h *hud) showScores(w *arena.World) {
	var ranking []int
	for slot := range w.Ships {
		if w.Ships[slot].Seated {
			ranking = append(ranking, slot)
		}
	}
	slices.SortStableFunc(ranking, func(a, b int) int { return cmp.Compare(w.Ships[b].Score, w.Ships[a].Score) })
	for slot, team := range teams {
		ship, id := &w.Ships[slot], strconv.Itoa(slot)
		class, note := "seated", ""
		switch {
		case !ship.Seated:
			class = ""
		case !ship.Present:
			class, note = "seated away", "away "
		case slot == h.slot:
			class, note = "seated you", "you "
		}
		if ship.Wins > 0 {
			note += fmt.Sprintf("★%d", ship.Wins)
		}
		h.attribute("row"+id, "class", class)
		h.attribute("row"+id, "style", fmt.Sprintf("--team:%s;--share:%d%%;order:%d", team.colour, 100*ship.Score/arena.RoundScore, slices.Index(ranking, slot)))
		h.text("name"+id, "%s", team.name)
		h.text("note"+id, "%s", note)
		h.text("score"+id, "%d", ship.Score)
	}
}
