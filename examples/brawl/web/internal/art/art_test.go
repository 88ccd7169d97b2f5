package art

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/view"
)

var phones = []Screen{
	{Size: xy(390, 720), From: xy(10, 115), To: xy(380, 545), Elapsed: 1.0 / 60, Calm: true},
	{Size: xy(844, 340), From: xy(98, 52), To: xy(746, 332), Elapsed: 1.0 / 60, Calm: true},
}

func floats(b []byte) []float32 {
	v := make([]float32, len(b)/4)
	binary.Decode(b, binary.LittleEndian, v)
	return v
}

// watch shows each tick of a match between bots.
func watch(t *testing.T, stage uint8, ticks int, show func(Shot, []Cue)) {
	c, err := client.Local(brawl.Game, client.Config{Spectate: true, Seed: 1, Settings: brawl.Settings{Stage: stage, Training: true}.Bytes()})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	effects := rollback.NewEffects(brawl.Events, rollback.ConfirmedOnly)
	c.Watch(effects)
	c.SetSpeed(0)
	for f := (client.Frame[brawl.World]{}); f.Tick < int64(ticks); {
		if f.Current != nil { // the stage has loaded
			c.Step()
		}
		if f, err = c.UpdateAll(nil); err != nil {
			t.Fatal(err)
		} else if f.Tick == 0 {
			continue
		}
		var cues []Cue
		for _, n := range effects.Drain() {
			cues = append(cues, Cue{n.Tick, n.Event})
		}
		show(Shot{World: f.Current, Places: view.Blend2{Current: &f.Current.Space, Factor: 1}, Time: float64(f.Tick) / 60, Tags: true}, cues)
	}
}

func TestOwnFighterIsLargeAndInSightOnAPhone(t *testing.T) {
	for stage := range uint8(len(brawl.Stages)) {
		var p Picture
		scenes, frames, lost := make([]Scene, len(phones)), 0, 0
		watch(t, stage, 900, func(shot Shot, cues []Cue) {
			shot.Mine[0] = true
			for i, screen := range phones {
				s := &scenes[i]
				for _, c := range cues {
					s.Start(c, shot.World)
				}
				s.Draw(&p, shot, screen)
				if tall := s.camera.zoom * brawl.FighterHeight.Float64(); !(tall > 40) {
					t.Fatalf("stage %d, at %.2f s: a fighter is %.0f pixels tall", stage, shot.Time, tall)
				}
				if f := &shot.World.Fighters[0]; f.OnStage() && f.Grounded {
					frames++
					if at := s.figures[0].at; s.camera.onScreen(at) != at {
						lost++
					}
				}
			}
		})
		if frames < 100 || lost > 0 {
			t.Errorf("stage %d: it stood off the screen in %d of %d frames", stage, lost, frames)
		}
		if len(p.Words) > 100 { // the page keeps a path for each
			t.Errorf("stage %d takes %d shapes and texts", stage, len(p.Words))
		}
	}
}

func TestNamesOfFightersWhoStandTogetherAreApart(t *testing.T) {
	watch(t, 0, 1, func(shot Shot, _ []Cue) {
		var s Scene
		var p Picture
		w, random := shot.World, rand.New(rand.NewPCG(1, 2))
		shot.Places = nowhere{}
		for range 200 {
			for slot := range w.Fighters {
				w.Fighters[slot].Position = fixed.Vector2{X: fixed.Ratio(random.Int64N(30), 100), Y: fixed.Ratio(random.Int64N(150), 100)}
				shot.Mine[slot] = random.IntN(3) == 0
			}
			screen := phones[random.IntN(len(phones))]
			screen.Elapsed = 10 // all that glides has arrived
			s.Draw(&p, shot, screen)
			var rows []float32
			for m := range slices.Chunk(floats(p.Marks), 11) {
				if height, y := m[8], m[10]; m[0] == written {
					if slices.ContainsFunc(rows, func(row float32) bool { return max(row-y, y-row) < height }) {
						t.Fatalf("a name of %v pixels is at %v, and others are at %v", height, y, rows)
					}
					rows = append(rows, y)
				}
			}
			if len(rows) != brawl.Seats {
				t.Fatalf("%d names", len(rows))
			}
		}
		if n := testing.AllocsPerRun(10, func() { p.Marks = p.Marks[:0]; s.drawTags(&p, shot) }); n > 0 {
			t.Errorf("the tags make %v allocations", n)
		}
	})
}

// nowhere leaves each fighter at its Position.
type nowhere struct{}

func (nowhere) Global(ecs.Entity) (view.Matrix3, bool) { return view.Matrix3{}, false }

func TestCancelledSparkLeavesNoMark(t *testing.T) {
	watch(t, 0, 1, func(shot Shot, _ []Cue) {
		var s Scene
		var p Picture
		draw := func() []byte {
			s.Draw(&p, shot, Screen{Size: xy(400, 300), To: xy(400, 300), Calm: true})
			return bytes.Clone(p.Marks)
		}
		cue, before := Cue{1, brawl.Event{Kind: brawl.Exploded}}, draw()
		s.Start(cue, shot.World)
		s.Cancel(Cue{2, cue.Event})
		during := draw()
		s.Cancel(cue)
		if after := draw(); len(during) <= len(before) || !bytes.Equal(before, after) {
			t.Errorf("%d bytes of marks before, %d with the spark and %d after", len(before), len(during), len(after))
		}
	})
}

func TestEveryEventIsHeardAndEndsWithoutAClick(t *testing.T) {
	for kind := range brawl.Won + 1 {
		samples, peak := floats(Sound(kind)), 0.0
		for _, v := range samples {
			peak = max(peak, math.Abs(float64(v)))
		}
		if !(peak > 0.05 && peak < 1) || math.Abs(float64(samples[len(samples)-1])) > 0.001 {
			t.Errorf("kind %d has %d samples, with a peak of %g", kind, len(samples), peak)
		}
	}
}

func TestPortraitsDiffer(t *testing.T) {
	seen := map[string]bool{}
	for colour := range uint8(brawl.Colors) {
		var svg struct {
			Paths []struct {
				D string `xml:"d,attr"`
			} `xml:"path"`
		}
		if err := xml.Unmarshal([]byte(portrait(colour)), &svg); err != nil {
			t.Fatal(err)
		}
		outline := ""
		for _, p := range svg.Paths {
			outline += p.D
		}
		seen[outline] = true
	}
	if len(seen) != brawl.Colors {
		t.Errorf("%d colours have %d outlines", brawl.Colors, len(seen))
	}
}
