package inspect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/transform"
)

func TestPathsAreSpelledAsInADump(t *testing.T) {
	w := read(t, chain(3, fixed.One))
	for typed, want := range map[string]string{
		" Score[01]\r\n":                    "Score[1] = 2",
		"Space.Locals[1:0].Translation.X":   "Space.Locals[entity 1:0].Translation.X = 1",
		"Space.Locals[entity 1:7].Rotation": "Space.Locals[entity 1:7].Rotation = missing",
		"Paths[0]":                          "Paths[0] = length 1",
		"Paths[0][0]":                       "Paths[0][0] = 90°",
		"Paths[0][9]":                       "Paths[0][9] = missing",
		"Hits.New[0]":                       "Hits.New[0] = true",
		"Entities[2]":                       "Entities[index 2] = entity 2:0",
		"Entities.Free[0]":                  "Entities.Free[0] = 3",
		"3:0":                               "entity 3:0 = missing",
	} {
		p, err := w.Path(typed)
		if err != nil {
			t.Errorf("%q: %v", typed, err)
		} else if got := p.String() + " = " + p.Find(w).Text(); got != want {
			t.Errorf("%q gives %s, want %s", typed, got, want)
		}
	}
}

func TestAMistypedPathNamesNearMatches(t *testing.T) {
	w := read(t, chain(3, fixed.One))
	for typed, want := range map[string]string{
		"score[1]":                            "did you mean Score[1]?",
		"Space.Lcoals[entity 1:0].Rotation":   "did you mean Space.Locals[entity 1:0].Rotation?",
		"Space.Locals[entity 1:0].Transation": "did you mean Space.Locals[entity 1:0].Translation?",
		"Rotation":                            "did you mean Space.Locals[*].Rotation or Space.Locals[entity 0:0].Rotation",
		"Space.Locals.Scale":                  "as in Space.Locals[entity 0:0].Scale, or all, as in Space.Locals[*].Scale",
		"Space.Locals[1]":                     "as in Space.Locals[entity 0:0]",
		"Score[2]":                            "an array of 2",
		"Score[-1]":                           "an array of 2",
		"Score[0].X":                          "Score[0] is a single value",
		"Hits.Old.":                           "Hits.Old[0]",
		"Quux":                                "its fields are Entities, Space, Score, Paths, Hits",
		"entity 1":                            `as in "entity 4:0"`,
		"Space.Locals[entity":                 "put it in quotes",
		"":                                    "empty",
	} {
		if _, err := w.Path(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", typed, err, want)
		}
	}
}

func TestSearch(t *testing.T) {
	w := read(t, chain(200, fixed.One))
	for query, want := range map[string][]string{
		"SCORE":                   {"Score"},
		"150":                     {"entity 150:0"},
		"200":                     nil, // it was despawned
		"Space.Parents[150:0]":    {"Space.Parents[entity 150:0]"},
		"locals entity scale .y":  {"Space.Locals[entity 0:0].Scale.Y", "Space.Locals[entity 1:0].Scale.Y", "Space.Locals[entity 2:0].Scale.Y"},
		"no such thing in sight[": nil,
	} {
		if got := w.Search(query, 10); !slices.Equal(got, want) {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestChangesPairRowsByOwnerAndLeaveOutStampsAndOrder(t *testing.T) {
	changed := chain(3, fixed.One)
	first, second := changed.Space.Locals.OwnerAt(0), changed.Space.Locals.OwnerAt(1)
	sim.Despawn(changed, first) // the last row moves into its place
	changed.Space.Locals.Put(second, transform.At(fixed.Vector2{X: 2 * fixed.One}))
	a, b := read(t, chain(3, fixed.One)), read(t, changed)
	for path, want := range map[string]string{
		"Space.Locals[*].Translation.X": "Space.Locals[entity 1:0].Translation.X 1 2; Space.Locals[entity 0:0].Translation.X 1 missing; ",
		"entity 1:0":                    "Space.Locals[entity 1:0].Translation.X 1 2; ",
		"entity 2:0":                    "",
		"Entities[*]":                   "Entities[index 0] entity 0:0 no entity; ",
		"Entities":                      "Entities.Free[1] missing 0; Entities[index 0] entity 0:0 no entity; ",
	} {
		p, err := a.Path(path)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		p.Changes(a, b, func(c inspect.Change) bool {
			got += fmt.Sprintf("%s %s %s; ", c.Path, c.From.Text(), c.To.Text())
			return true
		})
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", path, got, want)
		}
	}
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{"Space.Locals[entity 1:0].Scale", "Paths[*][*]", `Hits.New["]\`, "][", ".", "[]", "Entities[index ]", "Score[0]x", "Score]["} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		a, b := read(t, chain(3, fixed.One)), read(t, chain(2, fixed.Half))
		a.Search(typed, 5)
		p, err := a.Path(typed)
		if err != nil {
			return
		}
		if again, err := b.Path(p.String()); err != nil || again.String() != p.String() {
			t.Errorf("%q is spelled %q, which gives %v, %v", typed, p, again, err)
		}
		p.Changes(a, b, func(inspect.Change) bool { return true })
	})
}
