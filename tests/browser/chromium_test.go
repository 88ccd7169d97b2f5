package browser_test

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/lockstep/lockstep/internal/tool/needs"
)

// chromium is driven over the DevTools protocol.
type chromium struct {
	t       *testing.T
	tab     context.Context
	fingers map[int]*input.TouchPoint
	slid    time.Time
}

// stopChromium ends the browser that all tests share, if one of them has started it.
var stopChromium = func() {}

var shared struct {
	once    sync.Once
	browser context.Context
	err     error
}

func startChromium(program string) (context.Context, error) {
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-component-update", true),
		// Each window would load pages of the browser's own for these.
		chromedp.Flag("disable-features", "Translate,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	stopChromium = func() {
		closeTab()
		stop()
	}
	return ctx, chromedp.Do(ctx)
}

// newChromium opens an empty window, which shares no storage or connection with another test's.
func newChromium(t *testing.T, s screen) *rig {
	if testing.Short() {
		t.Skip("builds a page and drives a browser")
	}
	program := needs.Chromium(t)
	shared.once.Do(func() { shared.browser, shared.err = startChromium(program) })
	check(t, shared.err)
	ctx, cancel := context.WithTimeout(shared.browser, 5*patience)
	t.Cleanup(cancel)
	return chromiumTab(t, ctx, s, chromedp.WithNewBrowserContext())
}

func chromiumTab(t *testing.T, parent context.Context, s screen, options ...chromedp.ContextOption) *rig {
	tab, cancel := chromedp.NewContext(parent, options...)
	t.Cleanup(cancel)
	r := &rig{t: t, tab: tab, browser: &chromium{t: t, tab: tab, fingers: map[int]*input.TouchPoint{}}}
	r.resize(s)
	return r
}

// do works in Chromium alone.
func (r *rig) do(steps ...chromedp.Action[chromedp.Void]) {
	r.t.Helper()
	check(r.t, chromedp.Do(r.tab, steps...))
}

func call[P, R any](c *chromium, command cdp.Command[P, R], params P) {
	c.t.Helper()
	_, err := chromedp.Call(c.tab, command, params)
	check(c.t, err)
}

func (c *chromium) open(url string) { check(c.t, chromedp.Do(c.tab, chromedp.Navigate(url))) }

func (c *chromium) reload() { check(c.t, chromedp.Do(c.tab, chromedp.Reload())) }

func (c *chromium) beforeLoad(script string) {
	call(c, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
}

func (c *chromium) evaluate(script string) []byte {
	c.t.Helper()
	v, err := chromedp.Run(c.tab, chromedp.Evaluate[json.RawMessage](script))
	check(c.t, err)
	return v
}

func (c *chromium) resize(s screen) {
	options := []chromedp.EmulateViewportOption{chromedp.EmulateScale(s.density)}
	if s.touch {
		options = append(options, chromedp.EmulateMobile, chromedp.EmulateTouch, func(_ *emulation.SetDeviceMetricsOverrideParams, p *emulation.SetTouchEmulationEnabledParams) {
			p.MaxTouchPoints = 5
		})
	}
	check(c.t, chromedp.Do(c.tab, chromedp.EmulateViewport(s.width, s.height, options...)))
}

func (c *chromium) setKey(code string, down bool) {
	p := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyUp, Code: code, Key: cmp.Or(strings.Trim(typedBy(code), "\r"), code)}
	if down {
		p.Type, p.Text = input.DispatchKeyEventTypeKeyDown, typedBy(code)
	}
	call(c, input.DispatchKeyEvent, p)
}

func (c *chromium) clickAt(p point) { check(c.t, chromedp.Do(c.tab, chromedp.MouseClickXY(p.X, p.Y))) }

func (c *chromium) touchAt(finger int, at point) {
	kind := input.DispatchTouchEventTypeTouchStart
	if c.fingers[finger] != nil {
		kind = input.DispatchTouchEventTypeTouchMove
		defer func() { c.slid = time.Now() }()
	}
	c.fingers[finger] = &input.TouchPoint{X: at.X, Y: at.Y, ID: new(float64(finger))}
	call(c, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: slices.Collect(maps.Values(c.fingers))})
}

// Against what its description says, touchEnd takes the fingers that lift.
func (c *chromium) lift(finger int) {
	// A finger that lifts in mid-slide is a fling, and the next tap would only stop that.
	time.Sleep(time.Until(c.slid.Add(150 * time.Millisecond)))
	call(c, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{c.fingers[finger]}})
	delete(c.fingers, finger)
}

func (c *chromium) png() []byte {
	image, err := chromedp.Run(c.tab, chromedp.CaptureScreenshot())
	check(c.t, err)
	return image
}
