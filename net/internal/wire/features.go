package wire

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/base/pack"
)

// Features is a set of additions to the protocol. They travel by name, so the
// bits are this build's own. A feature is in force if both sides name it.
type Features uint32

// The features.
const (
	Answers Features = 1 << iota // the room answers each Pause
	Rosters                      // the room sends a Roster whenever that changes

	AllFeatures Features = 1<<iota - 1
)

var featureNames = []string{"answers", "rosters"}

const maxFeatures, maxFeatureName = 256, 64

// Has reports whether f has every one of the others.
func (f Features) Has(others Features) bool { return f&others == others }

func (f Features) names() (names []string) {
	for ; f != 0; f &= f - 1 {
		names = append(names, featureNames[bits.TrailingZeros32(uint32(f))])
	}
	return names
}

// String lists the names.
func (f Features) String() string { return strings.Join(f.names(), ", ") }

func (f Features) pack(w *pack.Writer) {
	names := f.names()
	w.Array(len(names))
	for _, name := range names {
		w.String(name)
	}
}

// unpack passes over the names that this build does not know.
func (f *Features) unpack(r *pack.Reader) {
	for range r.Array("features", maxFeatures) {
		if i := slices.Index(featureNames, r.String("feature", maxFeatureName)); i >= 0 {
			*f |= 1 << i
		}
	}
}
