package broad

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomBox is mostly small, and now and then as large or as far as a box can be.
func randomBox(r *rand.Rand, extremes bool) Box {
	x, y := r.Int32N(4000)-2000, r.Int32N(4000)-2000
	if extremes && r.IntN(20) == 0 {
		x, y = int32(r.Uint32())/2, int32(r.Uint32())/2
		return Box{x, y, x + r.Int32N(1<<30), y + r.Int32N(1<<30)}
	}
	return Box{x, y, x + r.Int32N(1<<r.IntN(12)), y + r.Int32N(1<<r.IntN(12))}
}

func TestSweepFindsEachOverlapOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var s Sweep
	for round := range 100 {
		boxes := make([]Box, r.IntN(300))
		var want, got []Pair
		for i := range boxes {
			boxes[i] = randomBox(r, round%2 == 0)
			for j := range i {
				if boxes[i].Overlaps(boxes[j]) {
					want = append(want, Pair{int32(i), int32(j)})
				}
			}
		}
		for _, p := range s.Pairs(boxes) {
			got = append(got, Pair{max(p.A, p.B), min(p.A, p.B)})
		}
		slices.SortFunc(got, func(p, q Pair) int { return cmp.Or(cmp.Compare(p.A, q.A), cmp.Compare(p.B, q.B)) })
		if !slices.Equal(got, want) {
			t.Fatalf("round %d: %d pairs, want %d", round, len(got), len(want))
		}
	}
}

func TestTreeFindsWhatItHoldsAndStaysLow(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var tree Tree
	leaves := make([]Leaf, 500)
	for round := range 3000 {
		id := r.IntN(len(leaves))
		if tree.Remove(&leaves[id]); r.IntN(4) > 0 {
			leaves[id] = tree.Insert(randomBox(r, true), int32(id))
		}
		var want, got []int32
		p := Probe{Box: randomBox(r, true)}
		for id, leaf := range leaves {
			if leaf != 0 && tree.Box(leaf).Overlaps(p.Box) {
				want = append(want, int32(id))
			}
		}
		tree.Search(&p, func(id int32) { got = append(got, id) })
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("round %d: found %v, want %v", round, got, want)
		}
	}
	for i := range int32(10_000) { // in a row, which is the worst order
		tree.Insert(Box{i, 0, i + 1, 1}, i)
	}
	if height := tree.nodes[tree.root].height; height > 20 {
		t.Errorf("the height is %d", height)
	}
}
