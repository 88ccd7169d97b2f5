// Package brawl is a platform brawler for one to four players. It uses only the
// engine's public API, and leaves drawing, sound and the controls to others.
//
// Blows add to a fighter's damage, and the more it has, the farther it flies. One
// who leaves the picture loses a life, and the last with a life wins. Bots play the
// empty seats from inside Step, so they cost no traffic and need no host.
//
// Lengths are metres, and y is up. Timers count ticks down to 0.
package brawl

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Game is the declaration that clients, referees and replay tools take.
var Game = sim.Game[World, Input]{
	Name: "brawl", Version: "1", TickRate: second,
	Load: setups.Load,
	Init: start,
	Step: step,
	Over: func(w *World) bool { return w.Phase == Decided && w.Timer == 0 },
}

const (
	second  = 60              // ticks
	cm      = fixed.One / 100 // of a length, or of a speed in a second
	gravity = 32 * fixed.One
)

func start(w *World, m sim.Match) {
	s := setups.From(m.Data)
	w.Settings, w.Winner = s.Settings, Nobody
	w.Phase, w.Timer = Ready, 2*second
	if s.Training {
		w.Phase, w.Timer = Fighting, 0
	}
	w.Scene.Gravity.Y = -gravity
	for _, piece := range s.Layout.Pieces {
		w.build(piece)
	}
	seeds := sim.NewRand(m.Seed)
	for slot := range int8(Seats) {
		f := &w.Fighters[slot]
		f.slot, f.home, f.brain.rand = slot, s.Layout.Starts[slot], sim.NewRand(seeds.Uint64())
		f.wear(m.Profile(int(slot)))
	}
	w.Space.Propagate()
}

func step(w *World, t *sim.Tick[Input]) {
	// The debugger, the profiler and desync reports know the parts by these names.
	done := func(system string) {
		if t.AfterSystem != nil {
			t.AfterSystem(system)
		}
	}
	w.Events.Advance()
	w.seat(t)
	done("seat")
	// All choose before any acts, so that no seat sees another's move early.
	var inputs [Seats]Input
	for slot := range w.Fighters {
		switch f := &w.Fighters[slot]; {
		case w.Phase == Ready || !f.OnStage():
		case f.Bot:
			inputs[slot] = w.think(f)
		default:
			inputs[slot] = t.Players[slot].Input
		}
	}
	done("think")
	for f := range w.onStage {
		w.control(f, inputs[f.slot])
	}
	done("control")
	w.landPunches()
	done("punch")
	for f := range w.onStage {
		w.move(f)
	}
	done("move")
	w.driveLifts(t.Number)
	w.Scene.Step(&w.Space, second)
	done("physics")
	for f := range w.onStage {
		w.observe(f)
	}
	done("observe")
	w.tendBombs()
	w.tendCrates()
	done("bombs and crates")
	w.knockOut()
	w.judge()
	done("judge")
	w.Space.Propagate()
	done("propagate")
}

// seat follows the players' comings and goings. A bot plays for whoever is away.
func (w *World) seat(t *sim.Tick[Input]) {
	for slot := range w.Fighters {
		f := &w.Fighters[slot]
		f.Bot = slot >= len(t.Players) || !t.Players[slot].Present
		if p := t.Profile(slot); p != (sim.Profile{}) {
			f.wear(p)
			w.recolor(f)
		} else if slot < len(t.Players) && t.Players[slot].Change == sim.Left {
			f.Name = ecs.Text{}
		}
		if !f.Bot && !f.Seated && w.Phase != Decided {
			w.enter(f)
		}
	}
	for slot := range w.Fighters {
		if f := &w.Fighters[slot]; !f.Seated && w.seated() < w.Settings.Fighters {
			w.enter(f)
		}
	}
}

func (w *World) seated() (n int8) {
	for slot := range w.Fighters {
		if w.Fighters[slot].Seated {
			n++
		}
	}
	return n
}

// enter seats a fighter. A latecomer gets no more lives than anyone who is still in.
func (w *World) enter(f *Fighter) {
	f.Seated, f.Lives = true, w.Settings.Lives
	for slot := range w.Fighters {
		if other := &w.Fighters[slot]; other.Lives > 0 {
			f.Lives = min(f.Lives, other.Lives)
		}
	}
	w.recolor(f)
	w.appear(f, f.home)
}

// recolor gives f the next colour for as long as another fighter has its own.
func (w *World) recolor(f *Fighter) {
	for range Seats {
		for slot := range w.Fighters {
			if other := &w.Fighters[slot]; other != f && other.Seated && other.Color == f.Color {
				f.Color = (f.Color + 1) % Colors
			}
		}
	}
}

// knockOut takes a life from those who have left the picture, and brings them back.
func (w *World) knockOut() {
	for slot := range w.Fighters {
		f := &w.Fighters[slot]
		if f.OnStage() && outside(f.Position) {
			sim.Despawn(w, f.Body)
			f.Life = Life{Position: f.Position, Respawn: 3 * second / 2, hitBy: f.hitBy}
			if w.Phase != Fighting {
				continue
			}
			w.Events.Send(Event{Kind: KnockedOut, Slot: f.slot, By: f.hitBy})
			if f.hitBy != Nobody {
				w.Fighters[f.hitBy].KnockOuts++
			}
			if !w.Settings.Training {
				f.Lives--
			}
		} else if !f.OnStage() && f.Lives > 0 && runOut(&f.Respawn) {
			w.appear(f, fixed.Vector2{X: f.home.X, Y: Top - FighterHeight})
			f.Shield = 2 * second
			w.tell(Respawned, f)
		}
	}
}

// judge runs the clock, and ends the fight when time is up or one fighter is left.
func (w *World) judge() {
	timeIsUp := runOut(&w.Timer)
	switch {
	case w.Phase == Ready && timeIsUp:
		w.Phase, w.Timer = Fighting, int32(w.Settings.Seconds)*second
		w.Events.Send(Event{Kind: Began, Slot: Nobody, By: Nobody})
	case w.Phase == Fighting && !w.Settings.Training:
		if leader, left := w.leader(); left <= 1 || timeIsUp {
			w.Phase, w.Timer, w.Winner = Decided, second, leader
			w.Events.Send(Event{Kind: Won, Slot: leader, By: Nobody})
		}
	}
}

// leader returns who has the most lives and then the least damage, or Nobody in a tie,
// and how many have a life left.
func (w *World) leader() (slot int8, left int) {
	slot, best := Nobody, int32(0)
	for i := range w.Fighters {
		f := &w.Fighters[i]
		if f.Lives == 0 {
			continue
		}
		left++
		if score := int32(f.Lives)*(maxDamage+1) - int32(f.Damage); score > best {
			slot, best = f.slot, score
		} else if score == best {
			slot = Nobody
		}
	}
	return slot, left
}

// runOut counts a timer down, and reports whether that brought it to 0.
func runOut[T int16 | int32](timer *T) bool {
	if *timer == 0 {
		return false
	}
	*timer--
	return *timer == 0
}

// xy returns a vector from centimetres.
func xy(x, y int64) fixed.Vector2 {
	return fixed.Vector2{X: fixed.Ratio(x, 100), Y: fixed.Ratio(y, 100)}
}

// must is for the scene's errors, which here can only be mistakes in this package.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
