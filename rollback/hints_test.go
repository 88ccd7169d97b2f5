package rollback_test

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// hinted returns a session at tick 1, and a func that gives slot 1's moves on the ticks from 2 to 6.
func hinted(t *testing.T, predict func(input, int) input) (*session, func(want ...int8)) {
	var moves [7]int8
	g := game
	g.Predict, g.Step = predict, func(_ *world, t *tick) { moves[t.Number] = t.Players[1].Input.Move }
	s := start(t, g, rollback.Config{Window: 8})
	confirm(t, s, input{Move: 1})
	return s, func(want ...int8) {
		t.Helper()
		if advance(t, s, 6); !slices.Equal(moves[2:], want) {
			t.Errorf("the moves are %v, not %v", moves[2:], want)
		}
	}
}

func TestAHintIsPredictedFromAndTheFirstStands(t *testing.T) {
	s, expect := hinted(t, nil)
	expect(1, 1, 1, 1, 1)
	s.Hint(1, 3, input{Move: 30})
	s.Hint(1, 5, input{Move: 50})
	s.Hint(1, 5, input{Move: 51})
	s.Hint(1, 3+512, input{Move: 99}) // too far ahead to take the place of tick 3
	s.Hint(1, -4, input{Move: 99})
	expect(1, 30, 30, 50, 50)
	confirm(t, s, input{Move: 1}, input{Move: 30})
	if p := advance(t, s, 6); p.Depth != 0 {
		t.Errorf("a true hint cost a rollback of %d ticks", p.Depth)
	}

	s, expect = hinted(t, func(last input, ahead int) input { return input{Move: last.Move + int8(ahead)} })
	s.Hint(1, 4, input{Move: 40})
	expect(2, 3, 40, 41, 42)
}

func TestALiarIsNotHeardUntilItHasLeft(t *testing.T) {
	s, expect := hinted(t, nil)
	s.Hint(1, 2, input{Move: 20})
	s.Hint(1, 5, input{Move: 50})
	expect(20, 20, 20, 50, 50)
	confirm(t, s, input{Move: 2})
	if s.Hint(1, 6, input{Move: 60}) {
		t.Error("it was believed")
	}
	expect(2, 2, 2, 2, 2)

	left := tickOf(3, input{}, input{})
	left.Players[1] = sim.Player[input]{Change: sim.Left}
	if err := s.Confirm(left); err != nil {
		t.Fatal(err)
	}
	confirm(t, s, input{Move: 4})
	if !s.Hint(1, 6, input{Move: 61}) {
		t.Error("the slot's next player was not believed")
	}
	expect(2, 0, 4, 4, 61)
}

func TestAReplacedInputMakesNoLiar(t *testing.T) {
	s, expect := hinted(t, nil)
	s.Hint(1, 2, input{Move: 20})
	s.Hint(1, 5, input{Move: 50})
	late := tickOf(2, input{}, input{Move: 1})
	late.Players[1].Replaced = true
	if err := s.Confirm(late); err != nil {
		t.Fatal(err)
	}
	expect(1, 1, 1, 1, 1)
	confirm(t, s, input{Move: 3})
	expect(1, 3, 3, 50, 50)
}
