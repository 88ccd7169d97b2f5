package contact

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
)

// scramble returns blocks of 1 to 4 contacts whose numbers have up to so many bits.
func scramble(r *rand.Rand, bits int) ([]Block, []Body) {
	number := func() int32 { return int32(r.Uint32()) >> (32 - bits + r.IntN(4)) }
	bodies := make([]Body, 17)
	for i := 1; i < len(bodies); i++ {
		bodies[i] = Body{X: number(), Y: number(), Spin: number(), TravelX: number(), TravelY: number(), TravelSpin: number()}
	}
	blocks, sparse := make([]Block, 12), 2+r.IntN(8)
	for i := range blocks {
		k, order := &blocks[i], r.Perm(len(bodies)-1)
		lanes := []*Lane{&k.NX, &k.NY, &k.Share, &k.Start[0], &k.Start[1], &k.Gap[0], &k.Gap[1], &k.Rate, &k.Softness, &k.Friction, &k.Conveyor}
		for _, row := range []*Row{&k.Points[0], &k.Points[1], &k.Tangent} {
			lanes = append(lanes, &row.LeverA, &row.LeverB, &row.GainA, &row.GainB, &row.Mass, &row.Impulse)
		}
		for l := range 1 + r.IntN(Lanes) {
			k.A[l], k.B[l] = int32(1+order[2*l]), int32(1+order[2*l+1])
			for _, lane := range lanes {
				if r.IntN(sparse) > 0 { // the portable loops take short cuts for zeros
					lane[l] = number()
				}
			}
		}
	}
	return blocks, bodies
}

func TestVectorLoopsGiveThePortableBits(t *testing.T) {
	if !slices.Contains(kernel.Available(), kernel.AVX2) {
		t.Skip("this build has no vector loops")
	}
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 1000 {
		blocks, bodies := scramble(r, 24+round%9)
		wantBlocks, wantBodies := slices.Clone(blocks), slices.Clone(bodies)
		for i, loops := range [][2]func([]Block, []Body){{vectorWarm, portableWarm}, {vectorSolve, portableSolve}, {vectorRelax, portableRelax}} {
			before := slices.Clone(bodies)
			loops[0](blocks, bodies)
			loops[1](wantBlocks, wantBodies)
			if !slices.Equal(blocks, wantBlocks) || !slices.Equal(bodies, wantBodies) || slices.Equal(bodies, before) {
				t.Fatalf("round %d, loop %d:\n%v\nwant\n%v", round, i, bodies, wantBodies)
			}
		}
	}
}
