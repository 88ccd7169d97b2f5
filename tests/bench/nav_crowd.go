package main

import (
	"runtime"
	"slices"
	"sync"

	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim"
)

// crossing is what became of armies that crossed a map.
type crossing struct {
	onTime, inWall, overlap float64
	// These are processor milliseconds for a tick, while nine in ten agents walk.
	mean, percentile99 float64
}

// march is a crossing under way.
type march struct {
	*navscene.Crossing
	over  bool
	times []float64
}

func (m *march) second() {
	for i := 0; i < m.Rate && !m.over; i++ {
		timed, start := 10*m.Walking() >= 9*len(m.Agents), cpuTime()
		m.Step()
		if timed {
			m.times = append(m.times, (cpuTime()-start).Seconds()*1000)
		}
		m.over = !m.Check()
	}
}

func (m *march) result() crossing {
	slices.Sort(m.times)
	r := crossing{float64(m.OnTime), float64(m.Referee.InWall), m.Referee.LongestOverlap, 0, m.times[len(m.times)*99/100]}
	for _, t := range m.times {
		r.mean += t / float64(len(m.times))
	}
	return r
}

// cross has 10,000 agents and 1,000 take turns, so that a busy machine slows both
// alike. It returns zeros if the map has no room for so many.
func (m *gridMap) cross(armies int) (many, few crossing) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var marches [2]march
	for i, agents := range []int{10_000, 1_000} {
		s := navscene.New(0, 0)
		sim.Copy(&s.World, &m.world)
		c, err := navscene.Cross(s, agents, armies)
		if err != nil {
			return crossing{}, crossing{}
		}
		marches[i].Crossing = c
	}
	for !marches[0].over || !marches[1].over {
		marches[0].second()
		marches[1].second()
	}
	return marches[0].result(), marches[1].result()
}

func crowdFigures(m *gridMap) []Figure {
	return append(crossingFigures(m, "eight armies", 8), crossingFigures(m, "one army", 1)...)
}

func crossingFigures(m *gridMap, scene string, armies int) []Figure {
	both := sync.OnceValues(func() (many, few crossing) { return m.cross(armies) })
	many := func() crossing { c, _ := both(); return c }
	few := func() crossing { _, c := both(); return c }
	figure := func(name, unit string, value func() float64) Figure {
		return Figure{Name: "crowd/" + m.name + "/" + scene + "/" + name, Unit: unit, Measure: func(Timer) float64 { return value() }}
	}
	return []Figure{
		figure("arrive on time", "of 10,000", func() float64 { return many().onTime }),
		figure("end a tick in a wall", "times", func() float64 { return many().inWall }),
		figure("longest overlap of half a radius", "s", func() float64 { return many().overlap }),
		figure("mean tick of 10,000", "ms", func() float64 { return many().mean }),
		figure("99th percentile of those ticks", "ms", func() float64 { return many().percentile99 }),
		figure("mean tick of 1,000", "ms", func() float64 { return few().mean }),
		figure("10,000 against 1,000", "×", func() float64 { return many().mean / max(few().mean, 1e-9) }),
	}
}
