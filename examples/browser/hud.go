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
	pauser    string // the name of whoever began this pause, if the page saw that

	// What cannot be taken back is told from the newest confirmed tick.
	confirmed int64
	round     arena.Round
	ships     [arena.MaxShips]arena.Ship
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

func (h *hud) confirm(c rollback.Confirmation[arena.World, arena.Input]) {
	h.confirmed, h.round, h.ships = c.Tick.Number, c.Current.Round, c.Current.Ships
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
		case client.Paused:
			h.pauser = nameOf(e.Slot)
			if e.Slot == h.slot {
				h.pauser = "You"
			}
		case client.Resumed, client.Repaired:
			h.pauser = ""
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
	h.showScores(&f.Current.Ships)
	h.text("pause", "%s", map[bool]string{false: "Pause", true: "Resume"}[f.Paused])
	h.text("round", "Round %d · first\u00a0to\u00a0%d", cmp.Or(h.round.Number, f.Current.Round.Number), arena.RoundScore)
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

func (h *hud) showScores(ships *[arena.MaxShips]arena.Ship) {
	var ranking []int
	for slot := range ships {
		if ships[slot].Seated {
			ranking = append(ranking, slot)
		}
	}
	slices.SortStableFunc(ranking, func(a, b int) int { return cmp.Compare(ships[b].Score, ships[a].Score) })
	for slot, team := range teams {
		ship, id := &ships[slot], strconv.Itoa(slot)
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
