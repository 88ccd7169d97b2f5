package nav_test

import (
	"testing"

	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim/nav"
)

// doorway returns a map with a door in a wall, and a goal well behind it.
func doorway(door int32) *navscene.Scene {
	s := navscene.New(50, 21)
	s.Fill(20, 0, 2, 21, true)
	s.Fill(20, 10, 2, door, false)
	return s
}

var behindTheWall = at(42, 10.5)

func TestThoseBehindAComradeWhoStopsToFightHaveNotArrived(t *testing.T) {
	for name, rooted := range map[string]bool{"holding": false, "with no speed": true} {
		t.Run(name, func(t *testing.T) {
			s := doorway(1)
			front, rest := s.Add(at(20.5, 10.5)), s.Block(10, 9, 3, 9)
			s.Send(behindTheWall, s.Agents...)
			speed := s.Agent(front).Speed
			if s.Step(); rooted {
				s.Crowd.SetSpeed(front, 0)
			} else {
				s.Crowd.Hold(front)
			}
			if wait(s, 20); s.Count(nav.Arrived) > 0 || s.Count(nav.Stuck) < len(rest)/2 {
				t.Fatalf("%d have arrived at the wall, and %d are stuck", s.Count(nav.Arrived), s.Count(nav.Stuck))
			}
			s.Crowd.SetSpeed(front, speed)
			s.Send(behindTheWall, front)
			play(t, s, 20)
			want(t, s, nav.Arrived, behindTheWall, 3, s.Agents...)
		})
	}
}

func TestSmallAgentsGetPastComradesWhoAreTooLargeForTheDoor(t *testing.T) {
	s := doorway(1)
	s.Speed = 2
	small := s.Block(1, 8, 3, 15)
	s.Radius, s.Speed = 1, 4
	large := s.Block(12, 4, 3, 18)
	s.Send(behindTheWall, s.Agents...)
	play(t, s, 90)
	want(t, s, nav.Arrived, behindTheWall, 4, small...)
	want(t, s, nav.Unreachable, at(19, 10.5), 15, large...)
}

func TestReinforcementsPassThoseWhoFoundTheGateShut(t *testing.T) {
	s := doorway(0)
	s.Send(behindTheWall, s.Block(10, 7, 6, 42)...)
	play(t, s, 20)
	s.Fill(20, 10, 2, 2, false)
	fresh := s.Block(2, 9, 3, 9)
	s.Send(behindTheWall, fresh...)
	play(t, s, 40)
	want(t, s, nav.Arrived, behindTheWall, 3, fresh...)
}

func TestAGroupSettlesAroundThoseWhoHoldOnArrival(t *testing.T) {
	s := doorway(8)
	s.Send(behindTheWall, s.Block(5, 8, 8, 48)...)
	play(t, s, 30, func() {
		for _, e := range s.Agents {
			if s.Agent(e).Status == nav.Arrived {
				s.Crowd.Hold(e)
			}
		}
	})
	want(t, s, nav.Holding, behindTheWall, 8, s.Agents...)
}

func TestSizesSettleTogetherAtAGoalInACorner(t *testing.T) {
	s := navscene.New(40, 30)
	s.Block(20, 14, 6, 30)
	s.Radius = 1.5
	s.Block(28, 12, 2, 6)
	s.Send(at(0.5, 0.5), s.Agents...)
	play(t, s, 25)
	for _, e := range s.Agents {
		if a := s.Agent(e); a.Position.Length().Float64() > 16 {
			t.Errorf("%v is %v at %v", e, a.Status, a.Position)
		}
	}
}

// An army that stopped where it met its van would pile up toward the door, and plug it.
func TestALargeArmyMovesUpToStandAroundItsGoal(t *testing.T) {
	long(t)
	s := navscene.New(90, 44)
	s.Fill(30, 0, 2, 44, true)
	s.Fill(30, 18, 2, 8, false)
	goal := at(60, 22)
	s.Send(goal, s.Block(2, 7, 26, 800)...)
	play(t, s, 60)
	var x float64
	for _, e := range s.Agents {
		x += s.Agent(e).Position.X.Float64() / 800
	}
	if x < 55 {
		t.Errorf("the middle of the army is at %.1f, and its goal at 60", x)
	}
	want(t, s, nav.Arrived, goal, 25, s.Agents...) // the door is 28 away
}

// The middle of a group on two banks is no reason to move up.
func TestAGroupOnTwoBanksStaysAtTheWater(t *testing.T) {
	s := navscene.New(120, 30)
	s.Fill(50, 0, 20, 30, true)
	s.Send(at(60, 15), s.Block(40, 10, 8, 80)...)
	play(t, s, 20)
	late := s.Block(85, 10, 12, 120)
	s.Send(at(60, 15), late...)
	play(t, s, 30)
	want(t, s, nav.Unreachable, at(70.5, 15.5), 14, late...)
	want(t, s, nav.Unreachable, at(49.5, 15.5), 10, s.Agents[:80]...)
}
