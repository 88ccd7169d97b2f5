package trace

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/sim"
)

func open[W any](t *testing.T, g sim.Game[W, rt.Input], file []byte) *Recording {
	game, err := bind.Game(g)
	rt.Check(t, err)
	r, err := Open(rt.Open(t, file), game)
	rt.Check(t, err)
	t.Cleanup(r.Close)
	return r
}

// sample is a whole world after a system.
type sample struct {
	Moment
	system string
	world  *inspect.World
}

// samples plays a recording with none of this package's shortcuts.
func samples(t *testing.T, r *Recording) []sample {
	w, err := r.game.Start(r.setup)
	rt.Check(t, err)
	var all []sample
	take := func(m Moment, system string) {
		world, err := r.Schema.World(w.Encode())
		rt.Check(t, err)
		all = append(all, sample{m, system, world})
	}
	take(Moment{}, "")
	for ticks := r.File.Reader(); all[len(all)-1].Tick < r.Last; {
		rec, err := ticks.Next()
		rt.Check(t, err)
		m := Moment{Tick: rec.Tick.Number}
		rt.Check(t, w.Step(&rec.Tick, func(system string) { m.System++; take(m, system) }))
		take(Moment{Tick: m.Tick}, Rest)
	}
	return all
}

func follow(t *testing.T, r *Recording, text string) (found []Change) {
	path, err := r.Start.Path(text)
	rt.Check(t, err)
	w := r.Walker()
	rt.Check(t, w.Seek(t.Context(), r.First))
	for f := w.Follow(path); w.Tick() < r.Last; {
		rt.Check(t, f.Step(func(c Change) bool { found = append(found, c); return true }))
	}
	return found
}

func TestAFollowerSeesWhatWholeWorldsShow(t *testing.T) {
	r := open(t, rt.Busy, rt.BusyReplay(t, 80))
	all := samples(t, r)
	for _, text := range []string{
		"Units", "Units[entity 2:1]", "Units[entity 2:1].Health", "Units[*].Position.X", "UnitsTag", "entity 2:1", "Entities",
		"Bags", "Bags[entity 1:1]", "Bags[*][1]", "Names", `Names["a].b"]`, `Names["\"["]`, "Teams", "Teams[1].Score", "Teams[*].Log[0]",
		"Deaths", "Deaths.New[0]", "Flash", "Rand",
	} {
		path, err := r.Start.Path(text)
		rt.Check(t, err)
		var want []Change
		for i, s := range all[1:] {
			path.Changes(all[i].world, s.world, func(c inspect.Change) bool {
				want = append(want, Change{s.Tick, s.system, c.Path, c.From.Text(), c.To.Text(), s.Moment})
				return true
			})
		}
		if got := follow(t, r, text); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", text, got, want)
		}
	}
	flash := []Change{{1, "hit", "Flash", "false", "true", Moment{1, 2}}, {1, "bury", "Flash", "true", "false", Moment{1, 3}}}
	if got := follow(t, r, "Flash"); len(got) != 160 || !slices.Equal(got[:2], flash) || got[0].Sign() != 1 || got[1].Sign() != -1 {
		t.Errorf("a change that is undone within its tick gives %v", got)
	}
}

func TestEveryLineOfADumpIsAPath(t *testing.T) {
	all := samples(t, open(t, rt.Busy, rt.BusyReplay(t, 30)))
	w := all[len(all)-1].world
	var dump bytes.Buffer
	rt.Check(t, w.WriteText(&dump))
	for line := range strings.Lines(dump.String()) {
		text, value, _ := strings.Cut(line, ": ")
		p, err := all[0].world.Path(text)
		rt.Check(t, err)
		if got := p.Find(w).Text(); p.String() != text || !strings.HasPrefix(value, got) && !strings.HasPrefix(value, "free") {
			t.Errorf("%q gives %v: %s", line, p, got)
		}
	}
}

func TestAStageShowsAnyMomentInAnyOrder(t *testing.T) {
	r := open(t, rt.Busy, rt.BusyReplay(t, 300))
	all, stage, random := samples(t, r), r.Stage(), rand.New(rand.NewPCG(1, 2))
	if !slices.IsSortedFunc(all, func(a, b sample) int { return a.Compare(b.Moment) }) {
		t.Error("moments do not compare in the order in which they come")
	}
	at := 0
	for n := range 1500 {
		if n == 500 {
			r.Index(t.Context(), DefaultIndexBytes)
		}
		at = min(max(at+random.IntN(13)-8, 0), len(all)-1)
		if n%50 == 0 {
			at = random.IntN(len(all))
		}
		want, before := all[at], max(at-1, 0)
		for want.System == 0 && all[before].System != 0 {
			before--
		}
		f, err := stage.Show(t.Context(), want.Moment)
		rt.Check(t, err)
		if f.Moment != want.Moment || f.After.Checksum() != want.world.Checksum() || f.Before.Checksum() != all[before].world.Checksum() || f.Mismatch != nil {
			t.Fatalf("visit %d: %v is not shown as it was: %+v", n, want.Moment, f)
		}
		if want.System > 0 && f.Systems[want.System-1] != want.system {
			t.Fatalf("%v is after %q, and the systems are %q", want.Moment, want.system, f.Systems)
		}
	}
}

func TestTheIndexBoundsAJumpAndKeepsToItsBudget(t *testing.T) {
	const last = 3000
	file, steps, g := rt.BusyReplay(t, last), 0, rt.Busy
	g.Step = func(w *rt.BusyWorld, t *sim.Tick[rt.Input]) { steps++; rt.Busy.Step(w, t) }
	for budget, most := range map[int64]int{DefaultIndexBytes: spacing, 4000: last / 5, 0: last} {
		r := open(t, g, file)
		r.Index(t.Context(), budget)
		if p := r.Progress(); p != (Progress{Tick: last, Done: true}) {
			t.Errorf("budget %d: %+v", budget, p)
		}
		if e := r.index.at(last); e.offset > budget {
			t.Errorf("budget %d: the last snapshot lies at %d", budget, e.offset)
		}
		for tick := int64(last); tick > 0; tick -= 173 {
			steps = 0
			_, err := r.Stage().Show(t.Context(), Moment{Tick: tick})
			rt.Check(t, err)
			if steps > most {
				t.Errorf("budget %d: the jump to %d takes %d steps, want at most %d", budget, tick, steps, most)
			}
		}
	}
}

func TestAJumpThatIsCalledOffLeavesTheStageUsable(t *testing.T) {
	stage := open(t, rt.Busy, rt.BusyReplay(t, 50)).Stage()
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := stage.Show(gone, Moment{Tick: 40}); err != context.Canceled {
		t.Errorf("got %v", err)
	}
	if f, err := stage.Show(t.Context(), Moment{99, 99}); err != nil || f.Moment != (Moment{Tick: 50}) {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestAKeyframeReplacesAWorldThatDiffers(t *testing.T) {
	r := open(t, rt.Game, rt.Recording{Last: 130}.Of(t, rt.Sabotaged(70, func(w *rt.World) { w.Total = -1000 })))
	r.Index(t.Context(), DefaultIndexBytes)
	if p := r.Progress(); p.Differs != 70 || p.Failure != "" {
		t.Errorf("%+v", p)
	}
	falls := slices.DeleteFunc(follow(t, r, "Total"), func(c Change) bool { return c.Sign() > 0 })
	if len(falls) != 1 || falls[0].Tick != 120 || falls[0].System != Recorded {
		t.Errorf("the total falls at %v", falls)
	}
	stage := r.Stage()
	for tick := int64(118); tick < 123; tick++ {
		f, err := stage.Show(t.Context(), Moment{Tick: tick})
		rt.Check(t, err)
		if f.Replaced != (tick == 120) || (f.Mismatch != nil) != (tick <= 120) {
			t.Errorf("tick %d: %+v", tick, f)
		}
	}
}

func TestATickThatPanicsShowsTheSystemsBefore(t *testing.T) {
	r := open(t, rt.Sabotaged(9, func(w *rt.World) { w.SpawnPair(); panic("oh") }), rt.Recording{Last: 20}.Of(t, rt.Game))
	f, err := r.Stage().Show(t.Context(), Moment{Tick: 9})
	rt.Check(t, err)
	if f.Moment != (Moment{9, 4}) || f.Fault == nil || f.After.Checksum() != rt.WorldAt(t, rt.Game, 9).Checksum() {
		t.Errorf("%+v", f)
	}
	r.Index(t.Context(), DefaultIndexBytes)
	if p := r.Progress(); p.Tick != 8 || !strings.Contains(p.Failure, "oh") {
		t.Errorf("%+v", p)
	}
}

func TestASideOfAReportEndsWithItsOwnWorld(t *testing.T) {
	for name, c := range map[string]struct {
		tick, first int64
		edit        func(*match.Report)
	}{
		"whole":            {13, 10, func(*match.Report) {}},
		"from the start":   {3, 0, func(r *match.Report) { r.Agreed = nil }},
		"more ticks":       {13, 10, func(r *match.Report) { r.Ticks = append([]match.Tick{rt.Tick(10)}, r.Ticks...) }},
		"fewer ticks":      {13, 13, func(r *match.Report) { r.Ticks = r.Ticks[1:] }},
		"no agreed world":  {13, 13, func(r *match.Report) { r.Agreed = nil }},
		"no world of side": {13, 10, func(r *match.Report) { r.Sides[0].World = nil }},
	} {
		report := rt.Report(t, c.tick, rt.Nudge)
		c.edit(report)
		report, err := replayfile.ReadReport(bytes.NewReader(rt.ReportFile(t, report)))
		rt.Check(t, err)
		for i, side := range report.Sides {
			r, err := OpenSide(report, &side, rt.Bind(t, rt.Game))
			rt.Check(t, err)
			f, err := r.Stage().Show(t.Context(), Moment{Tick: c.tick})
			rt.Check(t, err)
			if r.First != c.first || f.After.Checksum() != side.Checksum {
				t.Errorf("%s: side %d begins at tick %d, and ends with checksum %x", name, i, r.First, f.After.Checksum())
			}
		}
	}
}
