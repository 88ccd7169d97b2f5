package rollback_test

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

func ExampleStopwatch() {
	s, err := rollback.New(shooting, sim.Match{Slots: 1}, rollback.Config{Slot: -1, Window: 8})
	if err != nil {
		log.Fatal(err)
	}
	var watch rollback.Stopwatch[Range]
	s.Watch(&watch) // or a client's Watch
	arrive(s, false)
	arrive(s, true) // not what was predicted

	t := watch.Timings() // fmt.Print(t) shows all of it as a table
	fmt.Println(t.First.Step.Count, "ticks, of which", t.Again.Step.Count, "ran again")
	// Output: 3 ticks, of which 2 ran again
}

// In a bubble of synctest only sleeping takes time, so the figures are exact.
func TestStopwatchCountsEachSystemAndResimulationApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms = time.Millisecond
		slow := game
		slow.Step = func(w *world, t *tick) {
			pass := func(name string, d time.Duration) {
				time.Sleep(d)
				t.AfterSystem(name)
			}
			pass("twice", ms)
			if t.Players[1].Input.Move > 0 {
				pass("moved\n", time.Duration(t.Number)*10*ms)
			}
			pass("twice", ms)
			if t.Number == 5 {
				panic("only predicted")
			}
			time.Sleep(ms)
		}
		s, watch := start(t, slow, rollback.Config{Slot: -1, Window: 8}), new(rollback.Stopwatch[world])
		s.Watch(watch)
		confirm(t, s, input{})
		advance(t, s, 4)
		advance(t, s, 4) // nothing to do
		confirm(t, s, input{}, input{Move: 1})
		advance(t, s, 5)

		got := watch.Timings()
		all := slices.Concat([]rollback.Timing{got.Advance, got.First.Step, got.Again.Step, got.Restore, got.Checksum, got.First.Snapshot, got.Again.Snapshot},
			got.First.Systems, got.Again.Systems)
		want := []string{
			"{Advance 2 70ms 128ms 128ms 4}", "{Step 4 3ms 3ms 3ms 1}", "{Step 2 38ms 43ms 43ms 4}", "{restore 1 0s 0s 0s 3}",
			"{checksum 3 0s 0s 0s 1}", "{snapshot 4 0s 0s 0s 1}", "{snapshot 2 0s 0s 0s 3}",
			"{twice 4 2ms 2ms 2ms 1}", "{moved\n 0 0s 0s 0s 0}", "{twice 2 2ms 2ms 2ms 3}", "{moved\n 2 35ms 40ms 40ms 4}",
		}
		if fmt.Sprint(all) != fmt.Sprint(want) {
			t.Errorf("got  %v\nwant %v", all, want)
		}
		if row := "        2   35000.0   40000.0   40000.0         4        moved\\n\n"; !strings.Contains(got.String(), row) {
			t.Errorf("the table lacks %q:\n%v", row, got)
		}

		watch.Reset()
		confirm(t, s, input{Move: 1})
		advance(t, s, 4)
		if got := watch.Timings(); got.Checksum.Count != 1 || got.Again.Step.Count != 0 || got.First.Systems != nil {
			t.Errorf("after a reset:\n%v", got)
		}
	})
}

func TestStopwatchChangesNoChecksumAndAllocatesNothing(t *testing.T) {
	g := game
	g.Step = sim.MustSchedule(sim.Stage[world, input]{Systems: []sim.System[world, input]{{Name: "all", Run: step}}}).Step
	var sums [2][]uint64
	for i := range sums {
		s, next := start(t, g, rollback.Config{Slot: -1, Window: 8}), tickOf(0, input{}, input{})
		if i == 1 {
			s.Watch(new(rollback.Stopwatch[world]))
		}
		sums[i] = make([]uint64, 0, 200)
		play := func() {
			next.Number++
			next.Players[1].Input.Hits ^= 1
			if err := s.Confirm(next); err != nil {
				t.Fatal(err)
			}
			sums[i] = append(sums[i], advance(t, s, next.Number+3).Checksums...)
			s.Agree(next.Number)
		}
		for range 50 {
			play()
		}
		if n := testing.AllocsPerRun(100, play); n != 0 {
			t.Errorf("a frame allocates %v times", n)
		}
	}
	if len(sums[0]) != 151 || !slices.Equal(sums[0], sums[1]) {
		t.Errorf("the checksums are %x without, and %x with", sums[0], sums[1])
	}
}
