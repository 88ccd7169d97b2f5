package browser_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/replay/explain"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
)

func TestTheDesyncPageFitsAPhone(t *testing.T) {
	t.Parallel()
	report := rt.Report(t, 13, rt.Nudge)
	report.Sides[1].Peers[0].Platform.Build = strings.Repeat("w", 128)
	e, err := explain.Explain(t.Context(), report, rt.Bind(t, rt.Game), 0)
	check(t, err)
	long := &e.Comparisons[0].Differences[1]
	long.Path, long.A, long.Systems = strings.Repeat("Long.", 30), strings.Repeat("9", 90), []string{strings.Repeat("system", 12)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { e.WriteHTML(w) }))
	t.Cleanup(server.Close)

	r := newChromium(t, screen{width: 360, height: 640, density: 1, touch: true})
	r.open(server.URL)
	if wide := eval[[]string](r, `[...document.querySelectorAll("body *:not(svg *)")].filter(e => e.getBoundingClientRect().right > 360).map(e => e.outerHTML)`); len(wide) > 0 {
		t.Errorf("these reach past the screen: %.80q", wide)
	}
	rt.Contains(t, r.text(".finding"), "Space.Locals[entity 4:0].Translation.X", "3.25", "3.2500000002", "move")
	if bottom := eval[float64](r, `document.querySelector(".finding").getBoundingClientRect().bottom`); bottom > 640 {
		t.Errorf("the cause ends at %v px, below the first screen", bottom)
	}
}
