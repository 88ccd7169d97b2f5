package ecs_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// wide has 4 values to a page, so that short runs cross page boundaries.
type wide struct {
	N       int32
	Padding [300]int32
}

type modelWorld struct{ Columns [3]ecs.Column[wide] }

type modelRow struct {
	owner ecs.Entity
	value int32
	stamp uint64
}

// modelColumn is a column in its plainest form.
type modelColumn struct {
	rows   []modelRow
	clock  uint64
	locked int
}

func find(rows []modelRow, e ecs.Entity) int {
	return slices.IndexFunc(rows, func(r modelRow) bool { return r.owner == e })
}

// machine makes the same random calls, in nested loops, on a world and a model.
type machine struct {
	*testing.T
	rand   *rand.Rand
	world  modelWorld
	model  [3]modelColumn
	visits int
}

func (m *machine) act(depth int) {
	k := m.rand.IntN(3)
	c, model := &m.world.Columns[k], &m.model[k]
	e := entity(m.rand.Uint32N(16), m.rand.Uint32N(8)/7)
	at := slices.IndexFunc(model.rows, func(r modelRow) bool { return r.owner.Index() == e.Index() })
	exact := at >= 0 && model.rows[at].owner == e
	switch op := m.rand.IntN(12); {
	case op < 6 && (exact || model.locked == 0):
		v := m.rand.Int32()
		c.Put(e, wide{N: v})
		if at < 0 {
			at, model.rows = len(model.rows), append(model.rows, modelRow{})
		} else if e.Generation() < model.rows[at].owner.Generation() {
			return
		}
		model.clock++
		model.rows[at] = modelRow{e, v, model.clock}
	case op < 9 && model.locked == 0:
		if c.Remove(e) != exact {
			m.Fatalf("Remove(%v) = %v", e, !exact)
		}
		if last := len(model.rows) - 1; exact {
			model.clock++
			model.rows[at] = model.rows[last]
			model.rows = model.rows[:last]
		}
	case op >= 9 && depth < 3:
		m.loop(k, m.rand.IntN(3), m.rand.IntN(3), op == 9, depth)
	}
}

// loop checks a join or a query over columns a and b, filtered by column f.
func (m *machine) loop(a, b, f int, join bool, depth int) {
	first, second, with := slices.Clone(m.model[a].rows), slices.Clone(m.model[b].rows), m.rand.IntN(2) == 0
	first = slices.DeleteFunc(first, func(r modelRow) bool {
		return find(second, r.owner) < 0 || (find(m.model[f].rows, r.owner) >= 0) != with
	})
	filter := ecs.Without(&m.world.Columns[f])
	if with {
		filter = ecs.With(&m.world.Columns[f])
	}
	stopped := false
	visit := func(e ecs.Entity, got int32) {
		if len(first) == 0 || e != first[0].owner || got != second[find(second, e)].value {
			m.Fatalf("the loop yielded %v = %d, with %v to come from %v", e, got, first, second)
		}
		first, stopped = first[1:], m.rand.IntN(8) == 0
		m.visits++
		m.act(depth + 1)
		m.act(depth + 1)
	}
	if model := &m.model[a]; join {
		model.clock++
		stamp := model.clock
		model.locked++
		m.model[b].locked++
		for e, r := range ecs.Join(&m.world.Columns[a], &m.world.Columns[b], filter) {
			row := &model.rows[find(model.rows, e)]
			row.stamp = stamp
			visit(e, r.Second.N)
			row.value++
			r.First.N++
			if stopped {
				break
			}
		}
		model.locked--
		m.model[b].locked--
	} else {
		for e, r := range ecs.Pairs(&m.world.Columns[a], &m.world.Columns[b], filter) {
			if len(first) > 0 && r.First.N != first[0].value {
				m.Fatalf("the query yielded %v = %d, want %v", e, r.First.N, first[0])
			}
			if visit(e, r.Second.N); stopped {
				break
			}
		}
	}
	if !stopped && len(first) > 0 {
		m.Fatalf("the loop missed %v", first)
	}
}

func (m *machine) check(w *modelWorld) {
	for k, model := range m.model {
		c := &w.Columns[k]
		if c.Len() != len(model.rows) || c.Version() != model.clock {
			m.Fatalf("column %d has %d rows at version %d, want %v", k, c.Len(), c.Version(), model)
		}
		since := m.rand.Uint64N(model.clock + 1)
		var changed []uint32
		for i, row := range model.rows {
			if v, ok := c.Get(row.owner); !ok || v.N != row.value || c.OwnerAt(i) != row.owner {
				m.Fatalf("row %d of column %d is %v = %d, want %v", i, k, c.OwnerAt(i), v.N, row)
			}
			if row.stamp > since {
				changed = append(changed, row.owner.Index())
			}
		}
		wantEqual(m.T, "changed rows", indexes(c.ChangedSince(since)), changed...)
	}
}

func TestNestedLoopsAgreeWithAModel(t *testing.T) {
	seeds := uint64(60)
	if testing.Short() {
		seeds = 4
	}
	for seed := range seeds {
		m := &machine{T: t, rand: rand.New(rand.NewPCG(seed, 0))}
		var snapshot modelWorld
		for range 300 {
			m.act(0)
			m.check(&m.world)
			// A write that was not recorded would be missing from the snapshot.
			sim.Copy(&snapshot, &m.world)
			m.check(&snapshot)
		}
		if m.visits < 50 {
			t.Errorf("seed %d visited only %d rows", seed, m.visits)
		}
	}
}
