package debugger

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lockstep/lockstep/internal/match/bind"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/internal/replay/trace"
	"github.com/lockstep/lockstep/sim"
)

// visitor asks a server what its page would.
type visitor struct {
	t    testing.TB
	host string
}

func serve(t testing.TB, subject Subject) visitor {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	rt.Check(t, err)
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, l, subject, trace.DefaultIndexBytes) }()
	t.Cleanup(func() {
		stop()
		rt.Check(t, <-ended)
	})
	return visitor{t, l.Addr().String()}
}

func sideOf[W any, I comparable](t testing.TB, g sim.Game[W, I], file []byte) Side {
	game, err := bind.Game(g)
	rt.Check(t, err)
	r, err := trace.Open(rt.Open(t, file), game)
	rt.Check(t, err)
	return Side{"a replay", r}
}

func (v visitor) send(method, path, body string, header ...string) (*http.Response, []byte) {
	r, err := http.NewRequest(method, "http://"+v.host+path, strings.NewReader(body))
	rt.Check(v.t, err)
	for pair := range slices.Chunk(header, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	r.Host = r.Header.Get("Host")
	reply, err := http.DefaultClient.Do(r)
	rt.Check(v.t, err)
	defer reply.Body.Close()
	content, err := io.ReadAll(reply.Body)
	rt.Check(v.t, err)
	return reply, content
}

func (v visitor) post(route, query string) []byte {
	v.t.Helper()
	reply, content := v.send("POST", "/api/"+route, query)
	if reply.StatusCode != http.StatusOK {
		v.t.Fatalf("%s %s: %s", route, query, content)
	}
	return content
}

func ask[A any](v visitor, route, query string) (answer A) {
	v.t.Helper()
	rt.Check(v.t, json.Unmarshal(v.post(route, query), &answer))
	return answer
}

func scan[T any](v visitor, route, query string) (found []T) {
	v.t.Helper()
	var b batch[T]
	for line := range bytes.Lines(v.post(route, query)) {
		b = batch[T]{}
		rt.Check(v.t, json.Unmarshal(line, &b))
		found = append(found, b.Found...)
	}
	if b.Done != 1 || b.Error != "" {
		v.t.Fatalf("%s %s ends with %+v", route, query, b)
	}
	return found
}

func busy(t *testing.T, last int64) visitor {
	return serve(t, OfReplays(t.Context(), sideOf(t, rt.Busy, rt.BusyReplay(t, last))))
}

func TestOnlyThePageItselfIsAnswered(t *testing.T) {
	v := busy(t, 1)
	_, port, _ := net.SplitHostPort(v.host)
	for _, c := range []struct {
		method, path string
		header       []string
		want         int
	}{
		{"GET", "/", nil, 200},
		{"GET", "/main.js", []string{"Sec-Fetch-Site", "same-origin"}, 200},
		{"POST", "/api/overview", []string{"Origin", "http://" + v.host, "Sec-Fetch-Site", "same-origin"}, 200},
		{"GET", "/", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, 200},
		{"GET", "/", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"}, 403},
		{"GET", "/main.js", []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "script"}, 403},
		{"GET", "/", []string{"Host", "game.example:" + port}, 403},
		{"GET", "/", []string{"Host", "localhost:" + port}, 403},
		{"POST", "/api/overview", []string{"Host", "game.example:" + port, "Origin", "http://game.example:" + port}, 403},
		{"POST", "/api/overview", []string{"Origin", "https://game.example"}, 403},
		{"POST", "/api/overview", []string{"Origin", "http://127.0.0.1:1"}, 403},
		{"POST", "/api/overview", []string{"Origin", "null"}, 403},
		{"POST", "/api/overview", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, 403},
		{"GET", "/api/overview", nil, 404},
	} {
		reply, _ := v.send(c.method, c.path, "{}", c.header...)
		if csp := reply.Header.Get("Content-Security-Policy"); reply.StatusCode != c.want || !strings.HasPrefix(csp, "default-src 'none'") || strings.Contains(csp, "unsafe") {
			t.Errorf("%v: status %d and policy %q", c, reply.StatusCode, csp)
		}
	}
}

func TestBadRequestsGetErrors(t *testing.T) {
	v := busy(t, 1)
	for _, c := range [][3]string{
		{"view", `{"sides":[]}`, "one side or two"},
		{"view", `{"sides":[0,1]}`, "no side 1"},
		{"picture", `{"side":-1}`, "no side -1"},
		{"plot", `{"path":"Flush"}`, "did you mean Flash?"},
		{"changes", `{"path":`, "EOF"},
	} {
		if reply, text := v.send("POST", "/api/"+c[0], c[1]); reply.StatusCode != 400 || !bytes.Contains(text, []byte(c[2])) {
			t.Errorf("%v: status %d: %s", c, reply.StatusCode, text)
		}
	}
}

func TestChangesAreFoundInEitherDirection(t *testing.T) {
	v := busy(t, 300)
	find := func(from trace.Moment, back bool, sign, limit int) []change {
		return scan[change](v, "changes", fmt.Sprintf(`{"path":"Units[*].Health","from":{"tick":%d,"system":%d},"back":%v,"sign":%d,"limit":%d}`, from.Tick, from.System, back, sign, limit))
	}
	all := find(trace.Moment{}, false, 0, maxChanges)
	if len(all) < 300 || all[len(all)-1].Tick != 300 {
		t.Fatalf("%d changes", len(all))
	}
	for i := 0; i < len(all); i += 37 {
		before := slices.Clone(all[:i])
		slices.Reverse(before)
		falls := slices.DeleteFunc(slices.Clone(before), func(c change) bool { return c.Sign >= 0 })
		for _, c := range []struct{ got, want []change }{
			{find(all[i].At, false, 0, 5), all[i+1:][:min(5, len(all)-i-1)]},
			{find(all[i].At, true, 0, maxChanges), before},
			{find(all[i].At, true, -1, 7), falls[:min(7, len(falls))]},
		} {
			if !slices.Equal(c.got, c.want) {
				t.Fatalf("from %v:\n got %v\nwant %v", all[i].At, c.got, c.want)
			}
		}
	}
}

func TestChangesAreFoundAroundAPanic(t *testing.T) {
	const bad = 100
	v := serve(t, OfReplays(t.Context(), sideOf(t, rt.Sabotaged(bad, func(*rt.World) { panic("oh") }), rt.Recording{Last: 115}.Of(t, rt.Game))))
	for query, want := range map[string][]int64{
		`"from":{"tick":100,"system":1},"back":true,"limit":1,"path":"Total"`: {99},
		`"from":{"tick":99},"limit":1,"path":"Total"`:                         {bad},
		`"from":{"tick":116},"back":true,"limit":3,"path":"Speeds"`:           {bad, 75, 50},
	} {
		var got []int64
		for _, c := range scan[change](v, "changes", "{"+query+"}") {
			got = append(got, c.Tick)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s finds ticks %v, want %v", query, got, want)
		}
	}
	// A list that the panic may have shortened says so.
	rt.Contains(t, string(v.post("changes", `{"from":{"tick":116},"back":true,"limit":99,"path":"Speeds"}`)), `"tick":25,`, "panicked on tick 100")
}

func TestTheLatestChangesNeedOnlyTheLatestTicksFollowed(t *testing.T) {
	var followed atomic.Int64
	g := rt.Game
	g.Step = func(w *rt.World, t *sim.Tick[rt.Input]) {
		if t.AfterSystem != nil {
			followed.Add(1)
		}
		rt.Game.Step(w, t)
	}
	v := serve(t, OfReplays(t.Context(), sideOf(t, g, rt.Recording{Last: 50}.Of(t, rt.Game))))
	if found := scan[change](v, "changes", `{"path":"Space","from":{"tick":51},"back":true,"limit":5}`); len(found) != 5 || followed.Load() != 1 {
		t.Errorf("%d changes after following %d ticks", len(found), followed.Load())
	}
}

func TestAPlotKeepsExtremesAndGaps(t *testing.T) {
	v := serve(t, OfReplays(t.Context(), sideOf(t, rt.Game, rt.Recording{Last: 130}.Of(t, rt.Game))))
	for query, want := range map[string][]bucket{
		`{"path":"Speeds","last":99,"buckets":2}`:                                      {{0, 49, 10, 11, 11}, {50, 99, 12, 13, 13}},
		`{"path":"Space.Locals[20:0].Translation.X","first":10,"last":28,"buckets":1}`: {{25, 28, 0.25, 1, 1}},
	} {
		if got := scan[bucket](v, "plot", query); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", query, got, want)
		}
	}
}

func outline(rows []row) (text string) {
	for _, r := range rows {
		text += fmt.Sprintf("%*s%s = %s", r.Depth, "", r.Name, r.Text)
		if r.Marked {
			text += " *" + r.Other
		}
		text += "\n"
	}
	return text
}

func TestTheTreeMarksWhatASystemChangedAndComesInPages(t *testing.T) {
	g := rt.Sabotaged(1, func(w *rt.World) {
		for range 60 {
			w.SpawnPair()
		}
	})
	v := serve(t, OfReplays(t.Context(), sideOf(t, g, rt.Recording{Last: 9}.Of(t, g))))
	counted := ask[view](v, "view", `{"sides":[0],"tick":4,"system":2,"marked":true}`)
	if got := outline(counted.Rows); got != "Total = 5 *3\n" || counted.Systems[1] != "count" {
		t.Errorf("after %v:\n%s", counted.Systems, got)
	}
	if p := counted.Players; len(p) != 3 || p[0].Changed || !p[1].Changed || p[1].Input != "{Add:1}" {
		t.Errorf("players %+v", p)
	}
	rt.Contains(t, outline(ask[view](v, "view", `{"sides":[0],"tick":4,"path":"Space.Locals[4:0].Translation.X"}`).Rows),
		"entity 4:0", " Space.Locals = ", "   X = 1 *0.75\n", " Speeds = 0.25\n", "\nSpeeds = length 70\n")
	rt.Contains(t, outline(ask[view](v, "view", `{"sides":[0],"tick":4,"open":{"world Speeds":0}}`).Rows), " [entity 98:0] = 0.25\n Later rows")
	rt.Contains(t, outline(ask[view](v, "view", `{"sides":[0],"tick":4,"open":{"world Speeds":50}}`).Rows), " Earlier rows = \n [entity 100:0]", "138:0] = 0.25\nRand")
}

func TestAReportOpensAtItsFirstDifference(t *testing.T) {
	subject, err := OfReport(t.Context(), "a report", rt.Report(t, 13, rt.Nudge), rt.Bind(t, rt.Game))
	rt.Check(t, err)
	v := serve(t, subject)
	o := ask[overview](v, "overview", "{}")
	if o.Tick != 13 || o.Path != "Space.Locals[entity 4:0].Translation.X" || !strings.Contains(o.Notes[0].Text, `written by "move"`) || o.Sides[1].Label != "side B: slot 1" {
		t.Errorf("%+v", o)
	}
	if got := ask[view](v, "view", `{"sides":[0,1],"tick":12}`); got.Differing != 0 {
		t.Errorf("before the desync: %+v", got.Differences)
	}
	got := ask[view](v, "view", `{"sides":[1,0],"tick":13,"across":true,"path":"`+o.Path+`"}`)
	if d := got.Differences[0]; d.A != "3.25" || d.B != "3.2500000002" || d.Entity != "entity 4:0" || got.Sides[0].Trouble == "" || got.Sides[1].Trouble != "" {
		t.Errorf("%+v, %+v", d, got.Sides)
	}
	rt.Contains(t, outline(got.Rows), "X = 3.2500000002 *3.25\n")
}

func TestTwoReplaysOpenWhereTheyPart(t *testing.T) {
	record := rt.Recording{Last: 130}
	s := OfReplays(t.Context(), sideOf(t, rt.Game, record.Of(t, rt.Game)), sideOf(t, rt.Game, record.Of(t, rt.Sabotaged(70, rt.Nudge))))
	if s.Tick != 70 || len(s.Notes) != 2 || s.Notes[1].Tick != 120 {
		t.Errorf("%+v", s)
	}
	if got := ask[view](serve(t, s), "view", `{"sides":[0,1],"tick":125}`); got.Differing == 0 || got.Differences[0].Entity != "entity 4:0" {
		t.Errorf("after the keyframe: %+v", got.Differences)
	}
}

func TestTheTimelineHasEveryKindOfEvent(t *testing.T) {
	file := rt.Play(t, rt.Game, rt.Setup, 20, func(_ *rt.World, t *sim.Tick[rt.Input]) {
		p := &t.Players[1]
		p.Present, p.Replaced = t.Number < 10 || t.Number >= 15, t.Number == 4 || t.Number == 5
		t.Paused, t.Resumed = t.Number == 7, t.Number == 8
		switch t.Number {
		case 10:
			p.Change = sim.Dropped
		case 15:
			p.Change, t.Commands = sim.Rejoined, []sim.Command{{Slot: 1}}
		}
	})
	tl := timelineOf(sideOf(t, rt.Game, file))
	want := "[[7 7]] {Present:[[1 9] [15 20]] Replaced:[[4 5]] Commands:[[15 15]] Joined:[[1 1]] Rejoined:[[15 15]] Left:[] Dropped:[[10 10]] Names:[]}"
	if got := fmt.Sprintf("%v %+v", tl.Pauses, tl.Lanes[1]); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
