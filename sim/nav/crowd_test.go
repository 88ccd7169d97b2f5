package nav_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
	"github.com/lockstep/lockstep/sim/transform"
)

var at = navscene.At

// play runs s under a referee until nobody walks, and calls each after every tick.
func play(t *testing.T, s *navscene.Scene, seconds float64, each ...func()) {
	t.Helper()
	var referee navscene.Referee
	for end := s.Seconds() + seconds; ; {
		s.Step()
		referee.Check(s)
		for _, f := range each {
			f()
		}
		if s.Walking() == 0 {
			break
		}
		if s.Seconds() >= end {
			i := slices.IndexFunc(s.Agents, func(e ecs.Entity) bool { return s.Agent(e).Status == nav.Moving || s.Agent(e).Status == nav.Stuck })
			t.Fatalf("%d agents still walk after %v s, such as %+v", s.Walking(), seconds, s.Agent(s.Agents[i]))
		}
	}
	if referee.InWall > 0 || referee.LongestOverlap > 1 {
		t.Errorf("agents were in a wall %d times, and overlapped for %v s at %v", referee.InWall, referee.LongestOverlap, referee.Where)
	}
}

func wait(s *navscene.Scene, seconds int) {
	for range seconds * s.Rate {
		s.Step()
	}
}

// want checks the status of agents, and their distance from a point.
func want(t *testing.T, s *navscene.Scene, status nav.Status, p fixed.Vector2, within float64, agents ...ecs.Entity) {
	t.Helper()
	for _, e := range agents {
		if a := s.Agent(e); a.Status != status || a.Position.Distance(p).Float64() > within {
			t.Fatalf("%v is %v at %v, want %v within %v of %v", e, a.Status, a.Position, status, within, p)
		}
	}
}

func long(t *testing.T) {
	if testing.Short() {
		t.Skip("a long crowd scene, on one goroutine")
	}
}

func TestTwoArmiesCrossANarrowBridgeFromBothSides(t *testing.T) {
	long(t)
	s := navscene.Bridge(200, 0.4)
	crossed := map[ecs.Entity]bool{}
	play(t, s, 100, func() {
		for _, e := range s.Agents {
			if c := nav.CellAt(s.Agent(e).Position); c.X == 46 {
				crossed[e] = c.Y < 21
			}
		}
	})
	for _, e := range s.Agents {
		want(t, s, nav.Arrived, s.Agent(e).Goal, 20, e)
		if !crossed[e] {
			t.Errorf("%v did not take the near bridge", e)
		}
	}
}

func TestColumnsPassInACorridorThatFitsOnlyOne(t *testing.T) {
	s := navscene.Bridge(12, 0.5)
	s.Fill(40, 20, 12, 1, true)
	play(t, s, 60)
	want(t, s, nav.Arrived, at(78, 20), 6, s.Agents[:12]...)
	want(t, s, nav.Arrived, at(14, 20), 6, s.Agents[12:]...)
}

func TestABuildingOnAUnitPutsItOutside(t *testing.T) {
	for _, radius := range []float64{0.125, 0.5, 0.75, 2} {
		s := navscene.New(40, 40)
		s.Radius = radius
		walker, holder := s.Add(at(20, 20)), s.Add(at(16, 22))
		s.Send(at(36, 20), walker)
		s.Crowd.Hold(holder)
		s.Step()
		s.Fill(14, 14, 11, 11, true)
		play(t, s, 10) // the referee sees the very next tick
		want(t, s, nav.Arrived, at(36, 20), 0.15, walker)
		want(t, s, nav.Holding, at(14, 22), radius+1.2, holder)
	}
}

func TestAUnitThatIsWalledInSaysSoOrTakesTheDoor(t *testing.T) {
	for _, door := range []bool{false, true} {
		for _, n := range []int{1, 12} { // by a path, and by a field
			s := navscene.New(60, 40)
			s.Fill(40, 0, 1, 30, true)
			s.Send(at(55, 20.5), s.Block(17, 18, 4, n)...)
			wait(s, 1)
			s.Fill(14, 14, 16, 16, true)
			s.Fill(15, 15, 14, 14, false)
			s.Fill(14, 20, 1, 1, !door)
			play(t, s, 30)
			if door {
				want(t, s, nav.Arrived, at(55, 20.5), 3, s.Agents...)
			} else {
				want(t, s, nav.Unreachable, at(28.5, 20.5), 4, s.Agents...)
			}
		}
	}
}

func TestAUnitWithNoRoomAnywhereIsStuckUntilThereIs(t *testing.T) {
	s := navscene.New(8, 8)
	e := s.Add(at(1, 1))
	s.Send(at(6.5, 6.5), e)
	s.Fill(0, 0, 8, 8, true)
	wait(s, 10)
	want(t, s, nav.Stuck, at(1, 1), 0, e)
	s.Fill(3, 3, 5, 5, false)
	play(t, s, 3)
	want(t, s, nav.Arrived, at(6.5, 6.5), 0.03, e)
}

func TestARoundObstacleDeadAheadIsPassed(t *testing.T) {
	for _, radius := range []float64{0.4, 1.5, 4} {
		for _, ofCells := range []bool{false, true} {
			s := navscene.New(41, 21)
			e := s.Add(at(5.5, 10.5))
			s.Send(at(35.5, 10.5), e)
			if s.Radius = radius; !ofCells {
				s.Crowd.Hold(s.Add(at(20.5, 10.5)))
			}
			for i := range int32(81) {
				x, y := i%9-4, i/9-4
				s.Grid.SetBlocked(cell(20+x, 10+y), ofCells && math.Hypot(float64(x), float64(y)) <= radius)
			}
			play(t, s, 10) // 7.5 s without it
			want(t, s, nav.Arrived, at(35.5, 10.5), 0.03, e)
			want(t, s, nav.Holding, at(20.5, 10.5), 0, s.Agents[1:]...)
		}
	}
}

func TestAGapBetweenAWallAndAStandingUnitTrapsNobody(t *testing.T) {
	for _, radius := range []float64{0.4, 1, 3} {
		for gap := 0.0; gap < 1.05; gap += 0.1 { // the walker is 0.8 wide
			for _, side := range []float64{1, -1} {
				s := navscene.New(24, 20)
				y := func(fromWall float64) float64 { return 10 + side*(fromWall-10) }
				e := s.Add(at(3, y(0.4)))
				s.Send(at(21, y(0.5)), e)
				s.Radius = radius
				s.Crowd.Hold(s.Add(at(12, y(gap+radius))))
				play(t, s, 9)
				want(t, s, nav.Arrived, at(21, y(0.5)), 0.03, e)
			}
		}
	}
}

func TestALineOfHoldersIsWalkedRound(t *testing.T) {
	s := navscene.New(40, 40)
	walkers := s.Block(5, 18, 3, 9)
	s.Send(at(35, 20), walkers...)
	for _, e := range s.Block(20, 12, 1, 16) {
		s.Crowd.Hold(e)
	}
	play(t, s, 20)
	want(t, s, nav.Arrived, at(35, 20), 3, walkers...)
}

func TestAUnitThatIsBarredSaysStuckAndGoesOnWhenItCan(t *testing.T) {
	s := navscene.New(30, 1)
	e, guard := s.Add(at(2.5, 0.5)), s.Add(at(10.5, 0.5))
	s.Send(at(28.5, 0.5), e)
	s.Crowd.Hold(guard)
	wait(s, 11)
	want(t, s, nav.Moving, at(9.7, 0.5), 0.5, e)
	wait(s, 2)
	want(t, s, nav.Stuck, at(9.7, 0.5), 0.5, e)
	wait(s, 100)
	want(t, s, nav.Stuck, at(9.7, 0.5), 0.5, e)
	sim.Despawn(&s.World, guard)
	wait(s, 1)
	want(t, s, nav.Moving, at(13, 0.5), 1, e)
	if _, ok := s.Crowd.Agent(guard); ok || s.Crowd.Len() != 1 {
		t.Error("Despawn left the agent")
	}
}

func TestAGoalUnderAHolderIsReachedAtItsRim(t *testing.T) {
	s := navscene.New(20, 20)
	e := s.Add(at(2, 10))
	s.Radius = 2
	s.Crowd.Hold(s.Add(at(15, 10)))
	s.Send(at(15, 10), e)
	play(t, s, 4)
	want(t, s, nav.Arrived, at(15, 10), 2.6, e)
}

func TestIdleAgentsMakeWay(t *testing.T) {
	s := navscene.New(40, 5)
	e := s.Add(at(2, 2.5))
	s.Send(at(38, 2.5), e)
	idle := s.Block(10, 0.5, 15, 75)
	play(t, s, 14) // 9 s without them
	want(t, s, nav.Arrived, at(38, 2.5), 0.03, e)
	for i, other := range idle {
		want(t, s, nav.Idle, at(10+float64(i%15), 0.5+float64(i/15)), 4, other)
	}
}

func TestAGroupSettlesAroundItsGoalAndThenWritesNothing(t *testing.T) {
	long(t)
	for _, rate := range []int{10, 20, 60} {
		s := navscene.New(60, 40)
		s.Rate = rate
		s.Send(at(42, 20), s.Block(8, 15, 10, 100)...)
		play(t, s, 20)
		want(t, s, nav.Arrived, at(42, 20), 8, s.Agents...) // packed tight, they need 4.2
		wait(s, 3)
		var before world
		sim.Copy(&before, &s.World)
		wait(s, 1)
		for _, d := range sim.Diff(&before, &s.World) {
			if !strings.HasSuffix(d.Path, ".ticks") {
				t.Fatalf("at %d Hz: %v", rate, d)
			}
		}
	}
}

func TestAGroupThatOverfillsADeadEndStops(t *testing.T) {
	long(t)
	s := navscene.New(40, 20)
	s.Fill(25, 0, 15, 20, true)
	s.Fill(25, 9, 12, 2, false)
	s.Send(at(36, 10), s.Block(10, 6, 8, 64)...)
	play(t, s, 40)
	want(t, s, nav.Arrived, at(36, 10), 20, s.Agents...)
}

func TestAColumnRoundsACornerManyAbreast(t *testing.T) {
	long(t)
	s := navscene.New(92, 64)
	s.Fill(44, 0, 3, 45, true)
	s.Send(at(70, 12), s.Block(15, 15, 20, 400)...)
	play(t, s, 40) // in single file, the corner alone would take 80 s
}

func TestEachSizeTakesTheDoorThatFits(t *testing.T) {
	s := navscene.New(50, 50)
	s.Fill(24, 0, 2, 50, true)
	doors := map[int32]int32{1: 5, 2: 15, 4: 35}
	took := map[ecs.Entity]int32{}
	for width, y := range doors {
		s.Fill(24, y, 2, width, false)
	}
	for i, radius := range []float64{0.5, 0.6, 1, 2, 2.1} {
		s.Radius = radius
		s.Send(at(46-5*float64(i)/2, 5+float64(i)), s.Add(at(20-4*float64(i), 5)))
	}
	play(t, s, 40, func() {
		for _, e := range s.Agents {
			if c := nav.CellAt(s.Agent(e).Position); c.X == 25 {
				took[e] = c.Y / 5 * 5
			}
		}
	})
	for i, width := range []int32{1, 2, 2, 4, 0} {
		if e := s.Agents[i]; took[e] != doors[width] || s.Agent(e).Status == nav.Arrived != (width > 0) {
			t.Errorf("agent %d took the door at %d and is %v, want the door at %d", i, took[e], s.Agent(e).Status, doors[width])
		}
	}
}

func TestAgentsKeepToARoadThroughASwamp(t *testing.T) {
	for _, n := range []int{1, 8} {
		s := navscene.New(40, 30)
		for i := range int32(20 * 22) {
			s.Grid.SetCost(cell(10+i%20, i/20), 9)
		}
		s.Send(at(36, 4), s.Block(2, 3, 3, n)...)
		play(t, s, 25, func() {
			for _, e := range s.Agents {
				if c := nav.CellAt(s.Agent(e).Position); c.X > 11 && c.X < 28 && c.Y < 20 {
					t.Fatalf("%v is in the swamp at %v", e, c)
				}
			}
		})
	}
}

func TestALoneAgentWalksAtItsSpeed(t *testing.T) {
	for _, rate := range []int{5, 20, 144, 1000} {
		s := navscene.New(30, 30)
		s.Rate = rate
		e := s.Add(at(2, 3))
		s.Send(at(14, 19), e)
		play(t, s, 5.25)
		if want(t, s, nav.Arrived, at(14, 19), 0.03, e); s.Seconds() < 4.98 {
			t.Errorf("at %d Hz, 20 cells took %v s", rate, s.Seconds())
		}
	}
}

// Any mix of sizes and speeds on any map, which is edited under their feet.
func TestEveryOrderEndsAndNobodyEntersAWall(t *testing.T) {
	for seed := range rounds(24) {
		r, s := sim.NewRand(uint64(seed)), navscene.New(40, 40)
		for range 30 {
			scribble(&r, &s.Grid, 5, seed%2 == 0)
		}
		for range 3 {
			s.Radius, s.Speed = []float64{0.125, 0.3, 0.5, 0.7, 1.2}[r.IntN(5)], []float64{3, 6, 60}[r.IntN(3)]
			goal := anyCell(&r, &s.Grid).Center()
			for range 1 + r.IntN(12) {
				s.Send(goal, s.Add(anyCell(&r, &s.Grid).Center()))
			}
		}
		var referee navscene.Referee
		for s.Count(nav.Moving) > 0 && s.Seconds() < 120 {
			if s.Ticks < 100 && s.Ticks%10 == 0 {
				scribble(&r, &s.Grid, 5, false)
			}
			s.Step()
			referee.Check(s)
		}
		if referee.InWall > 0 || s.Count(nav.Moving) > 0 || s.Count(nav.Stuck) > 0 {
			t.Errorf("seed %d: %d in walls, %d moving, %d stuck", seed, referee.InWall, s.Count(nav.Moving), s.Count(nav.Stuck))
		}
	}
}

// Three in a nook of two cells can only get out by first getting closer.
func TestAgentsThatAreWedgedInANookGetOut(t *testing.T) {
	s := navscene.New(12, 8)
	s.Fill(0, 0, 4, 8, true)
	s.Fill(2, 3, 2, 1, false)
	s.Fill(2, 4, 1, 1, false)
	s.Send(at(9, 2), s.Add(at(2.4, 3.4)), s.Add(at(2.4, 3.99)), s.Add(at(2.6, 4.6)), s.Add(at(3.01, 3.6)), s.Add(at(3.67, 3.4)))
	play(t, s, 10)
}

func TestAHeapOnOnePointSpreadsOut(t *testing.T) {
	s := navscene.New(30, 30)
	for range 200 {
		s.Add(at(15, 15))
	}
	wait(s, 2)
	var referee navscene.Referee
	if referee.Check(s); referee.LongestOverlap > 0 {
		t.Error("agents still overlap")
	}
	want(t, s, nav.Idle, at(15, 15), 12, s.Agents...)
}

func TestArmiesCrossAMapOnTime(t *testing.T) {
	long(t)
	s := navscene.New(96, 96)
	for i := range int32(9) {
		s.Fill(18+i%3*24, 18+i/3*24, 14, 14, true)
	}
	c, err := navscene.Cross(s, 480, 8)
	if err != nil {
		t.Fatal(err)
	}
	for s.Step(); c.Check(); {
		s.Step()
	}
	if c.OnTime != 480 || c.Referee.InWall > 0 || c.Referee.LongestOverlap > 1 {
		t.Errorf("%d on time, %d in walls, an overlap of %v s", c.OnTime, c.Referee.InWall, c.Referee.LongestOverlap)
	}
}

func TestStepWritesTransforms(t *testing.T) {
	s := navscene.New(20, 20)
	var space, before transform.Space2
	bare, turned := s.Add(at(3, 3)), s.Add(at(10, 10))
	local := transform.Identity2()
	local.Rotation = fixed.QuarterTurn
	space.Locals.Put(turned, local)
	s.Fill(8, 8, 4, 4, true)
	s.Crowd.Step(&s.Grid, &space, 20)
	local.Translation = s.Agent(turned).Position
	if got, _ := space.Locals.Get(turned); got != local || !space.Teleported(&before, turned) {
		t.Errorf("got %v, want a teleport to %v", got, local)
	}
	if got, _ := space.Locals.Get(bare); got != transform.At(at(3, 3)) || space.Teleported(&before, bare) {
		t.Errorf("got %v", got)
	}
}

func TestAddRefusesWhatIsOutOfRange(t *testing.T) {
	var c nav.Crowd
	e := ecs.FromBits(1)
	for word, a := range map[string]nav.Agent{
		"radius of 0":   {},
		"radius of 5":   {Radius: 5 * fixed.One},
		"speed of -1":   {Radius: fixed.One, Speed: -fixed.One},
		"speed of 1001": {Radius: fixed.One, Speed: 1001 * fixed.One},
		"(-1, 0)":       {Radius: fixed.One, Position: at(-1, 0)},
		"(0, 2048)":     {Radius: fixed.One, Position: at(0, 2048)},
	} {
		if err := c.Add(e, a); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want %q", err, word)
		}
	}
	if c.Add(ecs.Entity{}, nav.Agent{Radius: fixed.One}) == nil || c.Len() != 0 ||
		c.MoveTo(e, at(1, 1)) || c.Stop(e) || c.Hold(e) || c.SetSpeed(e, 0) || c.Remove(e) {
		t.Error("an entity without an agent was accepted")
	}
}

func TestOrdersCanBeChanged(t *testing.T) {
	s := navscene.New(40, 10)
	e := s.Add(at(2, 5))
	s.Send(fixed.Vector2{X: fixed.MaxReal, Y: 5 * fixed.One}, e)
	s.Crowd.SetSpeed(e, 8*fixed.One)
	wait(s, 1)
	s.Crowd.Stop(e)
	wait(s, 1)
	want(t, s, nav.Idle, at(10, 5), 0.4, e)
	s.Send(s.Agent(e).Goal, e)
	play(t, s, 4)
	want(t, s, nav.Unreachable, at(39.5, 5.5), 0.03, e)
	if !s.Crowd.Remove(e) || s.Crowd.Len() != 0 {
		t.Error("Remove left the agent")
	}
}
