package ecs_test

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func TestConsumersSeeEachEventOnce(t *testing.T) {
	var q ecs.Events[int32]
	var early, late, lazy ecs.Cursor
	var beforeSender, afterSender []int32
	for tick := range int32(4) {
		q.Advance()
		beforeSender = slices.AppendSeq(beforeSender, q.Read(&early))
		q.Send(2 * tick)
		q.Send(2*tick + 1)
		afterSender = slices.AppendSeq(afterSender, q.Read(&late))
	}
	wantEqual(t, "before the sender", beforeSender, 0, 1, 2, 3, 4, 5)
	wantEqual(t, "after the sender", afterSender, 0, 1, 2, 3, 4, 5, 6, 7)
	wantEqual(t, "after skipping", slices.Collect(q.Read(&lazy)), 4, 5, 6, 7)
	if lazy != q.End() {
		t.Error("a cursor that has read everything must be at End")
	}
}

func TestTheSecondAdvanceDrops(t *testing.T) {
	var q ecs.Events[struct{}]
	q.Send(struct{}{})
	for _, want := range []int{1, 1, 0} {
		if got := len(slices.Collect(q.Read(new(ecs.Cursor)))); got != want || q.Len() != want {
			t.Fatalf("read %d of %d events, want %d", got, q.Len(), want)
		}
		q.Advance()
	}
}

func TestReadingChangesOnlyTheCursor(t *testing.T) {
	var w struct{ Hits ecs.Events[int32] }
	w.Hits.Send(1)
	w.Hits.Send(2)
	before := sim.Checksum(&w)
	var cur ecs.Cursor
	for range w.Hits.Read(&cur) {
		break
	}
	wantEqual(t, "after a break", slices.Collect(w.Hits.Read(&cur)), 2)
	if sim.Checksum(&w) != before {
		t.Error("reading changed the world")
	}
	var younger ecs.Events[int32]
	wantEqual(t, "with a cursor past the end", slices.Collect(younger.Read(&cur)))
}

func TestEventsSentWhileReadingWait(t *testing.T) {
	var q ecs.Events[int32]
	var cur ecs.Cursor
	q.Send(1)
	q.Send(2)
	for v := range q.Read(&cur) {
		q.Send(10 * v)
	}
	wantEqual(t, "the next read", slices.Collect(q.Read(&cur)), 10, 20)
}
