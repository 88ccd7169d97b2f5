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
	"encoding/json"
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

// party is who plays at this screen. It outlasts a reload.
type party struct {
	Players []brawl.Profile
	SeatKey string // of the seats to take back, if there are any
}

func main() {
	p, here := newPage(), party{Players: []brawl.Profile{newcomer()}}
	_ = json.Unmarshal([]byte(js.Global().Call("storedParty").String()), &here) // a new tab has none
	var c *connection
	web.Listen(js.Global(), "pagehide", func(js.Value) {
		if c != nil && c.Roster().Phase == client.Ended {
			go c.Close() // no key works now, and the room need not wait for this tab
		} else if c != nil {
			here.SeatKey = c.SeatKey()
			go c.Suspend()
		}
		text, _ := json.Marshal(here)
		js.Global().Call("storeParty", string(text))
	})
	for {
		c = title(p, &here)
		err := play(p, c, here.Players)
		go c.Close()
		c = nil
		if e, ok := errors.AsType[*client.Error](err); ok && e.Code == client.Shutdown {
			err = errors.New("the server was stopped")
		} else if errors.Is(err, client.ErrClosed) { // the browser kept the page for its Back button
			continue
		}
		p.complain(err)
	}
}

// title shows the first screen until there is a client for the party.
func title(p *page, here *party) *connection {
	type answer struct {
		client *connection
		err    error
	}
	var opening chan answer // nil unless a client is on its way
	_, offline := web.Query("offline")
	for {
		_, orders := p.nextFrame(len(here.Players))
		select {
		case a := <-opening:
			if here.SeatKey == "" { // seats that are gone, or another tab's, are no news
				p.complain(a.err)
			}
			opening, here.SeatKey = nil, ""
			if a.err == nil {
				return a.client
			}
		default:
		}
		if here.SeatKey != "" {
			orders = []order{{verb: "online"}}
		}
		for _, o := range orders {
			switch {
			case opening != nil:
			case o.verb == "couch" && len(here.Players) == brawl.Seats:
				here.Players = here.Players[:1]
			case o.verb == "couch":
				here.Players = append(here.Players, newcomer())
			case o.verb == "online" || o.verb == "offline" || o.verb == "training":
				opening = make(chan answer, 1)
				go func() { // Dial waits for the server, and the frames must go on
					c, err := open(o.verb, here)
					opening <- answer{c, err}
				}()
			}
		}
		p.showTitle(len(here.Players), offline, opening != nil)
		p.backdrop.show(p, 0)
	}
}

// open returns a client in a lobby. Nothing after it needs to know whether there is a server.
func open(mode string, here *party) (*connection, error) {
	cfg := client.Config{Lobby: true, Slots: brawl.Seats}
	for _, profile := range here.Players {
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
		cfg.Players, cfg.Delay, cfg.SeatKey = 1, 2, here.SeatKey
		return client.Dial(context.Background(), found.Get("url").String(), brawl.Game, cfg)
	}
	return client.Local(brawl.Game, cfg)
}
