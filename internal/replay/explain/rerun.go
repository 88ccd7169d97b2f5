package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

// Rerun is what this machine makes of the bad tick.
type Rerun struct {
	Checksum   Checksum `json:"checksum"`
	AgreesWith string   `json:"agrees_with"` // the name of a side, or empty
	Platform   string   `json:"platform"`
	// Repeatable is false if running the tick several times gave several worlds.
	Repeatable bool `json:"repeatable"`
}

// reruns is how often the tick is run, to catch a result that varies by chance.
// A map of two keys gives its rarer order only once in eight ranges.
const reruns = 48

// tickRunner computes the bad tick afresh each time. observe may be nil; if
// not, it is shown the world before the tick and after each system.
type tickRunner func(observe func(system string, w match.World)) (match.World, error)

// outsideSystems is credited with what no named system changed.
const outsideSystems = "Step"

func (e *Explanation) prepareRerun(ctx context.Context, game *match.Runner) (tickRunner, error) {
	if game == nil {
		return nil, fmt.Errorf("this program does not link the game %q; see replaycmd.Main", e.Game)
	}
	r := new(*e.report) // its setup gets the data
	if err := playback.CheckGame(game, &r.Game); err != nil {
		return nil, fmt.Errorf("the report was %w", err)
	}
	if err := r.Setup.LoadData(game.Load); err != nil {
		return nil, brief(err)
	}
	// Peers compare no checksum before tick 1, so what a report of that tick
	// holds as the agreed world is only one peer's result of Init.
	begin := func() (match.World, error) { return game.Start(r.Setup) }
	if r.Tick == 0 {
		return func(func(string, match.World)) (match.World, error) { return begin() }, nil
	}
	if r.Tick > 1 || len(r.Ticks) == 0 {
		before, err := worldBefore(ctx, r, game)
		if err != nil {
			return nil, brief(err)
		}
		begin = func() (match.World, error) { return before.CopyTo(nil), nil }
	}
	return func(observe func(string, match.World)) (match.World, error) {
		w, err := begin()
		if err != nil {
			return nil, err
		}
		tick := &r.Ticks[len(r.Ticks)-1]
		if observe == nil {
			return w, w.Step(tick, nil)
		}
		observe("", w)
		err = w.Step(tick, func(system string) { observe(system, w) })
		observe(outsideSystems, w)
		return w, err
	}, nil
}

// worldBefore returns the world that the bad tick started from.
func worldBefore(ctx context.Context, r *match.Report, game *match.Runner) (w match.World, err error) {
	needed := r.Tick - r.AgreedTick
	switch held := int64(len(r.Ticks)); {
	case len(r.Agreed) > 0 && needed > 0 && needed <= held:
		w, err = game.Decode(r.Setup, r.Agreed)
	case held == r.Tick:
		needed = held
		w, err = game.Start(r.Setup)
	case len(r.Agreed) == 0:
		err = errors.New("no peer delivered the last agreed world")
	default:
		err = errors.New("the report lacks ticks after the last agreed world")
	}
	for ; err == nil && needed > 1; needed-- {
		if err = context.Cause(ctx); err == nil {
			err = w.Step(&r.Ticks[len(r.Ticks)-int(needed)], nil)
		}
	}
	return w, err
}

// brief drops the stack from the error of a panic.
func brief(err error) error {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(line)
}

// rerun fills in e.Rerun, and returns the world that this machine computes.
func (e *Explanation) rerun(ctx context.Context, run tickRunner) (*inspect.World, error) {
	first, err := run(nil)
	if err != nil {
		return nil, brief(err)
	}
	here, err := e.schema.World(first.Encode())
	if err != nil {
		return nil, err
	}
	local := match.LocalPlatform()
	e.Rerun = &Rerun{Checksum: Checksum(first.Checksum()), Platform: local.OS + "/" + local.Arch, Repeatable: true}
	for _, side := range e.Sides {
		if side.Checksum == e.Rerun.Checksum {
			e.Rerun.AgreesWith = side.Name
		}
	}
	for i := 1; i < reruns && e.Rerun.Repeatable && ctx.Err() == nil; i++ {
		if again, err := run(nil); err != nil || Checksum(again.Checksum()) != e.Rerun.Checksum {
			e.Rerun.Repeatable = false
		}
	}
	return here, nil
}

// scopes are the places around a difference, from the nearest.
var scopes = [...]string{"field", "row", "container"}

// placesOf returns a path's place in each scope. A path outside a column has no
// row.
func placesOf(path string) [len(scopes)]string {
	container, _, _ := strings.Cut(path, " ")
	row := ""
	if at := strings.Index(path, "[entity "); at >= 0 {
		container, row = path[:at], path[:at+strings.IndexByte(path[at:], ']')+1]
	} else if at := strings.IndexByte(container, '['); at >= 0 {
		container = container[:at]
	}
	return [...]string{path, row, container}
}

// rowOrder ends the path of a row that is in another place. Any system that adds
// or removes a row of the column may have moved it.
const rowOrder = " row order"

// orderOf returns the one place that stands for the order of a path's column.
func orderOf(path string) string { return placesOf(path)[len(scopes)-1] + rowOrder }

// writers holds the systems that changed each place of one scope. It has keys
// only for the places of listed differences.
type writers map[string][]string

func (w writers) add(place, system string) {
	if systems, wanted := w[place]; wanted && place != "" && !slices.Contains(systems, system) {
		w[place] = append(systems, system)
	}
}

// wholes returns the paths of the rows and items that contain a field. A system
// that adds one of them writes all its fields.
func wholes(path string) []string {
	if strings.HasSuffix(path, rowOrder) {
		return []string{orderOf(path)}
	}
	paths := []string{path}
	for i := 1; i < len(path); i++ {
		if path[i-1] == ']' && path[i] != ' ' {
			paths = append(paths, path[:i])
		}
	}
	return paths
}

func (e *Explanation) eachDifference(visit func(*Difference)) {
	for _, c := range e.Comparisons {
		for i := range c.Differences {
			visit(&c.Differences[i])
		}
	}
}

// findSystems runs the tick one system at a time, and notes on each listed
// difference which systems changed its place.
func (e *Explanation) findSystems(run tickRunner) error {
	changed := [len(scopes)]writers{{}, {}, {}}
	e.eachDifference(func(d *Difference) {
		for scope, place := range placesOf(d.Path) {
			changed[scope][place] = nil
		}
		for _, whole := range wholes(d.Path) {
			changed[0][whole] = nil
		}
	})
	var before *inspect.World
	var order []string
	var failure error
	_, err := run(func(system string, w match.World) {
		after, err := e.schema.World(w.Encode())
		if err != nil {
			failure = err
		} else if before != nil {
			order = append(order, text.Line(system))
			diffs, _ := inspect.Diff(before, after, 0)
			for _, d := range diffs {
				for scope, place := range placesOf(d.Path) {
					changed[scope].add(place, text.Line(system))
				}
				if d.A == "missing" || d.B == "missing" || strings.HasSuffix(d.Path, rowOrder) {
					changed[0].add(orderOf(d.Path), text.Line(system))
				}
			}
		}
		before = after
	})
	if err = errors.Join(err, failure); err != nil {
		return brief(err)
	}
	e.eachDifference(func(d *Difference) { d.credit(changed, order) })
	return nil
}

// credit names the systems of the nearest scope that has any, in the order in
// which they ran.
func (d *Difference) credit(changed [len(scopes)]writers, order []string) {
	d.traced = true
	for scope, place := range placesOf(d.Path) {
		places := []string{place}
		if scope == 0 {
			places = wholes(place)
		}
		for _, system := range order {
			wrote := slices.ContainsFunc(places, func(p string) bool { return slices.Contains(changed[scope][p], system) })
			if wrote && !slices.Contains(d.Systems, system) {
				d.Systems, d.Scope = append(d.Systems, system), scopes[scope]
			}
		}
		if d.Scope != "" {
			return
		}
	}
}
