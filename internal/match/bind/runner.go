package bind

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/inspect"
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
	l := &linked[W, I]{g, plan, codec, cached(Loader(&g))}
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
	migrate := func(s *match.Save) (*match.Save, error) { return Migrate(g, s) }
	return &match.Runner{Game: game, Load: l.load, Start: l.start, Decode: l.decode, Migrate: migrate}, nil
}

type linked[W any, I comparable] struct {
	game  sim.Game[W, I]
	plan  *state.Plan[W]
	codec *Codec[I]
	load  loadFunc
}

func (l *linked[W, I]) start(setup match.Setup) (match.World, error) {
	if err := setup.LoadData(l.load); err != nil {
		return nil, err
	}
	w, over, err := Init(&l.game, setup)
	if err != nil {
		return nil, err
	}
	return &world[W, I]{linked: l, w: w, over: over, slots: setup.Slots, data: sim.Data(setup.Data)}, nil
}

func (l *linked[W, I]) decode(setup match.Setup, snapshot []byte) (match.World, error) {
	if err := setup.LoadData(l.load); err != nil {
		return nil, err
	}
	w, err := l.plan.Decode(snapshot)
	if err != nil {
		return nil, err
	}
	over, err := Over(&l.game, w, 0)
	if err != nil {
		return nil, err
	}
	return &world[W, I]{linked: l, w: w, over: over, slots: setup.Slots, data: sim.Data(setup.Data)}, nil
}

type world[W any, I comparable] struct {
	*linked[W, I]
	w     *W
	over  bool
	slots int
	data  sim.Data
	tick  sim.Tick[I]
}

// Typed returns the game's own world inside w, which a Runner of a game with
// these types made.
func Typed[W any, I comparable](w match.World) *W { return w.(*world[W, I]).w }

// Viewer returns the reverse of [Typed] for a valid game. Its result is w itself, not
// a copy, and is valid until the next call. w is not over, and m has its data.
func Viewer[W any, I comparable](g sim.Game[W, I]) func(w *W, m *sim.Match) match.World {
	plan, _ := state.For[W]()
	codec, _ := NewCodec[I]()
	view := &world[W, I]{linked: &linked[W, I]{game: g, plan: plan, codec: codec}}
	return func(w *W, m *sim.Match) match.World {
		view.w, view.slots, view.data = w, m.Slots, m.Data
		return view
	}
}

// Fields returns the plain fields of a valid world as JSON that is the same on
// every architecture. It only reads w, and costs as much as encoding it.
func Fields[W any](w *W) []byte {
	plan, _ := state.For[W]()
	fields, err := inspect.Fields(plan.Node, plan.Encode(w))
	if err != nil {
		panic("bind: a world cannot be read from its own snapshot: " + err.Error())
	}
	return fields
}

func (w *world[W, I]) Step(t *match.Tick, afterSystem func(name string)) (err error) {
	if want := w.slots * w.codec.Size(); len(t.Inputs) != want {
		return fmt.Errorf("tick %d has %d bytes of input, not %d", t.Number, len(t.Inputs), want)
	}
	if !w.over {
		w.codec.Tick(&w.tick, t, w.slots)
		w.tick.Data, w.tick.AfterSystem = w.data, afterSystem
		w.over, err = Step(&w.game, w.w, &w.tick)
	}
	return err
}

func (w *world[W, I]) Checksum() uint64       { return w.plan.Checksum(w.w, w.w) }
func (w *world[W, I]) Audit(tick int64) error { return w.plan.Audit(w.w, w.w, tick) }
func (w *world[W, I]) Encode() []byte         { return w.plan.Encode(w.w) }
func (w *world[W, I]) Fields() []byte         { return Fields(w.w) }
func (w *world[W, I]) Bytes() int64           { return w.plan.Bytes(w.w) }
func (w *world[W, I]) Over() bool             { return w.over }

func (w *world[W, I]) CopyTo(dst match.World) match.World {
	into, _ := dst.(*world[W, I])
	if into == nil {
		into = &world[W, I]{linked: w.linked, w: new(W)}
	}
	w.plan.Copy(into.w, w.w)
	into.over, into.slots, into.data = w.over, w.slots, w.data
	return into
}
