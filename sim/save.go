package sim

import (
	"github.com/lockstep/lockstep/internal/world/migrate"
	"github.com/lockstep/lockstep/internal/world/state"
)

// Save is a match that another build of the game saved, as Game.Upgrade sees it.
type Save struct {
	// Version and TickRate are those of the game that saved.
	Version  string
	TickRate int

	// Tick is the tick of the saved world.
	Tick int64

	// Match is what Init was given, but its Data is what Game.Load makes of the
	// settings today.
	Match Match

	// DataChanged reports that the hash of that data, or Game.DataHash, is not the
	// one that the match was played with.
	DataChanged bool

	// World is for [DecodeSaved].
	World *SavedWorld
}

// SavedWorld is a world in the types that it was saved with.
type SavedWorld migrate.Source

// DecodeSaved replaces old with a part of a saved world. T declares the fields
// that are wanted, under their saved names and types, and may leave out the rest
// at any depth. They are filled by the rules that today's World is. After an
// error, old is as it was.
//
// A field that those rules refuse for today's World is accepted once it has been
// decoded here, since Game.Upgrade has then seen its value.
func DecodeSaved[T any](old *T, saved *SavedWorld) error {
	plan, err := state.For[T]()
	if err != nil {
		return err
	}
	source := (*migrate.Source)(saved)
	snapshot, err := source.Read(plan.Node)
	if err != nil {
		return err
	}
	decoded, err := plan.DecodePart(snapshot, source.Size())
	if err != nil {
		return err
	}
	plan.Copy(old, decoded)
	return nil
}
