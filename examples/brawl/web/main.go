//go:build js

// Web is brawl in a web page. It is built with GOOS=js GOARCH=wasm, and loaded by the
// files in the folder static. To play it, run
//
//	go run ./cmd/client web --game brawl
//
// This package has all that concerns the engine, and package art all that is drawn and heard.
package main

import (
	"context"
	"errors"
	"strconv"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/net/client"
)

type (
	connection = client.Client[brawl.World, brawl.Input]
	frame      = client.Frame[brawl.World]
)

func main() {
	p := newPage()
	var c *connection
	// Without a goodbye the server would hold the seat of a tab that was closed.
	web.Listen(js.Global(), "pagehide", func(js.Value) {
		if c != nil {
			go c.Close()
		}
	})
	for players := []brawl.Profile{newcomer()}; ; {
		c, players = title(p, players)
		err := play(p, c, players)
		go c.Close()
		c = nil
		if e, ok := errors.AsType[*client.Error](err); ok && e.Code == client.Shutdown {
			err = errors.New("the server was stopped")
		}
		p.complain(err)
	}
}

// title shows the first screen until there is a client for so many players.
func title(p *page, players []brawl.Profile) (*connection, []brawl.Profile) {
	type answer struct {
		client *connection
		err    error
	}
	var opening chan answer // nil unless a client is on its way
	_, offline := web.Query("offline")
	for {
		_, orders := p.nextFrame(len(players))
		select {
		case a := <-opening:
			opening = nil
			p.complain(a.err)
			if a.err == nil {
				return a.client, players
			}
		default:
		}
		for _, o := range orders {
			switch {
			case opening != nil:
			case o.verb == "couch" && len(players) == brawl.Seats:
				players = players[:1]
			case o.verb == "couch":
				players = append(players, newcomer())
			case o.verb == "online" || o.verb == "offline" || o.verb == "training":
				opening = make(chan answer, 1)
				go func() { // Dial waits for the server, and the frames must go on
					c, err := open(o.verb, players)
					opening <- answer{c, err}
				}()
			}
		}
		p.showTitle(len(players), offline, opening != nil)
		p.backdrop.show(p, 0)
	}
}

// open returns a client in a lobby. Nothing after it needs to know whether there is a server.
func open(mode string, players []brawl.Profile) (*connection, error) {
	cfg := client.Config{Lobby: true, Slots: brawl.Seats}
	for _, profile := range players {
		cfg.Profiles = append(cfg.Profiles, profile.String())
	}
	switch mode {
	case "training":
		cfg.Settings = brawl.Settings{Training: true, Fighters: 2, Bots: brawl.Dummy}.Bytes()
	case "offline":
		text, _ := web.Query("bots")
		if bots, err := strconv.Atoi(text); err == nil {
			cfg.Settings = brawl.Settings{Fighters: int8(1 + min(max(bots, 1), brawl.Seats-1))}.Bytes()
		}
	default:
		found := web.Wait(func(done js.Func) { js.Global().Call("findServer", done) })
		if problem := found.Get("problem"); problem.Truthy() {
			return nil, errors.New(problem.String())
		}
		// Two ticks of delay are hardly felt, and make every rollback that much shallower.
		cfg.Players, cfg.Delay = 1, 2
		return client.Dial(context.Background(), found.Get("url").String(), brawl.Game, cfg)
	}
	return client.Local(brawl.Game, cfg)
}
