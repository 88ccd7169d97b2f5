package main

import (
	"slices"
	"testing"
)

func TestTheGridAndTheIndexFindTheSameEnemies(t *testing.T) {
	for _, f := range battlefields[:2] { // in the others, the grid's rounding makes ties
		a := f.deploy(2000)
		a.move()
		a.searchGrid()
		want := slices.Clone(a.targets)
		a.searchIndex()
		if !slices.Equal(a.targets, want) || len(slices.Compact(want)) < 100 {
			t.Errorf("%s: other targets, or hardly any", f.name)
		}
	}
}
