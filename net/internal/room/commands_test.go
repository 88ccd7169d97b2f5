package room

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

func TestThePoolAppliesEachSendersCommandsOnceAndInOrder(t *testing.T) {
	var pool commandPool
	var senders [2]sender
	clock, rules := newSchedule(50, 0), Config{}.withDefaults()
	for slot := range senders {
		s := &senders[slot]
		*s = newSender(&rules)
		for range 4 {
			s.waiting = append(s.waiting, &command{Command: wire.Command{Slot: slot}, from: s, machine: slot})
		}
		pool.release(&clock, s)
	}
	apply := func(what string, late bool, present uint64, want ...int64) {
		t.Helper()
		now := clock.awake
		if late {
			now += commandPatience
		}
		var got []int64
		for _, c := range pool.apply(nil, now, &match.Tick{Present: present}, 0b100) {
			got = append(got, c.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	pool.acknowledge(0b100, []int64{2, 5, 99})
	apply("one waits for the one before it", false, 0b11, 5)
	apply("an absent sender's wait, and three fit a tick", true, 0b01, 1, 2, 3)
	if withdrawn := pool.withdraw(&senders[1]); len(withdrawn) != 3 {
		t.Errorf("%d were withdrawn", len(withdrawn))
	}
	apply("the rest", true, 0b11, 4)
	if senders[0].applied != 4 || senders[0].handedOut != 0 || len(pool.pending) > 0 {
		t.Errorf("%+v", senders[0])
	}
}
