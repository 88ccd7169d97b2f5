package room

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Origin is the save from which a room's first match goes on. The zero value is none.
type Origin struct {
	wire.Saved
	// World returns the snapshot of a save of the server's own, and is run through
	// Config.Go. Without it, the client whose hello describes the save sends its world.
	World func() (snapshot []byte, checksum uint64, err error)
	// Strict says that the tags are of this server's ids, so that they can keep others out. The
	// room learns that by itself from the first id that fits one.
	Strict bool
}

// origin is the world of that save on its way to the players. Each of them gets it as a
// late joiner gets a snapshot, and the match starts when enough have it.
type origin struct {
	Origin
	upload   *request
	brought  bool // by a client
	checking bool
	snapshot *snapshot     // nil until it has come and been checked
	world    []byte        // the same, not compressed
	hold     time.Duration // what is left for the saved players who have not come
}

// First returns the tick from which the present match counts on, and whether a client has
// brought its save.
func (r *Room) First() (tick int64, brought bool) { return r.origin.Tick, r.origin.brought }

// awaitOrigin moves the save's world on, in the lobby.
func (r *Room) awaitOrigin() {
	o := &r.origin
	switch {
	case o.Tick == 0 || o.checking:
	case o.World != nil:
		r.checkOrigin(o.World)
	case o.upload == nil:
		bringer := r.roster.findMachine(func(m *machine) bool {
			return m.brings && m.conn != nil && m.conn.down.ready && !m.conn.requests.full()
		})
		if bringer != nil {
			o.upload = bringer.conn.requests.add(r.awake, r.config.MaxSnapshot)
			bringer.conn.send(&wire.Request{ID: o.upload.id, Tick: o.Tick})
		} else if r.roster.occupied() && r.roster.findMachine(func(m *machine) bool { return m.brings }) == nil {
			r.finish(wire.Abandoned, o.Tick, "the player who brought the save has left before it arrived")
		}
	case !o.upload.resolved(r.awake, transferLimit):
	case o.upload.oversize > 0:
		r.rejectOrigin(wire.Limit, oversize(o.upload.oversize, r.config.MaxSnapshot))
	case o.upload.declined:
		r.rejectOrigin(wire.Gone, errors.New("the client did not send it"))
	case o.upload.data == nil:
		o.upload = nil // the connection was lost or silent, and may be back
	default:
		data, checksum, limit := o.upload.data, o.Checksum, r.config.MaxSnapshot
		r.checkOrigin(func() ([]byte, uint64, error) {
			world, err := squeeze.Expand(nil, data, limit)
			return world, checksum, err
		})
	}
}

// checkOrigin does what a server can do for a save. A relay cannot read one, but then each
// client checks it as it would any snapshot.
func (r *Room) checkOrigin(get func() ([]byte, uint64, error)) {
	o, referee, setup, limit := &r.origin, r.config.Referee, r.config.Setup, r.config.MaxSnapshot
	o.checking = true
	n := &snapshot{tick: o.Tick}
	var world []byte
	var digest [sha256.Size]byte
	var err error
	r.config.Go(func() {
		if world, n.checksum, err = get(); err != nil {
			return
		}
		n.data, digest = squeeze.Compress(nil, world), sha256.Sum256(world)
		if size := max(len(world), len(n.data)); size > limit {
			err = oversize(int64(size), limit)
		} else if referee != nil {
			err = examine(referee, setup, world, n.checksum)
		}
	}, func() {
		switch {
		case r.phase != wire.Lobby:
		case err != nil:
			r.rejectOrigin(wire.Denied, err)
		default:
			o.snapshot, o.world, o.upload = n, world, nil
			r.tally.At(o.Tick).vouch(n.checksum, 0)
			r.anchorAt(o.Tick, digest[:])
		}
	})
}

func examine(referee *match.Runner, setup match.Setup, snapshot []byte, checksum uint64) error {
	switch w, err := referee.Decode(setup, snapshot); {
	case err != nil:
		return err
	case w.Checksum() != checksum:
		return fmt.Errorf("its world has the checksum %016x, not %016x", w.Checksum(), checksum)
	case w.Over():
		return errors.New("its match is over")
	}
	return nil
}

// rejectOrigin ends a room that has nothing to start from.
func (r *Room) rejectOrigin(code wire.Code, why error) {
	reason := "the room cannot start from its save: " + why.Error()
	for _, m := range r.roster.machines {
		if !m.gone {
			r.expel(m, code, reason)
		}
	}
	r.finish(wire.Abandoned, r.origin.Tick, reason)
}

// checkBrought refuses a newcomer's save unless the room goes on with that match. Going
// on from another save of it is no fault: players save at different moments.
func (r *Room) checkBrought(h *wire.Hello) *wire.Error {
	switch setup := &r.config.Setup; {
	case r.origin.Tick == 0 && h.Insists:
		return wire.Errorf(wire.Denied, "the client asks for saved slots, and the room has no save")
	case h.Saved.Tick == 0:
	case r.origin.Tick == 0:
		return wire.Errorf(wire.Denied, "the room already has a match that is not from a save; the player with the save must join first")
	case h.Wish.Seed != setup.Seed || h.Wish.Slots != setup.Slots:
		return wire.Errorf(wire.Denied, "the room goes on from a save of another match")
	}
	return nil
}

// owned returns the saved slots whose tags are of a player's id.
func (r *Room) owned(player string) (slots uint64) {
	if player == "" || r.origin.Tick == 0 {
		return 0
	}
	keyed, plain := wire.TagOf(r.config.TagKey, r.config.Setup.Seed, player), wire.TagOf(nil, r.config.Setup.Seed, player)
	for slot, tag := range r.origin.Tags {
		if tag == keyed || tag == plain {
			slots |= 1 << slot
		}
	}
	return slots
}

// barred returns the slots that are kept for other players than this one.
func (r *Room) barred(player string) (slots uint64) {
	if o := &r.origin; o.Strict {
		for slot, tag := range o.Tags {
			if tag != (wire.Tag{}) {
				slots |= 1 << slot
			}
		}
	}
	return slots & r.roster.kept &^ r.owned(player)
}

// tagOf returns what clients may know of a player's id.
func (r *Room) tagOf(player string) wire.Tag {
	if !r.config.ShareTags {
		return wire.Tag{}
	}
	return wire.TagOf(r.config.TagKey, r.config.Setup.Seed, player)
}

// expireKept gives up on the saved players who have not come, as on any who stay away.
func (r *Room) expireKept(elapsed time.Duration) {
	if r.roster.kept != 0 && r.phase == wire.Running {
		r.origin.hold -= elapsed
		if r.origin.hold < 0 {
			r.roster.release()
		}
	}
}
