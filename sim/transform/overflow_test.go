package transform

import (
	"errors"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/sim"
)

func TestOverflowWrapsUnlessChecked(t *testing.T) {
	w, root, child, _ := family()
	saved := snapshot(w)
	huge := Transform2{v2(one<<20, 0), 0, v2(one<<20, one)}
	w.Flat.Locals.Put(root, huge)
	w.Flat.Locals.Put(child, huge)
	text := panicText(w.Flat.Propagate)
	if kernel.Checked {
		equal(t, text+" names an overflow", strings.Contains(text, "overflow"), true)
	} else {
		equal(t, "the child", w.global(child), huge.Matrix().Mul(huge.Matrix()))
	}

	// What was written before the panic must not survive a rollback.
	sim.Copy(w, saved)
	equal(t, "the root", w.position(root), saved.position(root))
}

func TestNearlyFlatParentIsSingular(t *testing.T) {
	if kernel.Checked {
		t.Skip("a checked build reports the overflow instead")
	}
	var w world
	e := w.add(Identity2(), w.add(Transform2{Scale: v2(one>>24, one)}, nobody))
	if _, err := w.Flat.SetPose(e, At(v2(1000*one, 0))); !errors.Is(err, ErrSingular) {
		t.Errorf("the error is %v", err)
	}
}
