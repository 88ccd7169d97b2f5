package bind

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
)

// Game checks g and hides its types.
func Game[W any, I comparable](g sim.Game[W, I]) (*match.Runner, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	// Validate has shown that neither can fail.
	plan, _ := state.For[W]()
	codec, _ := NewCodec[I]()
	l := &linked[W, I]{g, plan, codec}
	shapes := schema.Schema{World: plan.Node, Input: codec.input.Node}
	game := match.Game{
		Name: g.Name, Version: g.Version, TickRate: g.TickRate, DataHash: g.DataHash,
		Fingerprint: shapes.Fingerprint(), ChecksumVersion: state.ChecksumVersion,
		InputSize: codec.Size(), Schema: shapes.Marshal(),
	}
	if len(game.Schema) > match.MaxSchemaSize {
		return nil, fmt.Errorf("the names and types of the world's fields take %d bytes, and the limit is %d; use arrays for repeated fields",
			len(game.Schema), match.MaxSchemaSize)
	}
	return &match.Runner{Game: game, Start: l.start, Load: l.load}, nil
}

type linked[W any, I comparable] struct {
	game  sim.Game[W, I]
	plan  *state.Plan[W]
	codec *Codec[I]
}

func (l *linked[W, I]) start(setup match.Setup) (match.World, error) {
	w, over, err := Init(&l.game, sim.Match(setup))
	if err != nil {
		return nil, err
	}
	return &world[W, I]{linked: l, w: w, over: over, slots: setup.Slots}, nil
}

func (l *linked[W, I]) load(setup match.Setup, snapshot []byte) (match.World, error) {
	w, err := l.plan.Decode(snapshot)
	if err != nil {
		return nil, err
	}
	over, err := Over(&l.game, w, 0)
	if err != nil {
		return nil, err
	}
	return &world[W, I]{linked: l, w: w, over: over, slots: setup.Slots}, nil
}

type world[W any, I comparable] struct {
	*linked[W, I]
	w     *W
	over  bool
	slots int
	tick  sim.Tick[I]
}

// Typed returns the game's own world inside w, which a Runner of a game with
// these types made.
func Typed[W any, I comparable](w match.World) *W { return w.(*world[W, I]).w }

func (w *world[W, I]) Step(t *match.Tick, afterSystem func(name string)) (err error) {
	if want := w.slots * w.codec.Size(); len(t.Inputs) != want {
		return fmt.Errorf("tick %d has %d bytes of input, not %d", t.Number, len(t.Inputs), want)
	}
	if !w.over {
		w.codec.Tick(&w.tick, t, w.slots)
		w.tick.AfterSystem = afterSystem
		w.over, err = Step(&w.game, w.w, &w.tick)
	}
	return err
}

func (w *world[W, I]) Checksum() uint64       { return w.plan.Checksum(w.w, w.w) }
func (w *world[W, I]) Audit(tick int64) error { return w.plan.Audit(w.w, w.w, tick) }
func (w *world[W, I]) Encode() []byte         { return w.plan.Encode(w.w) }
func (w *world[W, I]) Over() bool             { return w.over }

func (w *world[W, I]) CopyTo(dst match.World) match.World {
	into, _ := dst.(*world[W, I])
	if into == nil {
		into = &world[W, I]{linked: w.linked, w: new(W)}
	}
	w.plan.Copy(into.w, w.w)
	into.over, into.slots = w.over, w.slots
	return into
}
