//go:build js

// Browser is arena in a web page. It is built with GOOS=js GOARCH=wasm, and
// loaded by the files in the folder static. To play it, run
//
//	go run ./cmd/client web
package main

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
)

type frame = client.Frame[arena.World]

// page is what lasts from one connection to the next.
type page struct {
	controls *controls
	hud      *hud
	training *training                                // nil online
	client   *client.Client[arena.World, arena.Input] // nil between connections
}

func main() {
	p := &page{controls: newControls(), hud: newHUD()}
	// Without a goodbye the server would hold the slot of a tab that was closed.
	web.Listen(js.Global(), "pagehide", func(js.Value) {
		if p.client != nil {
			go p.client.Close()
		}
	})
	for {
		if title, detail, again := p.visit(); !again {
			p.hud.halt(title, detail)
			web.Wait(func(done js.Func) { web.ByID("retry").Set("onclick", done) })
		}
	}
}

// visit joins the match and plays for as long as it can. It returns what to
// tell the player, or that it should be called again at once.
func (p *page) visit() (title, detail string, again bool) {
	p.hud.announce("Connecting", "")
	var c *client.Client[arena.World, arena.Input]
	var err error
	if p.training, err = newTraining(); p.training != nil {
		c = p.training.client
	} else if err == nil {
		found := web.Wait(func(done js.Func) { js.Global().Call("findServer", done) })
		if problem := found.Get("problem"); problem.Truthy() {
			return "The server is gone", problem.String(), false
		}
		cfg := client.Config{Transport: client.Transport(found.Get("transport").String())}
		c, err = client.Dial(context.Background(), found.Get("url").String(), arena.Game, cfg)
	}
	if err != nil {
		return "Cannot join", err.Error(), false
	}
	p.client = c
	defer func() {
		p.client = nil
		go c.Close()
	}()

	p.hud.announce("Waiting for the match", "")
	started, err := p.play(c)
	r := c.Result()
	if err == nil {
		return "The match is over", fmt.Sprintf("%s after %d ticks, with checksum %016x.", outcomes[r.Outcome], r.Ticks, r.Checksum), false
	}
	if r.Ticks > 0 { // the room has a result, but this page does not have its world
		return "The match is over", err.Error(), false
	}
	e, _ := errors.AsType[*client.Error](err)
	if e != nil && e.Code == client.Shutdown {
		return "The match is over", outcomes[client.Stopped] + ".", false
	}
	// A tab that slept for too long has lost its slot, but may take a new one.
	slept := errors.Is(err, client.ErrClosed) || e != nil && (e.Code == client.Timeout || e.Code == client.Gone)
	return "Disconnected", err.Error(), started && slept
}

var outcomes = map[client.Outcome]string{
	client.Completed: "It was completed",
	client.Undecided: "It ended undecided",
	client.Abandoned: "The players left",
	client.Stopped:   "The server was stopped",
	client.Crashed:   "The game crashed on the server",
}

// play draws frames until the match is over or the client fails.
func (p *page) play(c *client.Client[arena.World, arena.Input]) (started bool, err error) {
	hits := rollback.NewEffects(arena.Hits, rollback.All)
	c.Watch(hits)
	scene := newScene(c.Slot())
	p.hud.begin(c.Slot(), p.training != nil)
	for f := (frame{}); ; {
		now := web.NextFrame()
		inputs := []arena.Input{p.controls.input(scene.bearing)}
		if p.training != nil {
			inputs = p.training.appendInputs(inputs, &f)
		}
		if f, err = c.UpdateAll(inputs); err != nil {
			return started, err
		}
		switch code := p.controls.takeCommand(); {
		case code == "KeyP" && f.Paused:
			c.Resume()
		case code == "KeyP":
			c.Pause()
		case p.training != nil:
			if err := p.training.press(code); err != nil {
				return started, err
			}
		}
		if f.Current != nil {
			started = true
			stats, news := c.Stats(), hits.Drain()
			scene.draw(now, &f, &stats, news)
			p.hud.update(now, &f, &stats, c.Progress(), news)
		} else if progress := c.Progress(); progress.Stage != "" {
			p.hud.announce("Joining", describe(progress))
		}
		if f.Over {
			return started, nil
		}
	}
}
