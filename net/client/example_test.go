package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/sim"
)

type World struct{ Ticks, Orders int32 }

type Input struct{ Fire bool }

var Game = sim.Game[World, Input]{
	Name: "counter", Version: "1", TickRate: 60,
	Step: func(w *World, t *sim.Tick[Input]) {
		w.Ticks++
		w.Orders += int32(len(t.Commands))
	},
	Over: func(w *World) bool { return w.Orders == 1 },
}

// startServer stands in for a server that runs elsewhere.
func startServer() *server.Server {
	s, err := server.Listen(server.Config{Address: "127.0.0.1:0"})
	if err != nil {
		log.Fatal(err)
	}
	return s
}

// A whole game loop. This match is over once a command has been applied.
func ExampleDial() {
	s := startServer()
	defer s.Close()

	c, err := client.Dial(context.Background(), s.URL(), Game, client.Config{Players: 1})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	for frame := (client.Frame[World]{}); !frame.Over; time.Sleep(time.Second / 60) {
		if frame, err = c.Update(Input{Fire: true}); err != nil {
			log.Fatal(err)
		}
		for _, e := range frame.Events {
			if e.Kind == client.Joined {
				fmt.Println("slot", e.Slot, "joined on tick", e.Tick)
				if err := c.Send([]byte("surrender")); err != nil {
					log.Fatal(err)
				}
			}
		}
		// Draw frame.Previous and frame.Current here, mixed by frame.Blend.
	}
	fmt.Println(c.Result().Outcome, "with", c.Stats().Desyncs, "desyncs")
	// Output:
	// slot 0 joined on tick 1
	// completed with 0 desyncs
}

func ExampleError() {
	s := startServer()
	defer s.Close()
	first, err := client.Dial(context.Background(), s.URL(), Game, client.Config{Slots: 1})
	if err != nil {
		log.Fatal(err)
	}
	defer first.Close()

	_, err = client.Dial(context.Background(), s.URL(), Game, client.Config{})
	if e, ok := errors.AsType[*client.Error](err); ok && e.Code == client.Full {
		fmt.Println("try another room")
	}
	// Output: try another room
}

// A player who joins a running match has no world to draw at first.
func ExampleClient_Progress() {
	s := startServer()
	defer s.Close()
	first, err := client.Dial(context.Background(), s.URL(), Game, client.Config{Players: 1, Slots: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer first.Close()
	for ; first.Stats().Agreed < 90; time.Sleep(time.Second / 60) {
		if _, err := first.Update(Input{}); err != nil {
			log.Fatal(err)
		}
	}

	c, err := client.Dial(context.Background(), s.URL(), Game, client.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	fmt.Println(caption(c.Progress()))
	for frame := (client.Frame[World]{}); frame.Current == nil || c.Progress().Stage != ""; time.Sleep(time.Second / 60) {
		if _, err := first.Update(Input{}); err != nil { // it supplies the world
			log.Fatal(err)
		}
		if frame, err = c.Update(Input{}); err != nil {
			log.Fatal(err)
		}
		// Draw caption(c.Progress()) here.
	}
	fmt.Println("in slot", c.Slot())
	// Output:
	// fetching
	// in slot 1
}

func caption(p client.Progress) string {
	if p.Total == 0 {
		return string(p.Stage)
	}
	return fmt.Sprintf("%s: %d%%", p.Stage, 100*p.Done/p.Total)
}
