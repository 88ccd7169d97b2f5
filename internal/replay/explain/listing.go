package explain

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

// Listing is the likeliest differences of two worlds, and a summary of the rest.
type Listing struct {
	Total       int          `json:"total"`
	Differences []Difference `json:"differences"`
	Omitted     []Group      `json:"omitted"`
}

// Difference is one field with its two values.
type Difference struct {
	Path  string `json:"path"`
	A     string `json:"a"`
	B     string `json:"b"`
	Class string `json:"class"`
	// Systems changed this place in the re-run. Scope says how near they came:
	// "field", or failing that "row" or "container".
	Systems []string `json:"systems,omitempty"`
	Scope   string   `json:"scope,omitempty"`

	entity uint64
	traced bool // the re-run looked for Systems
}

// Group counts unlisted differences whose paths differ only in their indexes.
// The group of all others has no path.
type Group struct {
	Path  string `json:"path"`
	Count int    `json:"count"`
}

const maxGroups = 8

// examinable returns how many differences may be grouped and drawn. A path can
// be as long as the schema, so a file with long names gets fewer.
func examinable(g *match.Game) int { return min(200_000, 128<<20/max(len(g.Schema), 1)) }

// List returns at most limit differences of two worlds of g, or all if limit is 0.
func List(g *match.Game, a, b *inspect.World, limit int) Listing {
	l, _ := list(a, b, limit, examinable(g))
	return l
}

// Differences converts differences that have no systems.
func Differences(diffs []inspect.Difference) []Difference {
	converted := []Difference{}
	for _, d := range diffs {
		converted = append(converted, Difference{
			Path: text.Line(d.Path), A: text.Line(d.A), B: text.Line(d.B), Class: d.Class.String(), entity: d.Entity,
		})
	}
	return converted
}

// list also returns the lowest class of each entity among those it examined.
func list(a, b *inspect.World, limit, examine int) (Listing, map[uint64]inspect.Class) {
	examine = max(examine, limit)
	if limit == 0 {
		examine = 0
	}
	examined, total := inspect.Diff(a, b, examine)
	classes := map[uint64]inspect.Class{}
	for _, d := range examined {
		if _, seen := classes[d.Entity]; !seen && d.Entity != 0 {
			classes[d.Entity] = d.Class
		}
	}
	shown, groups := choose(examined, cmp.Or(limit, total))
	if len(examined) < total {
		groups = nil // the counts of a sample would mislead
	}
	l := Listing{Total: total, Differences: Differences(shown), Omitted: append([]Group{}, groups[:min(len(groups), maxGroups)]...)}
	rest := total - len(shown)
	for _, g := range l.Omitted {
		rest -= g.Count
	}
	if rest > 0 {
		l.Omitted = append(l.Omitted, Group{Count: rest})
	}
	return l, classes
}

var indexes = regexp.MustCompile(`\[[^]]*\]`)

// choose keeps limit differences, in their order, and groups the others. Within
// a class the groups take turns, so that one odd field is not lost among a
// thousand of another.
func choose(diffs []inspect.Difference, limit int) (shown []inspect.Difference, omitted []Group) {
	if len(diffs) <= limit {
		return diffs, nil
	}
	type candidate struct {
		at, turn int
		group    string
	}
	candidates, sizes := make([]candidate, len(diffs)), map[string]int{}
	for i, d := range diffs {
		group := indexes.ReplaceAllString(d.Path, "[*]")
		candidates[i] = candidate{i, sizes[group], group}
		sizes[group]++
	}
	ranked := slices.Clone(candidates)
	slices.SortFunc(ranked, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(diffs[a.at].Class, diffs[b.at].Class), cmp.Compare(a.turn, b.turn), cmp.Compare(a.at, b.at))
	})
	ranked = ranked[:limit]
	slices.SortFunc(ranked, func(a, b candidate) int { return cmp.Compare(a.at, b.at) })
	for _, c := range ranked {
		shown = append(shown, diffs[c.at])
		sizes[c.group]--
	}
	for _, c := range candidates {
		if c.turn == 0 && sizes[c.group] > 0 {
			omitted = append(omitted, Group{text.Line(c.group), sizes[c.group]})
		}
	}
	return shown, omitted
}
