package standings

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
)

func TestLeaders(t *testing.T) {
	type ships = [arena.MaxShips]arena.Ship
	for name, c := range map[string]struct {
		ships ships
		want  []int
	}{
		"nobody has scored":    {ships{{Seated: true}, {Seated: true}}, nil},
		"rounds before points": {ships{{Wins: 1, Score: 99}, {Wins: 2}, {Score: 50}}, []int{1}},
		"then points":          {ships{{Wins: 1, Score: 3}, {Score: 90}, {Wins: 1, Score: 4}}, []int{2}},
		"a draw":               {ships{{Score: 1}, {Score: 7}, {}, {Score: 7}}, []int{1, 3}},
	} {
		if got := Leaders(&c.ships); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
