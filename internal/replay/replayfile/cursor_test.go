package replayfile_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
)

func TestCursorGivesTicksInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, r := range []rt.Recording{{Last: 300}, {First: 45, Last: 300}, {Last: 300, Relay: true}} {
		whole := r.Of(t, rt.Game)
		for _, file := range [][]byte{whole, whole[:len(whole)*3/4]} {
			f := rt.Open(t, file)
			c := f.Cursor()
			for range 400 {
				if len(f.Keyframes) > 0 && rng.IntN(10) == 0 {
					_, err := c.Resume(f.Keyframes[rng.IntN(len(f.Keyframes))])
					rt.Check(t, err)
				}
				tick := r.First + 1 + rng.Int64N(f.LastTick-r.First+20)
				rec, err := c.Record(tick)
				switch want := rt.Tick(tick); {
				case tick > f.LastTick && err == io.EOF:
				case tick > f.LastTick || err != nil:
					t.Fatalf("tick %d of %d: %v", tick, f.LastTick, err)
				case rec.Tick.Number != tick || !bytes.Equal(rec.Tick.Inputs, want.Inputs) || len(rec.Tick.Commands) != len(want.Commands):
					t.Fatalf("tick %d is %+v", tick, rec.Tick)
				}
			}
		}
	}
}

func TestCursorKeepsTheTicksBeforeDamage(t *testing.T) {
	file := rt.Recording{Last: 300, Relay: true}.Of(t, rt.Game)
	file[len(file)-500] ^= 1
	c := rt.Open(t, file).Cursor()
	for range 2 {
		if _, err := c.Record(300); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
		if rec, err := c.Record(200); err != nil || rec.Tick.Number != 200 {
			t.Errorf("tick 200: %v", err)
		}
	}
}
