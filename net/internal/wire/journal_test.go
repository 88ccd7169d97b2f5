package wire

import (
	"testing"

	"github.com/lockstep/lockstep/internal/match"
)

// journalOf has a tick for each input.
func journalOf(inputs ...byte) *Journal {
	j := new(Journal)
	j.Restart(0, Chain{})
	for i, input := range inputs {
		j.Add(&match.Tick{Number: int64(i + 1), Inputs: []byte{input}})
	}
	return j
}

func TestAChainStandsForAllTicksSoFar(t *testing.T) {
	a, b := journalOf(1, 2, 3), journalOf(1, 9, 3)
	for tick, want := range []bool{true, true, false, false, false} {
		if got := a.Agrees(int64(tick), b.ChainAt(int64(tick))); got != want {
			t.Errorf("on tick %d they agree: %v", tick, got)
		}
	}
	b = journalOf()
	b.Add(&match.Tick{Number: 1, Inputs: []byte{1}, Profiles: []match.Profile{{Claimed: "Ann"}}})
	if a.Agrees(1, b.ChainAt(1)) {
		t.Error("a profile changes no chain")
	}
}

func TestAJournalTakesOnlyTicksThatFollow(t *testing.T) {
	var off Journal
	if off.Add(&match.Tick{Number: 1}); off.On() {
		t.Error("the zero journal has taken a tick")
	}
	j := journalOf(1, 2, 3)
	j.Add(&match.Tick{Number: 5, Inputs: []byte{5}})
	j.Add(&match.Tick{Number: 2, Inputs: []byte{2}})
	if j.Newest() != 3 || !j.Agrees(3, journalOf(1, 2, 3).ChainAt(3)) {
		t.Errorf("after a gap and a repeat, it ends on tick %d", j.Newest())
	}
	j.Add(&match.Tick{Number: 2, Inputs: []byte{9}})
	if j.Newest() != 2 || !j.Agrees(2, journalOf(1, 9).ChainAt(2)) {
		t.Errorf("after another tick 2, it ends on tick %d", j.Newest())
	}
}

func TestABundleCarriesTheTicksThatWereKept(t *testing.T) {
	j := journalOf(1, 2, 3, 4)
	j.ForgetBefore(3)
	bundle := AppendBundle(nil, []byte("charter"), j)
	charter, got, err := ParseBundle(bundle)
	if err != nil || string(charter) != "charter" || got.First != 2 || got.Newest() != 4 || !got.Agrees(4, j.ChainAt(4)) {
		t.Fatalf("got %q, ticks %d to %d, %v", charter, got.First, got.Newest(), err)
	}
	var tick match.Tick
	if err := got.Unpack(&tick, 3, Shape{Slots: 1, InputSize: 1}); err != nil || tick.Inputs[0] != 3 {
		t.Errorf("tick 3 is %+v, %v", tick, err)
	}
	if got.addPacked(got.At(4).Packed); got.Unpack(&tick, 5, Shape{Slots: 1, InputSize: 1}) == nil {
		t.Error("tick 4 passes for tick 5")
	}
	for i := range bundle {
		if _, _, err := ParseBundle(bundle[:i]); err == nil {
			t.Errorf("%d of %d bytes are a bundle", i, len(bundle))
		}
	}
	if j.ForgetBefore(100); !j.On() || j.First != 4 {
		t.Errorf("it has forgotten all before tick %d", j.First)
	}
}
