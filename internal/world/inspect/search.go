package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/internal/world/schema"
)

// The rows of a container all have the same fields, so a search need not see many.
const (
	searchedRows  = 64 // of an array; as many as a match has slots
	sampledRows   = 3  // of a container
	searchedItems = 100_000
)

// Search returns up to limit paths: the query if it is one, the entity with that index
// if it is a number, and the outermost places whose paths have all its words, in any case.
func (w *World) Search(query string, limit int) (paths []string) {
	add := func(path string) {
		if len(paths) < limit && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	if p, _ := w.check(query); p != nil {
		add(p.String())
	}
	if at, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(query), "entity ")); err == nil && at >= 0 {
		for _, p := range w.parts {
			if h := p.pieces[handles]; p.node.Kind == schema.Entities && at < h.len && uint32(h.uint64(at)) != 0 {
				add(entity(h.uint64(at)))
			}
		}
	}
	words, budget := strings.Fields(strings.ToLower(query)), searchedItems
	var visit func(path string, it Item)
	visit = func(path string, it Item) {
		budget--
		lower, rows := strings.ToLower(path), it.Len()
		if path != "" && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(lower, word) }) {
			add(path)
			return
		}
		if it.set != nil && it.set.rows != noRows {
			rows = min(rows, sampledRows)
			visit(path+anyRow, it.set.sample())
		} else if it.exampleRow() != "" {
			rows = min(rows, searchedRows)
		}
		for i := 0; i < rows && budget > 0 && len(paths) < limit; i++ {
			visit(Join(path, it.Step(i)), it.Child(i))
		}
	}
	visit("", w.Root())
	return paths
}

// mistyped explains why the first of some steps leads nowhere from an item.
func (w *World) mistyped(path string, it Item, steps []string) error {
	where, step, rest := cmp.Or(path, "the world"), steps[0], strings.Join(steps[1:], "")
	if strings.HasPrefix(step, ".entity") || path == "" && len(step) > 1 && step[1] >= '0' && step[1] <= '9' {
		return errors.New(`an entity has an index and a generation, as in "entity 4:0", and its fields are in columns, as in "Column[entity 4:0].Field"`)
	}
	if it.IsScalar() {
		return fmt.Errorf("%s is a single value, and has no %s", where, strings.TrimPrefix(step, "."))
	}
	if example := it.exampleRow(); example != "" {
		if step[0] == '.' {
			rest = step + rest
		}
		if it.set == nil || it.set.rows == noRows {
			where += fmt.Sprintf(", an array of %d,", it.Len())
		}
		return fmt.Errorf("%s has no %s; name one row, as in %s, or all, as in %s", where, strings.TrimPrefix(step, "."), path+example+rest, path+anyRow+rest)
	}
	var near, all []string
	for i := range it.Len() {
		all = append(all, it.Step(i)[1:])
		if resembles(it.Step(i), step) {
			near = append(near, Join(path, it.Step(i))+rest)
		}
	}
	if near == nil {
		near = w.Search(strings.TrimPrefix(step, "."), 3)
	}
	if near == nil {
		return fmt.Errorf("%s has no %s; its fields are %s", where, strings.TrimPrefix(step, "."), strings.Join(all, ", "))
	}
	return fmt.Errorf("%s has no %s; did you mean %s?", where, strings.TrimPrefix(step, "."), strings.Join(near, " or "))
}

// exampleRow returns a step to a row of the item, or "" if it has fields.
func (it Item) exampleRow() string {
	if n := it.Len(); n > 0 && it.Step(n - 1)[0] == '[' {
		if it.Step(0) == freeStep {
			return it.Step(1)
		}
		return it.Step(0)
	}
	if it.set == nil {
		return ""
	}
	return [...]string{byPosition: "[0]", byIndex: "[index 0]", byEntity: "[entity 0:0]", byKey: "[KEY]"}[it.set.rows]
}

// resembles reports whether two names are a slip or two apart, in any case.
func resembles(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	if len(b) > 2*schema.MaxNameSize {
		return false
	}
	// costs[j] is the edit distance between what has been read of a, and b[:j].
	costs := make([]int, len(b)+1)
	for j := range costs {
		costs[j] = j
	}
	for i := range len(a) {
		diagonal := costs[0]
		costs[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, costs[j+1] = costs[j+1], min(diagonal, costs[j]+1, costs[j+1]+1)
		}
	}
	return costs[len(b)] <= min(2, len(a)/3)
}
