package sim

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/state"
)

// Data is a handle on the read-only data of a match, such as its map. The
// engine puts it in the [Match] and in every [Tick], and [Loader.From] opens it.
//
// Its one exported field, Hash uint64, is the hash that the loader returned, or
// 0 if there is no data. A Data with only a Hash stands for data that is yet to
// be loaded, and must then have that hash.
type Data match.Data

// Loader makes a game's read-only data, of type D, from a room's settings. Set
// Game.Load to its Load method, and call From in Init and Step. It keeps no
// state, so it can be a package-level variable.
type Loader[D any] struct {
	load func(settings []byte) (D, uint64, error)
}

// NewLoader returns the loader that calls load.
//
// Unlike Step, load may read files and take its time. It may run on several
// goroutines at once. The settings come from whoever made the room, or from a
// replay, so it must check them before it uses them as a path or a size.
//
// The hash must cover all that Init and Step read of the data, and must not be
// 0. Peers and replays with another hash are refused. Matches share the data,
// so nothing may write to it afterwards.
func NewLoader[D any](load func(settings []byte) (data D, hash uint64, err error)) Loader[D] {
	return Loader[D]{load}
}

// Load returns the data for these settings. The engine calls it through
// Game.Load. Call it yourself to fill a Match and a Tick that you make by hand.
func (l Loader[D]) Load(settings []byte) (Data, error) {
	value, hash, err := l.load(bytes.Clone(settings))
	switch {
	case err != nil:
		return Data{}, err
	case hash == 0:
		return Data{}, errors.New("the loader returned the hash 0; return a hash of the data, such as that of sim.HashData")
	}
	return Data(match.NewData(settings, &value, hash)), nil
}

// From returns the data that Load put in d. It does not allocate. It panics if
// d is not loaded, or comes from a loader of another type.
func (Loader[D]) From(d Data) D {
	value, ok := match.Data(d).Value().(*D)
	if !ok {
		panic(fmt.Sprintf("sim: the match has no data of type %s; set Game.Load to this loader's Load, "+
			"and in a Match or a Tick made by hand, set Data to what it returns", reflect.TypeFor[D]()))
	}
	return *value
}

// HashData returns a hash of data by value, for a loader or for Game.DataHash. It
// is the same on every architecture and in every release, and is never 0.
//
// It follows structs, arrays, slices and pointers to integers, bools and strings,
// exported or not. Names do not count, and a nil slice equals an empty one. For
// anything else, such as a float or a map, the error gives the field's path.
func HashData(data any) (uint64, error) {
	if data == nil {
		return 0, errors.New("the data to hash is nil")
	}
	return state.HashData(reflect.ValueOf(data))
}
