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

// cross returns zeros if the map has no room for so many.
func (m *gridMap) cross(agents, armies int) crossing {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s := navscene.New(0, 0)
	sim.Copy(&s.World, &m.world)
	c, err := navscene.Cross(s, agents, armies)
	if err != nil {
		return crossing{}
	}
	var times []float64
	for going := true; going; going = c.Check() {
		timed, start := 10*s.Walking() >= 9*agents, cpuTime()
		s.Step()
		if timed {
			times = append(times, (cpuTime()-start).Seconds()*1000)
		}
	}
	slices.Sort(times)
	r := crossing{float64(c.OnTime), float64(c.Referee.InWall), c.Referee.LongestOverlap, 0, times[len(times)*99/100]}
	for _, t := range times {
		r.mean += t / float64(len(times))
	}
	return r
}

func crowdFigures(m *gridMap) []Figure {
	return append(crossingFigures(m, "eight armies", 8), crossingFigures(m, "one army", 1)...)
}

func crossingFigures(m *gridMap, scene string, armies int) []Figure {
	many := sync.OnceValue(func() crossing { return m.cross(10_000, armies) })
	few := sync.OnceValue(func() crossing { return m.cross(1_000, armies) })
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
