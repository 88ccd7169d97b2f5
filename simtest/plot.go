package simtest

import (
	"bytes"
	"slices"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
)

// plot is a match as a list of events, any of which can be left out. Without
// events, all players join on tick 1 and do nothing.
type plot struct {
	ticks  int64
	events []event // by tick; on one tick, a slot's change comes before its commands
}

type event struct {
	tick    int64
	slot    int
	kind    eventKind
	change  sim.Change  // seatEvent; Unchanged leaves the slot empty from the start
	profile sim.Profile // seatEvent
	offset  int         // inputEvent: of one field in the input's bytes
	data    []byte      // inputEvent, commandEvent
}

type eventKind uint8

const (
	seatEvent eventKind = iota
	inputEvent
	commandEvent
	replacedEvent // switches Player.Replaced on or off
	pausedEvent
	resumedEvent
)

func (e event) present() bool { return e.change == sim.Joined || e.change == sim.Rejoined }

// record returns the plot of ticks that were played.
func (t *trial[W, I]) record(ticks []played) plot {
	codec, _ := bind.NewCodec[I]() // the game was validated
	slots, size := t.script.Match.Slots, codec.Size()
	p := plot{ticks: int64(len(ticks))}
	before := &match.Tick{Inputs: make([]byte, slots*size)}
	var now sim.Tick[I]
	for _, played := range ticks {
		tick := played.right
		codec.Tick(&now, tick, slots)
		add := func(happened bool, e event) {
			if happened {
				e.tick = tick.Number
				p.events = append(p.events, e)
			}
		}
		add(tick.Paused, event{kind: pausedEvent})
		add(tick.Resumed, event{kind: resumedEvent})
		for slot, player := range now.Players {
			usual := sim.Unchanged
			if tick.Number == 1 {
				usual = sim.Joined
			}
			add(player.Change != usual, event{slot: slot, kind: seatEvent, change: player.Change, profile: now.Profile(slot)})
			add((tick.Replaced^before.Replaced)>>slot&1 != 0, event{slot: slot, kind: replacedEvent})
			for _, f := range codec.Fields() {
				value, old := tick.Inputs[slot*size+f.Offset:][:f.Size], before.Inputs[slot*size+f.Offset:][:f.Size]
				add(!bytes.Equal(value, old), event{slot: slot, kind: inputEvent, offset: f.Offset, data: value})
			}
		}
		for _, c := range tick.Commands {
			add(true, event{slot: c.Slot, kind: commandEvent, data: c.Data})
		}
		before = tick
	}
	return p
}

// possible returns p without the events that no server would confirm, such as a
// command from an empty slot, so that no game is blamed for those.
func (p plot) possible(slots int) plot {
	present, held := ^uint64(0)>>(64-slots), uint64(0)
	changed := slices.Repeat([]int64{1}, slots) // the tick of each slot's last change
	var events []event
	for _, e := range p.events {
		bit := uint64(1) << e.slot
		ok := e.tick <= p.ticks
		switch {
		case e.kind == commandEvent:
			ok = ok && present&bit != 0
		case e.kind != seatEvent:
		case e.change == sim.Unchanged:
			ok = ok && e.tick == 1 && present&bit != 0
		case changed[e.slot] == e.tick:
			ok = false
		case e.change == sim.Joined:
			ok = ok && (present|held)&bit == 0
		case e.change == sim.Rejoined:
			ok = ok && held&bit != 0
		case e.change == sim.Dropped:
			ok = ok && present&bit != 0
		case e.change == sim.Left:
			ok = ok && (present|held)&bit != 0
		}
		if !ok || e.kind == seatEvent && !e.present() && present&^bit == 0 {
			continue // a match has no ticks while nobody is there
		}
		events = append(events, e)
		if e.kind == seatEvent {
			present, held, changed[e.slot] = present&^bit, held&^bit, e.tick
			if e.present() {
				present |= bit
			} else if e.change == sim.Dropped {
				held |= bit
			}
		}
	}
	return plot{p.ticks, events}
}

// scriptOf returns a script that plays p once.
func (t *trial[W, I]) scriptOf(p plot) Script[W, I] {
	codec, _ := bind.NewCodec[I]() // the game was validated
	events := p.events
	return Script[W, I]{Match: t.script.Match, Ticks: p.ticks, Play: func(_ *W, tick *sim.Tick[I]) {
		for ; len(events) > 0 && events[0].tick == tick.Number; events = events[1:] {
			apply(codec, events[0], tick)
		}
	}}
}

func apply[I comparable](codec *bind.Codec[I], e event, t *sim.Tick[I]) {
	player := &t.Players[e.slot]
	switch e.kind {
	case seatEvent:
		player.Present, player.Change = e.present(), e.change
		if e.profile != (sim.Profile{}) {
			if t.Profiles == nil {
				t.Profiles = make([]sim.Profile, len(t.Players))
			}
			t.Profiles[e.slot] = e.profile
		}
	case inputEvent:
		input := codec.AppendInput(nil, player.Input)
		copy(input[e.offset:], e.data)
		player.Input = codec.Input(input)
	case commandEvent:
		t.Commands = append(t.Commands, sim.Command{Slot: e.slot, Data: slices.Clip(bytes.Clone(e.data))})
	case replacedEvent:
		player.Replaced = !player.Replaced
	case pausedEvent:
		t.Paused = true
	case resumedEvent:
		t.Resumed = true
	}
}
