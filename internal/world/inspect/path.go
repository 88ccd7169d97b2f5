package inspect

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/world/schema"
)

// Path names a place in the worlds of one schema, which need not all have it: a
// field, a row, a container, or an entity with all its rows.
type Path struct {
	steps []string // none for an entity
	owner uint64   // the entity, or the owner of the row that the steps lead through
	parts []string // the parts of a world that it can reach
	shape Item     // an example of what it names
}

// anyRow stands for every child of an array or a container.
const anyRow = "[*]"

// Join returns the path of a child.
func Join(path, step string) string {
	switch {
	case step[0] != '.' && step[0] != '[': // a row of an entity
		return step
	case path == "":
		return strings.TrimPrefix(step, ".")
	}
	return path + step
}

// String returns the path as a dump writes it.
func (p *Path) String() string {
	if p.steps == nil {
		return entity(p.owner)
	}
	return strings.TrimPrefix(strings.Join(p.steps, ""), ".")
}

// Owner returns the entity to which the place belongs, or 0.
func (p *Path) Owner() uint64 { return p.owner }

// Parts returns the paths of the containers and plain fields that p needs of a world.
func (p *Path) Parts() []string { return p.parts }

// Shape returns an example of what p names, or the zero Item if that is several places.
func (p *Path) Shape() Item { return p.shape }

// Path checks a path against the types of the world. The error names near matches.
func (w *World) Path(text string) (*Path, error) {
	p, explain := w.check(text)
	if p == nil {
		return nil, explain()
	}
	return p, nil
}

// check returns a path, or the way to say what is wrong with it, which takes a search.
func (w *World) check(text string) (*Path, func() error) {
	text = strings.TrimSpace(text)
	p := new(Path)
	if owner, ok := parseEntity(text); ok {
		p.owner = owner
		for _, pt := range w.parts {
			if pt.node.Kind == schema.Column || pt.node.Kind == schema.Entities {
				p.parts = append(p.parts, pt.path)
			}
		}
		return p, nil
	}
	steps, err := split(text)
	if err != nil {
		return nil, func() error { return err }
	}
	it := w.Root()
	p.steps = []string{}
	for i, step := range steps {
		next, spelled := it.follow(step)
		if !next.Exists() {
			return nil, func() error { return w.mistyped(p.String(), it, steps[i:]) }
		}
		if it.set != nil && it.set.rows == byEntity {
			p.owner, _ = parseEntity(strings.Trim(spelled, "[]"))
		}
		it, p.steps = next, append(p.steps, spelled)
	}
	if !slices.Contains(p.steps, anyRow) {
		p.shape = it
	}
	known, _, _ := strings.Cut(p.String(), anyRow)
	for _, pt := range w.parts {
		if Within(pt.path, known) || Within(known, pt.path) {
			p.parts = append(p.parts, pt.path)
		}
	}
	return p, nil
}

// Within reports whether a path is the outer one, or leads through it.
func Within(path, outer string) bool {
	rest, ok := strings.CutPrefix(path, outer)
	return ok && (outer == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// split cuts a path into its steps. The key of a row may hold brackets and quoted text.
func split(path string) (steps []string, err error) {
	if path == "" {
		return nil, errors.New("the path is empty")
	}
	if path[0] != '[' && path[0] != '.' {
		path = "." + path
	}
	start, depth, quoted := 0, 0, false
	for i := 0; i < len(path); i++ {
		c := path[i]
		if i > 0 && depth == 0 && (c == '.' || c == '[') {
			steps, start = append(steps, path[start:i]), i
		}
		switch {
		case quoted && c == '\\':
			i++
		case c == '"' && depth > 0:
			quoted = !quoted
		case c == '[' && !quoted:
			depth++
		case c == ']' && !quoted:
			depth--
		}
	}
	if depth != 0 {
		return nil, errors.New("the brackets of the path do not match; in a shell, put it in quotes")
	}
	return append(steps, path[start:]), nil
}

// follow returns an example of the child that a step leads to in any world, and
// the step as a dump spells it.
func (it Item) follow(step string) (example Item, spelled string) {
	if it.set == nil || it.set.rows == noRows || step[0] != '[' || !strings.HasSuffix(step, "]") {
		if step == anyRow && it.Len() > 0 && it.Step(0)[0] == '[' {
			return it.Child(0), step
		}
		if i := position(step, "[", it.Len()); i >= 0 {
			step = index("", i)
		}
		return it.Lookup(step), step
	}
	inner := step[1 : len(step)-1]
	at := position("["+strings.TrimPrefix(inner, "index ")+"]", "[", math.MaxInt)
	owner, isEntity := parseEntity(inner)
	switch rows := it.set.rows; {
	case step == anyRow, rows == byKey:
	case rows == byEntity && isEntity:
		step = rowPath("", owner)
	case rows == byPosition && at >= 0:
		step = index("", at)
	case rows == byIndex && at >= 0:
		step = slotPath("", at)
	default:
		return Item{}, ""
	}
	return it.set.sample(), step
}

// Find returns the place in w, which is the zero Item if w lacks it or p names several.
func (p *Path) Find(w *World) Item {
	if p.steps == nil {
		return w.entityItem(p.owner)
	}
	it := w.Root()
	for _, step := range p.steps {
		it = it.Lookup(step)
	}
	return it
}
