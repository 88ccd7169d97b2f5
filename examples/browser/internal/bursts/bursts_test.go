package bursts_test

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/browser/internal/bursts"
	"github.com/lockstep/lockstep/rollback"
)

func TestBurstsFollowRollbacks(t *testing.T) {
	type news = []rollback.Effect[arena.Hit]
	hit := func(status rollback.Status, tick int64, x int16) rollback.Effect[arena.Hit] {
		return rollback.Effect[arena.Hit]{Tick: tick, Status: status, Event: arena.Hit{Kind: arena.ShipDamaged, X: x}}
	}
	const predicted, confirmed, cancelled = rollback.Predicted, rollback.Confirmed, rollback.Cancelled
	for name, c := range map[string]struct {
		later news
		want  []int16 // where a burst is left
	}{
		"confirmed":          {news{hit(confirmed, 100, 10)}, []int16{10}},
		"cancelled":          {news{hit(cancelled, 100, 10)}, nil},
		"moved a little":     {news{hit(predicted, 102, 11), hit(cancelled, 100, 10), hit(confirmed, 102, 11)}, []int16{10}},
		"moved, then undone": {news{hit(predicted, 102, 11), hit(cancelled, 100, 10), hit(cancelled, 102, 11)}, nil},
		"moved far":          {news{hit(predicted, 100, 30), hit(cancelled, 100, 10)}, []int16{30}},
		"another":            {news{hit(predicted, 110, 10)}, []int16{10, 10}},
		"long past":          {news{hit(predicted, 20, 50)}, []int16{10}},
	} {
		var s bursts.Set
		s.Update(1, 100, news{hit(predicted, 100, 10)})
		s.Update(1.1, 110, c.later)
		s.Update(1.3, 120, nil)
		var got []int16
		for _, b := range s.All() {
			got = append(got, b.X)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: bursts at %v, want %v", name, got, c.want)
		}
		if s.Update(5, 400, nil); len(s.All()) > 0 {
			t.Errorf("%s: a burst never ends", name)
		}
	}
}
