package ecs_test

import (
	"testing"

	"github.com/lockstep/lockstep/sim/ecs"
)

func TestList(t *testing.T) {
	var l ecs.List[int32]
	l.Insert(0, 2)
	l.Append(4)
	l.Insert(1, 3)
	l.Insert(0, 0)
	l.Set(0, 1)
	l.Delete(1)
	wantPanic(t, "Insert(4) on a List of length 3", func() { l.Insert(4, 0) })
	wantPanic(t, "Delete(3)", func() { l.Delete(3) })
	wantPanic(t, "Truncate(-1)", func() { l.Truncate(-1) })
	wantPanic(t, "out of range", func() { l.At(3) })

	var seen []int32
	for _, v := range l.All() {
		seen = append(seen, v)
		l.Append(v)
	}
	for _, v := range l.All() {
		seen = append(seen, v)
		l.Truncate(2)
	}
	wantEqual(t, "items", seen, 1, 3, 4, 1, 3)
}
