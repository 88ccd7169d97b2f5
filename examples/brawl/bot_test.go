package brawl

import (
	"flag"
	"testing"

	"github.com/lockstep/lockstep/fixed"
)

var matches = flag.Uint64("matches", 1, "matches of bots for each stage and number of fighters")

// Nobody is stuck, since all go on being hit, and bots seldom fall by themselves.
func TestBotsFinishMatches(t *testing.T) {
	var knockOuts, falls, ticks, played int
	for stage := range uint8(len(Stages)) {
		for fighters := int8(2); fighters <= Seats; fighters++ {
			for seed := range *matches {
				m := newMatch(t, Settings{Stage: stage, Fighters: fighters}, seed, 0)
				var hit, moved [Seats]int64
				var was [Seats]fixed.Vector2
				planks := m.all(Bridge)
				for m.Phase != Decided {
					m.events = m.events[:0]
					m.run(1)
					now := m.tick.Number
					for _, e := range m.events {
						if e.Kind == Hit {
							hit[e.Slot] = now
						} else if e.Kind == KnockedOut {
							knockOuts++
							if now-hit[e.Slot] > 3*second {
								falls++
							}
						}
					}
					for _, plank := range planks {
						if at := m.Scene.Center(plank); at.Y.Abs() > 120*cm {
							t.Fatalf("stage %d, %d fighters, seed %d: on tick %d a plank is at %.2f", stage, fighters, seed, now, at)
						}
					}
					for f := range m.onStage {
						if mover, _ := m.Scene.Mover(f.Body); mover.Crushed || f.Position.X.Abs() < 2*fixed.One && feet(f) < -1.2 && feet(f) > -1.6 {
							t.Errorf("stage %d, %d fighters, seed %d: on tick %d one is in or under the floor, at %.2f", stage, fighters, seed, now, f.Position)
						}
						if !f.Position.WithinDistance(was[f.slot], fixed.One) {
							was[f.slot], moved[f.slot] = f.Position, now
						} else if now-moved[f.slot] > 10*second {
							t.Fatalf("stage %d, %d fighters, seed %d: on tick %d one is stuck at %.2f", stage, fighters, seed, now, f.Position)
						}
					}
				}
				if _, left := m.leader(); left > 1 {
					t.Errorf("stage %d, %d fighters, seed %d: time ran out", stage, fighters, seed)
				}
				ticks, played = ticks+int(m.tick.Number), played+1
			}
		}
	}
	between(t, "a match's seconds", ticks/played/second, 40, 120)
	between(t, "the share of knock-outs that were falls", float64(falls)/float64(knockOuts), 0, 0.08)
}

func TestBotsGetBackToTheStage(t *testing.T) {
	for stage, edge := range []int64{gorge: 620, depot: 460} {
		for _, from := range [][2]int64{{50, -150}, {200, -100}, {350, 0}, {400, 300}} {
			for _, side := range []int64{-1, 1} {
				m := newMatch(t, Settings{Stage: uint8(stage), Fighters: 2, Bots: Dummy, Training: true}, 1, 0)
				m.remove(Lift)
				f := &m.Fighters[0]
				m.place(f, side*(edge+from[0]), from[1])
				m.run(4 * second)
				if m.count(KnockedOut) > 0 || !f.Grounded {
					t.Errorf("on stage %d it did not get back from %v on side %d", stage, from, side)
				}
			}
		}
	}
}

// A player who only walks at a bot and punches stands for a beginner.
func TestABeginnerBeatsEasyBotsAndNotHardOnes(t *testing.T) {
	var share [Dummy]float64
	for skill := range Dummy {
		var dealt, taken int
		for seed := range 2 * *matches {
			m := newMatch(t, Settings{Stage: uint8(seed % 2), Fighters: 2, Bots: skill, Training: true}, seed, 1)
			me, bot := &m.Fighters[0], &m.Fighters[1]
			for m.tick.Number < 60*second {
				to := bot.Position.Sub(me.Position)
				in := Input{X: sign(to.X), Punch: to.Length() < 2*fixed.One, Jump: to.Y > fixed.One && !me.held.Jump}
				if !m.overFloor(me.Position.Add(fixed.Vector2{X: me.Velocity.X / 4})) {
					in = Input{X: -sign(me.Position.X), Jump: !me.held.Jump}
				}
				m.run(second/4, in) // a human's time to react
			}
			for _, e := range m.events {
				if e == (Event{Hit, 1, 0}) {
					dealt++
				} else if e == (Event{Hit, 0, 1}) {
					taken++
				}
			}
		}
		share[skill] = float64(dealt) / float64(dealt+taken)
	}
	between(t, "the share of hits against an easy bot", share[Easy], 0.6, 0.95)
	between(t, "against a normal one", share[Normal], share[Hard], share[Easy])
	between(t, "against a hard one", share[Hard], 0.1, 0.45)
}
