package rollback_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

func ExampleOnConfirmed() {
	s, _ := watched(rollback.All)
	s.Watch(rollback.OnConfirmed(func(c rollback.Confirmation[Range, bool]) {
		fmt.Println("tick", c.Tick.Number, c.Seam, "shots", c.Current.Fired-c.Previous.Fired)
	}))
	arrive(s, true) // tick 2 is predicted with a shot too
	arrive(s, false)
	// Output:
	// tick 1 started shots 1
	// tick 2 seamless shots 0
}

func TestConfirmedTicksAreToldWithTheirWorldsAndSeams(t *testing.T) {
	g := game
	g.Over = func(w *world) bool { return w.Ages.Len() == 3 }
	var told []string
	snapshots, sums := map[int64][]byte{}, map[int64]uint64{}
	watcher := rollback.OnConfirmed(func(c rollback.Confirmation[world, input]) {
		told = append(told, fmt.Sprint(c.Tick.Number, " ", c.Seam))
		var w world
		sim.Copy(&w, c.Previous)
		step(&w, tickOf(c.Tick.Number, c.Tick.Players[0].Input, c.Tick.Players[1].Input))
		if sum := sim.Checksum(&w); sum != c.Checksum || sum != sim.Checksum(c.Current) || c.Match.Slots != 2 {
			t.Errorf("tick %d does not lead from Previous to Current", c.Tick.Number)
		}
		snapshots[c.Tick.Number], sums[c.Tick.Number] = sim.Encode(c.Current), c.Checksum
	})
	var s *session
	open := func() {
		s = start(t, g, rollback.Config{Slot: -1, Window: 4, KeepBytes: 1})
		s.Watch(watcher)
	}
	play := func(remote ...input) {
		confirm(t, s, remote...)
		advance(t, s, s.Confirmed()+4)
	}
	goTo := func(load func(int64, []byte, uint64) error, tick int64) {
		if err := load(tick, snapshots[tick], sums[tick]); err != nil {
			t.Fatal(err)
		}
	}
	open()
	play(input{Move: 1})
	play(input{}, input{Hits: 1}, input{})
	goTo(s.Load, 2)
	play(input{Hits: 1})
	goTo(s.Rewind, 1)
	goTo(s.Load, 1)
	play(input{Move: 1})
	open()
	goTo(s.Load, 4)
	play(input{Move: 1}, input{Move: 1}, input{}, input{})
	want := "1 started,2 seamless,3 seamless,4 seamless,3 loaded,2 rewound,5 started,6 seamless"
	if got := strings.Join(told, ","); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWatcherOfAnotherInputTypeIsNamed(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "inputs of type bool") {
			t.Errorf("got %s", got)
		}
	}()
	start(t, game, rollback.Config{}).Watch(rollback.OnConfirmed(func(rollback.Confirmation[world, bool]) {}))
}
