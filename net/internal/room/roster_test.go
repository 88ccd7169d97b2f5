package room

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

func TestEverySeatCanBeReachedAndFreed(t *testing.T) {
	reached := map[wire.SeatState]bool{}
	for state, life := range seatLife {
		for _, next := range life {
			reached[next] = true
		}
		if next, ok := life[quits]; ok == (wire.SeatState(state) == wire.Free) || next != wire.Free {
			t.Errorf("a player who quits when %v leaves its seat %v", wire.SeatState(state), next)
		}
	}
	if len(reached) != len(seatLife) {
		t.Errorf("only %v can be reached", reached)
	}
}

func TestEveryPhaseLeadsToTheEnd(t *testing.T) {
	for phase, next := range nextPhases[:wire.Settling] {
		if !slices.Contains(next, wire.Settling) {
			t.Errorf("a room cannot be stopped when %v", wire.Phase(phase))
		}
	}
}

func seated(ro *roster, slot int, phase wire.Phase) *machine {
	m := &machine{}
	ro.add(m, &ro.seats[slot])
	ro.greet(m, phase)
	return m
}

func TestASlotIsFreeAtOnceAndTheTicksTellOfItInOrder(t *testing.T) {
	ro := newRoster(2)
	seated(&ro, 0, wire.Lobby)
	quitter := seated(&ro, 1, wire.Lobby)
	ro.start(func(*machine) bool { return true })
	ro.remove(quitter, "")
	newcomer := seated(&ro, 1, wire.Countdown)
	for _, want := range []match.Tick{{Number: 1, Present: 3, Joined: 3}, {Number: 2, Present: 1, Left: 2}, {Number: 3, Present: 3, Joined: 2}} {
		if want.Number == 3 {
			ro.fire(&ro.seats[1], catchesUp)
		}
		got := match.Tick{Number: want.Number}
		if ro.stamp(&got); got.Present != want.Present || got.Joined != want.Joined || got.Left != want.Left || got.Dropped|got.Rejoined != 0 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if newcomer.playedBy(2) || !newcomer.playedBy(3) || quitter.playedBy(1) {
		t.Error("the slot's ticks are credited to the wrong machine")
	}
}

// Whatever happens between ticks, they tell a story that Step can follow.
func TestRosterInvariants(t *testing.T) {
	const slots = 3
	r, told := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for range 200 {
		ro, phase := newRoster(slots), wire.Lobby
		var story [slots]string
		var tick int64
		for range 200 {
			s := &ro.seats[r.IntN(slots)]
			switch m := s.machine; r.IntN(8) {
			case 0:
				if m != nil {
					ro.vanish(m) // and another machine of the same player takes over
				}
				seated(&ro, s.slot, phase)
			case 1:
				if m != nil {
					ro.vanish(m)
				}
			case 2:
				if m != nil {
					ro.greet(m, phase)
				}
			case 3:
				if m != nil {
					ro.remove(m, "")
				}
			case 4:
				if s.state == wire.Loading && ro.departed&s.bit() == 0 {
					ro.fire(s, catchesUp)
				}
			case 5:
				if phase == wire.Lobby {
					ro.start(func(*machine) bool { return r.IntN(4) > 0 })
					phase = wire.Running
				} else if s.state == wire.Playing {
					ro.fire(s, fallsBehind)
				}
			default:
				if phase == wire.Lobby {
					break
				}
				tick++
				next := match.Tick{Number: tick}
				ro.stamp(&next)
				if err := next.CheckEvents(slots); err != nil {
					t.Fatal(err)
				}
				for slot, before := range story {
					for _, c := range []struct {
						name  string
						slots uint64
						after []string
					}{
						{"joined", next.Joined, []string{"", "left"}}, {"left", next.Left, []string{"joined", "dropped", "rejoined"}},
						{"dropped", next.Dropped, []string{"joined", "rejoined"}}, {"rejoined", next.Rejoined, []string{"dropped"}},
					} {
						if c.slots>>slot&1 != 0 {
							story[slot] = c.name
							told[c.name]++
							if !slices.Contains(c.after, before) {
								t.Fatalf("%q follows %q", c.name, before)
							}
						}
					}
					if present := story[slot] == "joined" || story[slot] == "rejoined"; present != (next.Present>>slot&1 != 0) {
						t.Fatalf("after %q: %+v", story[slot], next)
					}
				}
			}
			ro.sweep()
			held := 0
			for i := range ro.seats {
				s := &ro.seats[i]
				if (s.state == wire.Free) != (s.machine == nil) || s.machine != nil && !slices.Equal(s.machine.seats, []*seat{s}) {
					t.Fatalf("%+v", s)
				}
				if s.machine != nil {
					held++
				}
			}
			if (ro.present|ro.departed)&^ro.joined != 0 || held != len(ro.machines) {
				t.Fatalf("%+v", ro)
			}
		}
	}
	if len(told) != 4 {
		t.Errorf("only these were told: %v", told)
	}
}
