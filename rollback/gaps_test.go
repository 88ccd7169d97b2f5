package rollback_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// observed is a session with all that a game can see of it.
type observed struct {
	*session
	large   int64
	effects *rollback.Effects[world, hit]
	watch   rollback.Stopwatch[world]
}

func (o *observed) frame(t *testing.T, target int64, draws bool) string {
	*rollback.LargeWorld = o.large
	seen := fmt.Sprint(advance(t, o.session, target), o.effects.Drain(), o.Tick(), o.Verified(), sim.Checksum(o.World(o.Verified())))
	previous, current := o.Worlds()
	worlds := []*world{previous, current}
	if draws {
		// A session that has to fill a gap tells of a deeper correction, to the same worlds.
		c := o.Correction()
		if c.Depth > 0 && sim.Checksum(c.OldCurrent) != sim.Checksum(c.NewCurrent) {
			sim.Checksum(c.Common)
			worlds = append(worlds, c.OldPrevious, c.OldCurrent, c.NewPrevious, c.NewCurrent)
		}
		seen += fmt.Sprint(c.Reset)
	}
	for _, w := range worlds {
		seen += fmt.Sprintf(" %x", sim.Encode(w))
	}
	return seen
}

func TestLeavingSnapshotsOutChangesNothingThatAGameSees(t *testing.T) {
	defer func(was int64) { *rollback.LargeWorld = was }(*rollback.LargeWorld)
	var steps, snapshots [2]int64
	for seed := range uint64(24) {
		r := rand.New(rand.NewPCG(seed, 0))
		g, confirmed := game, int64(0)
		g.Step = func(w *world, t *tick) {
			if step(w, t); seed%2 == 1 && t.Number > confirmed && w.Mix>>8%64 == 0 {
				panic("a wrong prediction")
			}
		}
		var pair [2]observed
		for i, large := range [...]int64{0, math.MaxInt64} {
			o := &pair[i]
			o.session, o.large = start(t, g, rollback.Config{Slot: 0, Window: 12}), large
			o.effects = rollback.NewEffects(func(w *world) *ecs.Events[hit] { return &w.Hits }, rollback.All)
			o.Watch(o.effects)
			o.Watch(&o.watch)
		}
		var remote input
		for frame := range 200 {
			var arrived []input
			for range [...]int{0, 1, 1, 1, 1, 2, 3}[r.IntN(7)] {
				if r.IntN(25) > 0 {
					remote = input{Move: int8(r.IntN(256)), Hits: uint8(r.IntN(2))}
				}
				arrived = append(arrived, remote)
			}
			confirmed += int64(len(arrived))
			target, draws := confirmed+5+r.Int64N(6), seed%4 < 2 && r.IntN(4) > 0
			late, lateInput := confirmed+r.Int64N(60), input{Move: int8(r.IntN(2))}
			var seen [2]string
			for i := range pair {
				confirm(t, pair[i].session, arrived...)
				if late <= pair[i].Tick() { // a rollback that starts in the middle
					pair[i].SetInput(late, lateInput)
				}
				seen[i] = pair[i].frame(t, target, draws)
				pair[i].Agree(confirmed - 3)
			}
			if seen[0] != seen[1] {
				t.Fatalf("seed %d, frame %d:\nwith gaps %.300s\nwithout   %.300s", seed, frame, seen[0], seen[1])
			}
		}
		for i := range pair {
			again := pair[i].watch.Timings().Again
			steps[i], snapshots[i] = steps[i]+again.Step.Count, snapshots[i]+again.Snapshot.Count
		}
	}
	t.Logf("steps %v, snapshots %v", steps, snapshots)
	if snapshots[0] > snapshots[1]*9/10 || steps[0] == steps[1] || steps[0] > steps[1]*105/100 {
		t.Errorf("with gaps and without, there were %v steps and %v snapshots", steps, snapshots)
	}
}

func TestGapsSurviveHintsReturnsEndingsAndFaults(t *testing.T) {
	defer func(was int64) { *rollback.LargeWorld = was }(*rollback.LargeWorld)
	var snapshots [2]int64
	for seed := range uint64(30) {
		r, g := rand.New(rand.NewPCG(seed, 1)), game
		g.Step = func(w *world, t *tick) {
			if step(w, t); w.Mix>>8%200 == 0 {
				panic("predicted or not")
			}
		}
		g.Over = func(w *world) bool { return w.Mix>>16%300 == 1 }
		g.Predict = func(last input, ahead int) input {
			if int(last.Move) == 20*ahead {
				panic("no guess")
			}
			return last
		}
		var pair [2]observed
		for i, large := range [...]int64{0, math.MaxInt64} {
			o := &pair[i]
			o.session, o.large = start(t, g, rollback.Config{Slot: 0, Window: 12}), large
			o.Watch(&o.watch)
		}
		for frame := range 200 {
			var seen [2]string
			choices := r.Uint64()
			for i := range pair {
				*rollback.LargeWorld = pair[i].large
				seen[i] = roughFrame(t, pair[i].session, rand.New(rand.NewPCG(choices, 2)))
			}
			if seen[0] != seen[1] {
				t.Fatalf("seed %d, frame %d:\nwith gaps %.300s\nwithout   %.300s", seed, frame, seen[0], seen[1])
			}
		}
		for i := range pair {
			snapshots[i] += pair[i].watch.Timings().Again.Snapshot.Count
		}
	}
	if snapshots[0] >= snapshots[1] {
		t.Errorf("with gaps and without, there were %v snapshots", snapshots)
	}
}

// roughFrame makes calls at random, and returns what they showed.
func roughFrame(t *testing.T, s *session, r *rand.Rand) string {
	for range r.IntN(3) {
		confirm(t, s, input{Move: int8(r.IntN(256))})
	}
	if r.IntN(20) == 0 {
		s.Hint(1, s.Confirmed()+1+r.Int64N(10), input{Move: int8(r.IntN(256))})
	}
	if r.IntN(20) == 0 {
		s.SetInput(s.Confirmed()+1+r.Int64N(10), input{Move: 1})
	}
	p, err := s.Advance(s.Confirmed() - 2 + r.Int64N(14))
	seen := fmt.Sprint(p, err != nil, s.Tick(), s.Over())
	previous, current := s.Worlds()
	worlds := []*world{previous, current, s.World(s.Verified()), s.World(s.Oldest())}
	if r.IntN(3) > 0 {
		c := s.Correction()
		if seen += fmt.Sprint(c.Reset); c.Depth > 0 && slices.Contains([]*world{c.OldPrevious, c.OldCurrent, c.NewPrevious, c.NewCurrent, c.Common}, nil) {
			t.Fatalf("a world is missing from %+v", c)
		}
	}
	for _, w := range worlds {
		seen += fmt.Sprintf(" %x", sim.Checksum(w))
	}
	if oldest := worlds[3]; err != nil || s.Over() || r.IntN(100) == 0 {
		back := [...]func(int64, []byte, uint64) error{s.Load, s.Rewind}[r.IntN(2)]
		if err := back(s.Oldest(), sim.Encode(oldest), sim.Checksum(oldest)); err != nil {
			t.Fatal(err)
		}
	}
	s.Agree(s.Verified() - 1 - r.Int64N(4))
	return seen
}
