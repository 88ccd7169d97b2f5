//go:build js

// Browser is arena in a web page. It is built with GOOS=js GOARCH=wasm, and
// loaded by the files in the folder static. To play it, run
//
//	go run ./cmd/client web
package main

import (
	"errors"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
)

type (
	arenaClient = client.Client[arena.World, arena.Input]
	frame       = client.Frame[arena.World]
)

// page is what lasts from one connection to the next.
type page struct {
	controls *controls
	hud      *hud
	training *training    // nil online
	client   *arenaClient // nil between connections
}

func main() {
	p := &page{controls: newControls(), hud: newHUD()}
	// The browser would close the connection as for a player who leaves, but this may be a reload.
	web.Listen(js.Global(), "pagehide", func(js.Value) {
		if p.client != nil {
			go p.client.Suspend()
		}
	})
	for {
		again := p.visit()
		p.controls.SetPlaying(false)
		for !again {
			web.NextFrame()
			again = p.controls.read().Pressed.Has(retry)
		}
	}
}

// visit joins the match and plays for as long as it can. Then it tells the player
// why it has stopped, or reports that it should be called again at once.
func (p *page) visit() (again bool) {
	p.hud.announce("Connecting", "")
	var c *arenaClient
	var err error
	if p.training, err = newTraining(); p.training != nil {
		c = p.training.client
	} else if err == nil {
		found := web.Wait(func(done js.Func) { js.Global().Call("findServer", done) })
		if problem := found.Get("problem"); problem.Truthy() {
			p.hud.halt("The server is gone", problem.String())
			return false
		}
		c, err = join(found.Get("url").String(), client.Config{Transport: client.Transport(found.Get("transport").String())})
	}
	if err != nil {
		p.hud.halt("Cannot join", err.Error())
		return false
	}
	p.client = c
	defer func() {
		p.client = nil
		go c.Close()
	}()

	started, err := p.play(c)
	e, _ := errors.AsType[*client.Error](err)
	switch r := c.Result(); {
	case err == nil:
		storeSeat("")
		p.hud.end(r.Outcome)
	case r.Ticks > 0: // the room has a result, but this page does not have its world
		p.hud.halt("The match is over", err.Error())
	case e != nil && e.Code == client.Shutdown:
		p.hud.end(client.Stopped)
	default:
		p.hud.halt("Disconnected", err.Error())
		// A tab that slept for too long, or that the browser has kept for its Back button, tries again.
		slept := errors.Is(err, client.ErrClosed) || e != nil && (e.Code == client.Timeout || e.Code == client.Gone)
		return started && slept
	}
	return false
}

// play draws frames until the match is over or the client fails.
func (p *page) play(c *arenaClient) (started bool, err error) {
	hits := rollback.NewEffects(arena.Hits, rollback.All)
	c.Watch(hits)
	c.Watch(rollback.OnConfirmed(p.hud.confirm))
	scene, lobby := newScene(c.Slot()), lobby{}
	p.hud.begin(c.Slot(), p.training != nil)
	for f := (frame{}); ; {
		now := web.NextFrame()
		controls := p.controls.read()
		inputs := []arena.Input{p.controls.input(controls, scene.bearing)}
		if p.training != nil {
			inputs = p.training.appendInputs(inputs, &f)
		}
		if f, err = c.UpdateAll(inputs); err != nil {
			return started, err
		}
		if f.Current != nil {
			started = true
			stats, news := c.Stats(), hits.Drain()
			scene.draw(now, &f, &stats, news)
			p.hud.update(now, &f, &stats, c.Progress(), news)
			err = p.obey(controls.Pressed, f.Paused)
		} else if progress := c.Progress(); progress.Stage != "" {
			p.hud.announce("Joining", describe(progress))
		} else {
			p.hud.announce("Waiting for the match", lobby.update(now, c))
		}
		p.controls.SetPlaying(started)
		if f.Over || err != nil {
			return started, err
		}
	}
}

// obey does what the buttons ask that are no part of the game's input.
func (p *page) obey(pressed web.Buttons, paused bool) error {
	switch {
	case pressed.Has(pause) && paused:
		p.client.Resume()
	case pressed.Has(pause):
		p.client.Pause()
	case p.training != nil:
		return p.training.press(pressed)
	}
	return nil
}
