package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/nav"
)

// pathTargets has the greatest ratio to plain A* for the maps that have one.
var pathTargets = map[string]float64{
	"brc202d": 1.0 / 40, "Berlin_0_256": 1.0 / 40, "BigGameHunters": 1.0 / 100, "random512-20-0": 1 / 1.8,
}

// timedScenarios is about how many of a map's scenarios are timed, evenly spread.
const timedScenarios = 100

type gridMap struct {
	name      string
	world     navscene.World
	scenarios []navscene.Scenario
}

// mapCases returns the cases and the figures for the maps in a folder.
func mapCases(folder string) (rows []Case, extra []Figure, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		name, isMap := strings.CutSuffix(entry.Name(), ".map")
		if !isMap {
			continue
		}
		m := &gridMap{name: name}
		if m.scenarios, err = navscene.ReadMap(&m.world.Grid, filepath.Join(folder, entry.Name())); err != nil {
			return nil, nil, err
		}
		rows = append(rows, m.cases()...)
		extra = append(extra, Figure{
			Name: "path/" + name + "/off the published length by over 0.01", Unit: fmt.Sprintf("of %d scenarios", len(m.scenarios)),
			Measure: func(Timer) float64 { return float64(m.wrong()) },
		})
		extra = append(extra, crowdFigures(m)...)
	}
	if len(rows) == 0 {
		return nil, nil, fmt.Errorf("%s has no .map file", folder)
	}
	return rows, extra, nil
}

func (m *gridMap) wrong() (count int) {
	for _, s := range m.scenarios {
		path, _ := m.world.Grid.AppendPath(nil, s.From, s.To)
		if math.Abs(navscene.Length(path)-s.Length) > 0.01 {
			count++
		}
	}
	return count
}

// grid returns a copy of the map, with an empty cache.
func (m *gridMap) grid() *nav.Grid {
	w := new(navscene.World)
	sim.Copy(w, &m.world)
	return &w.Grid
}

// queries times a sample of the scenarios.
func (m *gridMap) queries(find func(s navscene.Scenario)) Work {
	every := max(len(m.scenarios)/timedScenarios, 1)
	return Work{Items: (len(m.scenarios) + every - 1) / every, Long: true, Run: func() {
		for i := 0; i < len(m.scenarios); i += every {
			find(m.scenarios[i])
		}
	}}
}

func (m *gridMap) cases() []Case {
	// The longest scenario is the last.
	far := m.scenarios[len(m.scenarios)-1]
	search := func(g *nav.Grid) Work {
		var path []nav.Cell
		return m.queries(func(s navscene.Scenario) { path, _ = g.AppendPath(path[:0], s.From, s.To) })
	}
	plain := func(int) Work {
		a := newPlainAStar(&m.world.Grid)
		return m.queries(func(s navscene.Scenario) { a.length(s.From, s.To) })
	}
	// An edit flips one of the cells that scenarios start at, and then flips it back.
	edits := func(g *nav.Grid, query func()) Work {
		query()
		return m.queries(func(s navscene.Scenario) {
			for _, blocked := range []bool{true, false} {
				g.SetBlocked(s.From, blocked)
				query()
			}
		}).times(2)
	}
	cold := func(query func(g *nav.Grid), warm bool) Work {
		var g *nav.Grid
		return Work{Items: 1, Long: true, Run: func() { query(g) }, Before: func() {
			if g = m.grid(); warm {
				g.Fits(far.To, 1)
			}
		}}
	}
	reach := func(g *nav.Grid) { g.Reachable(far.From, far.To, 1) }
	flow := func(g *nav.Grid) { g.Flow(&nav.Field{Goal: far.To}, far.From, nil) }
	upkeep := func(query func(*nav.Grid)) func(int) Work {
		return func(int) Work {
			g := m.grid()
			return edits(g, func() { query(g) })
		}
	}
	prefix := "path/" + m.name + "/"
	return []Case{
		{Name: prefix + "jump point search", Unit: "query", Against: "plain A*", Target: pathTargets[m.name],
			Subject: func(int) Work { return search(m.grid()) }, Baseline: plain},
		{Name: prefix + "with costs", Unit: "query", Against: "plain A*", Baseline: plain, Subject: func(int) Work {
			g := m.grid()
			g.SetCost(nav.Cell{}, 2)
			return search(g)
		}},
		{Name: prefix + "edit", Unit: "edit", Against: "an empty cache",
			Subject: upkeep(reach), Baseline: func(int) Work { return cold(reach, false) }},
		{Name: prefix + "edit under a field", Unit: "edit", Against: "a new field",
			Subject: upkeep(flow), Baseline: func(int) Work { return cold(flow, true) }},
	}
}

func (w Work) times(n int) Work {
	w.Items *= n
	return w
}
