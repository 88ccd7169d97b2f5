package peer

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// loader gets the game's data for one edition of the settings at a time, on another
// goroutine: a map may take longer than a frame, or than the room waits for a datagram.
type loader struct {
	load func(settings []byte) (match.Data, error) // nil for a game without data
	run  wire.Go

	// The data is of this edition, or is being loaded for it, or cannot be.
	data                    match.Data
	loaded, loading, failed int64
	failure                 error
}

func (l *loader) has(edition int64) bool { return l.load == nil || l.loaded == edition }

// want begins to load an edition unless that is pointless or must wait. onFailure is
// called as one of the state machine's own calls.
func (l *loader) want(edition int64, settings []byte, onFailure func()) {
	if l.has(edition) || l.loading != 0 || l.failed == edition {
		return
	}
	l.loading = edition
	var data match.Data
	var err error
	l.run(func() { data, err = l.load(settings) }, func() {
		l.loading = 0
		if err == nil {
			l.data, l.loaded = data, edition
			return
		}
		l.failed, l.failure = edition, fmt.Errorf("cannot load the game's data: %w", err)
		onFailure()
	})
}
