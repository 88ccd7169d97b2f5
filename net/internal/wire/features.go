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
	Answers   Features = 1 << iota // a client sends an Ask in place of a Pause, and gets an Answer
	Rosters                        // the room sends a Roster whenever that changes
	Lobbies                        // players say when they are ready, and the settings can change until then
	Profiles                       // players bring profiles
	Maps                           // the game loads data for the settings, whose hashes are compared
	Messages                       // players can say things outside the simulation
	Couch                          // a machine can hold several seats
	Results                        // the room can ask for the plain fields of the last world
	Rematches                      // the room can play another match on the same connections
	Paces                          // the match can run at another speed
	Saves                          // the match can go on from a save
	Direct                         // the client wants to be introduced to other players, and can reach them
	Moves                          // the match can move to another server
	SeatKeys                       // a new program can take over the seats of a secret
	Batches                        // a client can say that it is patient

	AllFeatures Features = 1<<iota - 1
)

var featureNames = []string{"answers", "rosters", "lobby", "profiles", "maps", "messages", "couch", "results", "rematch", "pace", "saves", "direct", "move", "seat key", "batches"}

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
