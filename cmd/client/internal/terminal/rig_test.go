package terminal

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
)

// rig is a simulated screen that a test can read while a scene runs on it.
type rig struct {
	tcell.SimulationScreen
	t      *testing.T
	ready  chan struct{}
	ended  chan struct{}
	cancel context.CancelFunc
	err    error // of Show, once ended is closed

	mu       sync.Mutex
	text     string
	size     [2]int // to take after the next frame, unless zero
	restored bool
}

func newRig(t *testing.T, charset string) *rig {
	return &rig{SimulationScreen: tcell.NewSimulationScreen(charset), t: t, ready: make(chan struct{}), ended: make(chan struct{})}
}

// start shows a scene until the end of the test.
func start(t *testing.T, charset string, scene Scene) *rig {
	r := newRig(t, charset)
	ctx, cancel := context.WithCancel(t.Context())
	r.cancel = cancel
	go func() {
		defer close(r.ended)
		r.err = (&Terminal{screen: r}).Show(ctx, scene)
	}()
	t.Cleanup(func() { <-r.ended })
	<-r.ready
	return r
}

func (r *rig) Init() error {
	defer close(r.ready)
	return r.SimulationScreen.Init()
}

func (r *rig) Fini() {
	r.SimulationScreen.Fini()
	r.restored = true
}

func (r *rig) Show() {
	r.SimulationScreen.Show()
	cells, width, _ := r.GetContents()
	var text strings.Builder
	for i, c := range cells {
		if text.Write(c.Bytes); (i+1)%width == 0 {
			text.WriteByte('\n')
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.text = text.String()
	if r.size != [2]int{} {
		r.SetSize(r.size[0], r.size[1])
		r.size = [2]int{}
	}
}

func (r *rig) resize(width, height int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.size = [2]int{width, height}
}

func (r *rig) typeKeys(keys string) {
	for _, k := range keys {
		r.InjectKey(tcell.KeyRune, k, tcell.ModNone)
	}
}

func (r *rig) press(k tcell.Key) { r.InjectKey(k, 0, tcell.ModNone) }

const patience = 30 * time.Second

// until returns the first screen that satisfies ok.
func (r *rig) until(what string, ok func(screen string) bool) string {
	r.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		r.mu.Lock()
		text := r.text
		r.mu.Unlock()
		if ok(text) {
			return text
		}
		if time.Now().After(deadline) {
			r.t.Fatalf("the screen never showed %s:\n%s", what, text)
		}
	}
}

func (r *rig) see(pattern string) string {
	r.t.Helper()
	return r.until(pattern, regexp.MustCompile(pattern).MatchString)
}

// seeAtLeast waits for the number in the pattern's group to reach least.
func (r *rig) seeAtLeast(pattern string, least int) {
	r.t.Helper()
	re := regexp.MustCompile(pattern)
	r.until(pattern+" from "+strconv.Itoa(least), func(screen string) bool {
		m := re.FindStringSubmatch(screen)
		if m == nil {
			return false
		}
		n, _ := strconv.Atoi(m[1])
		return n >= least
	})
}

// end waits for Show to return, which must have restored the screen.
func (r *rig) end() error {
	r.t.Helper()
	select {
	case <-r.ended:
	case <-time.After(patience):
		r.t.Fatal("the scene has not ended")
	}
	if !r.restored {
		r.t.Error("the screen was not restored")
	}
	return r.err
}

// picture draws one frame of a scene.
func picture(scene Scene, width, height int) string {
	var c canvas
	c.clear(width, height)
	compose(&c, scene, false)
	var text strings.Builder
	for i, cell := range c.cells {
		if text.WriteRune(max(cell.glyph, ' ')); (i+1)%width == 0 {
			text.WriteByte('\n')
		}
	}
	return text.String()
}
