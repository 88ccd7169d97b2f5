package ecs_test

import (
	"testing"

	"github.com/lockstep/lockstep/sim/ecs"
)

func countPairs[A, B any](a *ecs.Column[A], b *ecs.Column[B]) (n int32) {
	for range ecs.Pairs(a, b) {
		for range ecs.Join(a, b) {
			n++
		}
	}
	return n
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	var (
		es      ecs.Entities
		a, b, c ecs.Column[int32]
		tag     ecs.Column[struct{}]
		list    ecs.List[int32]
		events  ecs.Events[int32]
		cursor  ecs.Cursor
		sum     int32
	)
	for _, e := range spawn(&es, 40) {
		a.Put(e, 1)
		b.Put(e, 2)
		c.Put(e, 3)
	}
	for name, tick := range map[string]func(){
		"a query that replaces its entities": func() {
			for e, r := range ecs.Triples(&a, &b, &c, ecs.Without(&tag)) {
				a.Remove(e)
				b.Remove(e)
				c.Remove(e)
				es.Despawn(e)
				e = es.Spawn()
				a.Put(e, r.First)
				b.Put(e, r.Second)
				c.Put(e, r.Third)
			}
		},
		"nested queries that write": func() {
			for range ecs.Pairs(&a, &b) {
				for e, r := range ecs.Quadruples(&a, &b, &c, &c, ecs.With(&b)) {
					a.Put(e, r.Fourth)
				}
			}
		},
		"loops too large to inline, three deep": func() {
			for range ecs.Quadruples(&a, &b, &c, &c) {
				for _, r := range ecs.Join4(&a, &b, &c, &c) {
					for _, p := range ecs.Pairs(&b, &c, ecs.Without(&tag)) {
						*r.First += p.First
						break
					}
				}
			}
		},
		"a generic system": func() { sum += countPairs(&a, &b) },
		"a query inside Each": func() {
			for _, v := range a.Each(ecs.Without(&tag)) {
				for _, other := range ecs.Query(&a) {
					*v += other
				}
			}
		},
		"joins": func() {
			for _, r := range ecs.Join(&a, &b, ecs.With(&c)) {
				*r.First += r.Second
			}
			for _, r := range ecs.Join3(&a, &b, &c, ecs.Without(&tag)) {
				*r.First += r.Third
			}
			for _, r := range ecs.Join4(&a, &b, &c, &b, ecs.Without(&tag)) {
				*r.First += r.Fourth
			}
			for _, v := range a.ChangedSince(0) {
				sum += v
			}
		},
		"events and lists": func() {
			events.Advance()
			list.Truncate(0)
			for e := range es.All() {
				events.Send(int32(e.Index()))
			}
			for v := range events.Read(&cursor) {
				list.Insert(0, v)
			}
			for _, v := range list.All() {
				sum += v
			}
		},
	} {
		for range 3 {
			tick()
		}
		if n := testing.AllocsPerRun(10, tick); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}
