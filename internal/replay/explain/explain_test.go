package explain

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func explained(t *testing.T, r *match.Report, game *match.Runner, limit int) (plain, page string) {
	e, err := Explain(t.Context(), r, game, limit)
	rt.Check(t, err)
	var html strings.Builder
	rt.Check(t, e.WriteHTML(&html))
	return e.Text(), html.String()
}

func TestOneStepInOneField(t *testing.T) {
	plain, page := explained(t, rt.Report(t, 13, rt.Nudge), rt.Bind(t, rt.Game), 20)
	rt.Contains(t, plain,
		"Desync at tick 13 (0:06.50) of pairs, version 1. The majority decided for side A.",
		"Side A", "slots 0, 2", "linux/amd64 go1.26.0 v1.0.0", "Side B", "slot 1", "linux/arm64",
		"as A != B:\n  Space.Locals[entity 4:0].Translation.X: 3.25 != 3.2500000002\n      written by \"move\"\n",
		"Space.Globals[entity 4:0].Matrix.Origin.X", `written by "propagate"`,
		"Space.Globals[entity 5:0].Matrix.Origin.X",
		"Space.Locals[entity 4:0] stamp",
		"agrees with side A, against slot 1.\n")
	rt.Contains(t, page, "Timeline", "slot 1", "linux/arm64", "<svg",
		`<g class="cause"><title>entity 4:0`, `<g class="effect"><title>entity 5:0`, "3.25<mark>00000002</mark>", ">move<")
}

func TestEveryKindOfDifference(t *testing.T) {
	for name, c := range map[string]struct {
		tick   int64
		change func(*rt.World)
		want   []string
	}{
		"plain field": {13, func(w *rt.World) { w.Total++ }, []string{"1 difference,", "Total: 25 != 26\n      written by \"count\""}},
		"generator":   {25, func(w *rt.World) { w.Rand.Uint64() }, []string{"Rand.", `written by "spawn"`}},
		"allocator":   {13, func(w *rt.World) { w.Entities.Despawn(w.Entities.Spawn()) }, []string{"Entities[index 20]: never used != free", "Entities.Free"}},
		"missing entity": {25, func(w *rt.World) { sim.DespawnTree(w, w.Speeds.OwnerAt(10)) },
			[]string{"Entities[index 20]: entity 20:0 != free", "Speeds[entity 20:0]: 0.25 != missing\n      written by \"spawn\""}},
		"row order": {13, func(w *rt.World) {
			first := w.Speeds.OwnerAt(0)
			speed, _ := w.Speeds.Get(first)
			w.Speeds.Remove(first)
			w.Speeds.Put(first, speed)
		}, []string{"Speeds[entity 0:0] row order: row 0 != row 9"}},
		"field of a new row": {25, func(w *rt.World) { w.Speeds.Put(w.Speeds.OwnerAt(10), 0) }, []string{"0.25 != 0\n      written by \"spawn\""}},
		"field that nothing wrote here": {13, func(w *rt.World) {
			for _, row := range ecs.Join(&w.Space.Locals, &w.Speeds) {
				row.First.Scale.Y = 0
			}
		}, []string{"Scale.Y: 1 != 0\n      unchanged on this machine; its row is written by \"move\""}},
	} {
		t.Run(name, func(t *testing.T) {
			plain, _ := explained(t, rt.Report(t, c.tick, c.change), rt.Bind(t, rt.Game), 0)
			rt.Contains(t, plain, c.want...)
		})
	}
}

func TestRowOrderIsCreditedToWhatAddsAndRemovesRows(t *testing.T) {
	report := rt.Report(t, 25, func(w *rt.World) {
		first := w.Space.Locals.OwnerAt(0)
		local, _ := w.Space.Locals.Get(first)
		w.Space.Locals.Remove(first)
		w.Space.Locals.Put(first, local)
	})
	plain, _ := explained(t, report, rt.Bind(t, rt.Game), 0)
	rt.Contains(t, plain, "Space.Locals[entity 0:0] row order: row 0 != row 21\n      written by \"spawn\"\n")
}

func TestAFieldThatNoSystemChangesSaysSo(t *testing.T) {
	const line = "no system changed it on this machine"
	report := rt.Report(t, 13, func(w *rt.World) { w.Rand.Uint64() })
	if plain, _ := explained(t, report, nil, 0); strings.Contains(plain, line) {
		t.Errorf("without the game:\n%s", plain)
	}
	plain, _ := explained(t, report, rt.Bind(t, rt.Game), 0)
	rt.Contains(t, plain, "Rand.", line)
}

func TestAFaultInInitIsNotTakenForOneSideBeingRight(t *testing.T) {
	game, runs := rt.Game, int64(0)
	game.Init = func(w *rt.World, m sim.Match) { rt.Game.Init(w, m); runs++; w.Total = 100 * runs }
	report := rt.Report(t, 4, rt.Nudge)
	report.Tick, report.AgreedTick, report.Ticks = 1, 0, []match.Tick{rt.Tick(1)}
	for i := range report.Sides {
		w := rt.WorldAt(t, game, 0)
		report.Agreed = w.Encode()
		rt.Check(t, w.Step(&report.Ticks[0], nil))
		report.Sides[i].Checksum, report.Sides[i].World = w.Checksum(), w.Encode()
	}
	plain, _ := explained(t, report, rt.Bind(t, game), 0)
	rt.Contains(t, plain, "Total: 101 != 201", "agrees with no side", "so Init or Step depends", "may be in Init")
}

func TestARareOutcomeShowsThatATickDoesNotRepeat(t *testing.T) {
	runs := 0
	game := rt.Sabotaged(13, func(w *rt.World) {
		runs++
		if runs == 30 {
			w.Total++
		}
	})
	plain, _ := explained(t, rt.Report(t, 13, rt.Nudge), rt.Bind(t, game), 0)
	rt.Contains(t, plain, "Further runs gave other worlds")
}

func TestLongListsAreSummarised(t *testing.T) {
	report := rt.Report(t, 13, func(w *rt.World) {
		for _, local := range w.Space.Locals.Each() {
			local.Translation.Y++
		}
		rt.Nudge(w)
	})
	e, err := Explain(t.Context(), report, nil, 3)
	rt.Check(t, err)
	c := e.Comparisons[0]
	counted := len(c.Differences)
	for _, g := range c.Omitted {
		counted += g.Count
	}
	if len(c.Differences) != 3 || counted != c.Total {
		t.Errorf("%d listed and %d counted of %d", len(c.Differences), counted, c.Total)
	}
	rt.Contains(t, e.Text(), "Space.Locals[entity 4:0].Translation.X", "... and 18 more of Space.Locals[*].Translation.Y")
}

func TestWhatThisMachineAgreesWith(t *testing.T) {
	calls := int64(0)
	plain := rt.Game
	plain.Step = func(w *rt.World, t *sim.Tick[rt.Input]) { t.AfterSystem = nil; rt.Game.Step(w, t) }
	older := rt.Game
	older.Version = "0"
	for want, game := range map[string]sim.Game[rt.World, rt.Input]{
		"agrees with side B, against slots 0, 2.":      rt.Sabotaged(13, rt.Nudge),
		"agrees with no side":                          rt.Sabotaged(12, func(w *rt.World) { w.Total++ }),
		"Further runs gave other worlds":               rt.Sabotaged(13, func(w *rt.World) { w.Total += calls; calls++ }),
		"panicked on tick 13: boom.\n":                 rt.Sabotaged(13, func(*rt.World) { panic("boom") }),
		`written by "Step"`:                            plain,
		`with version "1" of "pairs", not version "0"`: older,
	} {
		got, _ := explained(t, rt.Report(t, 13, rt.Nudge), rt.Bind(t, game), 20)
		rt.Contains(t, got, "3.25 != 3.2500000002", want)
	}
}

func TestIncompleteEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*match.Report)
		want  []string
	}{
		"the winner's world": {func(r *match.Report) { r.Sides[0].World = nil }, []string{"A != B", "0.75 != 0.7500000002", "stands in"}},
		"the loser's world":  {func(r *match.Report) { r.Sides[1].World = nil }, []string{"side B delivered", "Without two worlds"}},
		"a damaged world":    {func(r *match.Report) { r.Sides[1].World[30]++ }, []string{"side B is unreadable"}},
		"another world":      {func(r *match.Report) { r.Sides[1].World = r.Agreed }, []string{"not the", "that the side reported"}},
		"the start":          {func(r *match.Report) { r.Agreed = nil }, []string{"agrees with side A"}},
		"a tick":             {func(r *match.Report) { r.Ticks = r.Ticks[1:] }, []string{"0.75 != ", "lacks ticks"}},
		"both":               {func(r *match.Report) { r.Agreed, r.Ticks = nil, nil }, []string{"0.75 != ", "no peer delivered the last agreed world"}},
		"all sides":          {func(r *match.Report) { r.Sides = nil }, []string{"no side", "Without two worlds"}},
	} {
		t.Run(name, func(t *testing.T) {
			report := rt.Report(t, 3, rt.Nudge)
			c.spoil(report)
			plain, page := explained(t, report, rt.Bind(t, rt.Game), 20)
			rt.Contains(t, plain, c.want...)
			rt.Contains(t, page, "tick 3", "</html>")
		})
	}
}

func TestNamesFromTheFileStayText(t *testing.T) {
	const markup = `"><script>alert(1)</script><img src=x>`
	report := rt.Report(t, 13, rt.Nudge)
	report.Game.Name, report.Game.Version = markup, "</title>"+markup
	report.Sides[1].Peers[0].Platform = match.Platform{OS: markup, Arch: "\x1b[2J", GoVersion: "a\nb\u202e", Build: "\xff"}
	plain, page := explained(t, report, nil, 20)
	rt.Contains(t, plain, markup+`/\x1b[2J a\nb\u202e \xff`)
	rt.Contains(t, page, "&lt;script&gt;")
	for _, forbidden := range []string{"<script", "<img", "\x1b", "url(", "src=\"", "http:", "https:"} {
		if strings.Contains(page, forbidden) {
			t.Errorf("the page contains %q", forbidden)
		}
	}
}

// FuzzExplain mutates a report after decompression, schema and snapshots too.
func FuzzExplain(f *testing.F) {
	for _, change := range []func(*rt.World){rt.Nudge, (*rt.World).SpawnPair} {
		var w pack.Writer
		rt.Report(f, 3, change).Pack(&w)
		f.Add(w.Data())
	}
	game := rt.Bind(f, rt.Game)
	f.Fuzz(func(t *testing.T, content []byte) {
		var report match.Report
		r := pack.NewReader(content)
		if report.Unpack(r); r.End() != nil {
			return
		}
		e, err := Explain(t.Context(), &report, game, 20)
		if err != nil {
			return
		}
		if plain := e.Text(); !text.Printable(strings.ReplaceAll(plain, "\n", "")) {
			t.Errorf("unprintable: %q", plain)
		}
		rt.Check(t, e.WriteHTML(io.Discard))
		rt.Check(t, json.NewEncoder(io.Discard).Encode(e))
	})
}

func TestThePageClaimsNoAgreementOnTick0(t *testing.T) {
	report := rt.Report(t, 4, rt.Nudge)
	_, page := explained(t, report, nil, 0)
	rt.Contains(t, page, "checksums agreed", "agreed up to tick 3", "<h2>Legend</h2>")
	report.Tick, report.AgreedTick, report.Ticks = 1, 0, []match.Tick{rt.Tick(1)}
	_, page = explained(t, report, nil, 0)
	if _, body, _ := strings.Cut(page, "<body>"); strings.Contains(body, "agreed") {
		t.Errorf("a desync on tick 1 has:\n%s", body)
	}
}

func TestSidesAreToldApartByTheirBuilds(t *testing.T) {
	for want, build := range map[string]match.Platform{
		"have different builds.": {OS: "linux", Arch: "amd64", Build: "(devel) game@02"},
		"have the same build.":   {OS: "linux", Arch: "amd64", Build: "(devel) game@01"},
		"may or may not":         {OS: "linux", Arch: "arm64", Build: "(devel) game@02"},
	} {
		report := rt.Report(t, 13, rt.Nudge)
		report.Sides[0].Peers[1].Platform = match.Platform{OS: "linux", Arch: "amd64", Build: "(devel) game@01"}
		report.Sides[1].Peers[0].Platform = build
		plain, page := explained(t, report, nil, 0)
		rt.Contains(t, plain, "Sides A and B "+want)
		rt.Contains(t, page, "Sides A and B "+want)
	}
}
