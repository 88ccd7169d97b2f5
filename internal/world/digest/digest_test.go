package digest

import (
	"math/rand/v2"
	"testing"

	"github.com/cespare/xxhash/v2"
)

func TestSumIsXXH64(t *testing.T) {
	t.Logf("vector code: %v", vector)
	r, data := rand.New(rand.NewPCG(1, 2)), make([]byte, 1<<14)
	rand.NewChaCha8([32]byte{}).Read(data)
	for range 2000 {
		size, pages := r.IntN(193)*stripe, make([][]byte, min(r.IntN(4*Batch), Batch))
		if r.IntN(8) == 0 {
			size += r.IntN(stripe)
		}
		for i := range pages {
			pages[i] = data[r.IntN(1<<13):][:size]
			if r.IntN(50) == 0 {
				pages[i] = pages[i][:r.IntN(size/stripe+1)*stripe]
			}
		}
		sums := Sum(pages)
		for i, page := range pages {
			if want := xxhash.Sum64(page); sums[i] != want {
				t.Fatalf("page %d of %d, of %d bytes: got %016x, want %016x", i, len(pages), len(page), sums[i], want)
			}
		}
	}
}
