// Package digest computes the XXH64 of several pages at once, which on a processor
// with AVX-512 takes a third of the time.
package digest

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// Batch is the number of pages that are hashed at once.
const Batch = 8

// The constants of XXH64, which reads stripes of four words.
const (
	prime1 = 0x9e3779b185ebca87
	prime2 = 0xc2b2ae3d27d4eb4f
	prime3 = 0x165667b19e3779f9
	prime4 = 0x85ebca77c2b2ae63
	stripe = 32
)

// Sum hashes up to Batch pages.
func Sum(pages [][]byte) (sums [Batch]uint64) {
	var starts [Batch]*byte
	even := vector && len(pages) == Batch
	for i, page := range pages {
		if even = even && len(page) == len(pages[0]) && len(page) > 0 && len(page)%stripe == 0; even {
			starts[i] = &page[0]
		}
	}
	if !even {
		for i, page := range pages {
			sums[i] = xxhash.Sum64(page)
		}
		return sums
	}
	var lanes [Batch][4]uint64
	for i := range lanes {
		lanes[i] = [4]uint64{(prime1 + prime2) % (1 << 64), prime2, 0, 1<<64 - prime1}
	}
	absorb(&lanes, &starts, len(pages[0]))
	for i := range sums {
		sums[i] = finish(&lanes[i], len(pages[0]))
	}
	return sums
}

// finish is the end of XXH64, for a length that is a multiple of a stripe.
func finish(lanes *[4]uint64, length int) (h uint64) {
	for i, turn := range [...]int{1, 7, 12, 18} {
		h += bits.RotateLeft64(lanes[i], turn)
	}
	for _, lane := range lanes {
		h = (h^(bits.RotateLeft64(lane*prime2, 31)*prime1))*prime1 + prime4
	}
	h += uint64(length)
	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	return h ^ h>>32
}
