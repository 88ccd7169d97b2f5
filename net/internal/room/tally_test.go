package room

import (
	"testing"
	"time"
)

func tallyOf(ticks int) *tally {
	t := newTally(0)
	for range ticks {
		t.open(0)
	}
	return &t
}

func TestAMachineHasOneVoteOnAnOpenTick(t *testing.T) {
	y := tallyOf(2)
	y.cast(0, 1, 0b001, 7, true)
	y.cast(0, 1, 0b001, 8, false)
	y.cast(0, 1, 0b010, 8, false)
	if _, majority := y.At(1).leader(); majority {
		t.Error("one of two is a majority")
	}
	y.cast(0, 1, 0b100, 7, false)
	y.closed++
	y.cast(0, 1, 0b1000, 8, false)
	best, majority := y.At(1).leader()
	if most, half := y.At(1).saysOver(best); best != (vote{7, 0b101}) || !majority || y.At(1).voters() != 0b111 || most || !half {
		t.Errorf("%+v", y.At(1))
	}
}

func TestStrikingSparesSettledTicks(t *testing.T) {
	y := tallyOf(3)
	for tick := range int64(3) {
		y.cast(0, tick+1, 1, 7, false)
		y.cast(0, tick+1, 2, 8, true)
	}
	y.closed = 2
	y.settle(7, true)
	y.strike(2, 0)
	if !disputes(y.At(1).votes, 7) || disputes(y.At(2).votes, 7) || disputes(y.At(3).votes, 7) || y.At(3).over != 0 {
		t.Errorf("%+v, %+v, %+v", y.At(1), y.At(2), y.At(3))
	}
}

func TestATickWithoutVotesWaitsWhileAnyArrive(t *testing.T) {
	const s = time.Second
	y := tallyOf(2)
	if !y.expired(3*s, true) || y.expired(3*s, false) || !y.expired(9*s, false) {
		t.Error("it should wait 2 s with a referee, and 8 s without")
	}
	y.closed++
	y.cast(7*s, 1, 1, 7, false) // too late, but a sign of life
	if y.expired(14*s, false) || !y.expired(16*s, false) {
		t.Error("it should wait 8 s from the latest vote")
	}
	y.cast(14*s, 2, 1, 7, false)
	if y.expired(15*s, false) || !y.expired(17*s, false) {
		t.Error("the others should get 2 s from the first vote")
	}
}

func TestTheNewestAgreedTickOutlivesItsBallot(t *testing.T) {
	y := tallyOf(4)
	y.closed = 4
	for _, checksum := range []uint64{11, 12, 0, 0} {
		y.settle(checksum, checksum > 0)
	}
	y.forgetBefore(3)
	if tick, checksum := y.newestAgreed(4); tick != 2 || checksum != 12 {
		t.Errorf("%d, %d", tick, checksum)
	}
	y.At(4).vouch(14, 1)
	if tick, checksum := y.newestAgreed(4); tick != 4 || checksum != 14 {
		t.Errorf("after a late vote: %d, %d", tick, checksum)
	}
	if tick, _ := y.newestAgreed(1); tick != 0 {
		t.Errorf("tick %d is up to tick 1", tick)
	}
}
