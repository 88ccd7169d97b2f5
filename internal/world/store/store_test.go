package store

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/paged"
)

func fill[T any](a *paged.Array[T], rows ...T) {
	for _, v := range rows {
		a.Append(v)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one with %q", err, part)
	}
}

func TestWordShift(t *testing.T) {
	if got := paged.ShiftFor(8); got != paged.WordShift {
		t.Fatalf("rows of 8 bytes have shift %d", got)
	}
}

func TestAnIndexRetiresAfterItsLastGeneration(t *testing.T) {
	var es Entities
	last := generationBits | 1
	fill(&es.Handles, last)
	if !es.Despawn(last) || es.IsAlive(last) || es.Len() != 0 {
		t.Fatal("the last generation did not despawn")
	}
	if h := es.Spawn(); h != 2 {
		t.Errorf("spawned %v, want a fresh index", h)
	}
	es.retired.V = 0
	if err := es.Restore(2); err != nil || es.Len() != 1 {
		t.Errorf("restored %d entities: %v", es.Len(), err)
	}
}

func TestSpawnStopsAtTheLimit(t *testing.T) {
	var es Entities
	es.Handles.Resize(MaxEntities)
	defer func() {
		if got, _ := recover().(string); !strings.Contains(got, "4194304") {
			t.Errorf("panic = %q", got)
		}
	}()
	es.Spawn()
}

func TestRestoreRefusesInconsistentEntities(t *testing.T) {
	const free = 1 << 32
	for _, c := range []struct {
		handles []Handle
		free    []uint32
		want    string
	}{
		{[]Handle{1, 2, 3}, nil, "the limit is 2"},
		{[]Handle{2}, nil, "index 0 holds entity 1:0"},
		{[]Handle{free}, nil, "not on the free list"},
		{[]Handle{free}, []uint32{0, 0}, "twice"},
		{[]Handle{1}, []uint32{0}, "not free"},
		{[]Handle{0}, []uint32{0}, "not free"},
		{nil, []uint32{1<<32 - 1}, "not free"},
	} {
		var es Entities
		fill(&es.Handles, c.handles...)
		fill(&es.Free, c.free...)
		wantError(t, es.Restore(2), c.want)
	}
}

func TestRestoreRefusesInconsistentColumns(t *testing.T) {
	for _, c := range []struct {
		owners []Handle
		stamps []uint64
		want   string
	}{
		{[]Handle{1}, []uint64{1}, "1 owners, 2 values"},
		{[]Handle{1, 2}, []uint64{1}, "1 stamps"},
		{[]Handle{1, 0}, []uint64{1, 1}, "no entity"},
		{[]Handle{1, 11}, []uint64{1, 1}, "indexes end before 10"},
		{[]Handle{1, 1<<32 | 1}, []uint64{1, 1}, "both belong to index 0"},
		{[]Handle{1, 2}, []uint64{1, 6}, "stamp 6"},
		{[]Handle{1, 2}, []uint64{1, 0}, "stamp 0"},
	} {
		column := Column[int8]{Clock: 5}
		fill(&column.Owners, c.owners...)
		fill(&column.Values, 0, 0)
		fill(&column.Stamps, c.stamps...)
		wantError(t, column.Restore(10), c.want)
	}
	wantError(t, (&Column[int8]{Clock: 1 << 63}).Restore(10), "no match can reach")
	wantError(t, (&Events[int8]{First: 1 << 63}).Restore(10), "no match can reach")
}

func TestSwapAndRemoverLeaveAViewAlone(t *testing.T) {
	var c Column[int8]
	c.Put(1, 10)
	c.Put(2, 20)
	view := c.Open()
	c.Swap(0, 1)
	if v, _ := c.Get(2); v != 20 || c.Owners.Rows()[0] != 2 || c.Stamps.Rows()[0] != 2 {
		t.Errorf("after the swap: %v, %v, %v", c.Owners.Rows(), c.Values.Rows(), c.Stamps.Rows())
	}
	if !(*Column[int8])(nil).Remover()(unsafe.Pointer(&c), 1) || c.Owners.Len() != 1 {
		t.Error("the remover did not remove")
	}
	if row, ok := view.Row(1); !ok || row != 0 || view.Values[0] != 10 {
		t.Errorf("the view changed: %v", view)
	}
}

func TestNestedViewsKeepOneCopyEach(t *testing.T) {
	var c Column[int8]
	c.Put(1, 0)
	outer := c.Open()
	for i := range int8(50) {
		inner := c.Open()
		c.Put(1, i+1)
		c.Close(inner.Lease)
	}
	if n := len(c.guard.V.frozen); n != 2 || outer.Values[0] != 0 {
		t.Errorf("%d copies are kept, and the outer view has %v", n, outer.Values)
	}
}

func TestALoopLeavesUnvisitedPagesClean(t *testing.T) {
	var c Column[[2]int64] // 256 values and 512 stamps to a page
	for h := range Handle(600) {
		c.Put(h+1, [2]int64{})
	}
	before := [3]uint64(c.Values.Seal())
	if end := c.TouchFrom(300); end != 512 {
		t.Errorf("the run ends at %d", end)
	}
	if after := c.Values.Seal(); after[0] != before[0] || after[1] == before[1] || after[2] != before[2] {
		t.Errorf("page ids went from %v to %v", before, after)
	}
}

func TestSwapRecordsBothRows(t *testing.T) {
	var c Column[int64]
	for h := range Handle(600) {
		c.Put(h+1, 0)
	}
	before := [2]uint64(c.Values.Seal())
	c.Swap(0, 599)
	if after := c.Values.Seal(); after[0] == before[0] || after[1] == before[1] {
		t.Errorf("page ids went from %v to %v", before, after)
	}
}
