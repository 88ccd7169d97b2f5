package room

import (
	"math/bits"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/net/internal/wire"
)

func movers(n int) (machines []*machine) {
	for range n {
		machines = append(machines, &machine{features: wire.Moves})
	}
	return machines
}

func among(machines ...*machine) func(*machine) bool {
	return func(m *machine) bool { return slices.Contains(machines, m) }
}

func TestAQuorumHoldsJustIfTheOthersAreNoMajority(t *testing.T) {
	for n := 1; n <= 6; n++ {
		var q quorum
		machines := movers(n)
		q.propose(1, machines)
		for away := range uint(1) << n {
			holds := q.backs(func(m *machine) bool { return away>>slices.Index(machines, m)&1 == 0 })
			if holds == (2*bits.OnesCount(away) > n) {
				t.Errorf("without %b of %d machines, it holds: %v", away, n, holds)
			}
		}
	}
}

func TestAnElectorateBindsUntilHalfOfItKnowTheNext(t *testing.T) {
	var q quorum
	m := movers(4)
	q.propose(1, m)
	q.propose(2, m) // only the rules have changed
	q.propose(3, m[:2])
	m[0].charter, m[1].charter = 3, 2
	if q.backs(among(m[0])) || q.backs(among(m[2], m[3])) || !q.backs(among(m[0], m[3])) {
		t.Error("it does not take half of both electorates")
	}
	m[1].charter = 3
	if !q.backs(among(m[0])) || len(q.electorates) != 1 {
		t.Errorf("%d electorates still bind", len(q.electorates))
	}
}

func TestAGoodbyeCountsForTheRoomAtOnce(t *testing.T) {
	var q quorum
	m := movers(5)
	q.propose(1, m)
	m[1].parted = true
	before := q.backs(among(m[0]))
	m[2].parted = true
	if after := q.backs(among(m[0])); before || !after {
		t.Errorf("one of five holds after one goodbye: %v, and after two: %v", before, after)
	}
}
