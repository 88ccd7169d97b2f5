package formats

import (
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Machines vote on a hash of these bytes, so they never change.
func TestGoldenWorldOfAResult(t *testing.T) {
	type team struct {
		Log   ecs.List[int8]
		Score int64
	}
	var w struct {
		Entities ecs.Entities
		Winner   int8
		Units    ecs.Column[int32]
		Seed     uint64
		Where    fixed.Vector2
		Index    ecs.Cache[[]int]
		Teams    [2]team
		Queues   [2]struct{ Items ecs.List[int8] }
		Best     ecs.Entity
		done     [2]bool
	}
	w.Best, w.Winner, w.Seed, w.Where.Y, w.Teams[1].Score, w.done[1] = w.Entities.Spawn(), -1, 1<<64-1, -fixed.Half, -1<<63, true
	w.Units.Put(w.Best, 5)
	w.Teams[0].Log.Append(3)
	want := `{"Winner":-1,"Seed":18446744073709551615,"Where":{"X":0,"Y":-0.5},` +
		`"Teams":[{"Score":0},{"Score":-9223372036854775808}],"Best":"entity 0:0","done":[false,true]}`
	for _, c := range [][2]string{
		{string(bind.Fields(&w)), want},
		{string(bind.Fields(new(int32(4)))), `{"World":4}`},
		{string(bind.Fields(new(struct{ L ecs.List[int8] }))), `{}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
}
