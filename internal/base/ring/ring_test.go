package ring

import "testing"

func TestEntriesSurviveGrowthAndSliding(t *testing.T) {
	var r Ring[int64]
	r.Reset(1000)
	for tick := int64(1000); tick < 1500; tick++ {
		*r.Push() = tick
		if tick%3 == 0 {
			r.First++
		}
		for k := r.First; k < r.End; k++ {
			if !r.Has(k) || *r.At(k) != k {
				t.Fatalf("after tick %d, tick %d holds %d", tick, k, *r.At(k))
			}
		}
		if r.Has(r.First-1) || r.Has(r.End) {
			t.Fatalf("holds more than ticks %d to %d", r.First, r.End-1)
		}
	}
}
