package client_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func join(s *server.Server, cfg client.Config) *client.Client[World, Input] {
	c, err := client.Dial(context.Background(), s.URL(), Game, cfg)
	check(err)
	return c
}

// The first player asks for a lobby, and so is its host.
func ExampleClient_SetReady() {
	s := startServer()
	defer s.Close()
	c := join(s, client.Config{Lobby: true, Players: 1, Ticks: 5})
	defer c.Close()

	check(c.SetProfile(0, "Ann"))
	check(c.SetSettings([]byte("bog")))
	check(c.SetReady(true))
	for frame := (client.Frame[World]{}); !frame.Over; time.Sleep(time.Second / 60) {
		var err error
		frame, err = c.Update(Input{})
		check(err)
	}
	fmt.Printf("%s played on %s\n", c.Match().Profile(0).Claimed, c.Match().Settings)
	// Output: Ann played on bog
}

func ExampleLook() {
	s := startServer()
	defer s.Close()
	host := join(s, client.Config{Room: "friday", Lobby: true, Settings: []byte("bog"), Profiles: []string{"Ann"}})
	defer host.Close()

	room, err := client.Look(context.Background(), s.URL(), Game, client.Config{Room: "friday"})
	check(err)
	fmt.Printf("%s on %q\n", room.Phase, room.Settings)
	for slot, seat := range room.Seats {
		fmt.Printf("%d: %s %q\n", slot, seat.State, seat.Profile.Claimed)
	}
	// Output:
	// lobby on "bog"
	// 0: waiting "Ann"
	// 1: free ""
}

// Two players share a machine. The second one's command ends the match.
func ExampleClient_UpdateAll() {
	s := startServer()
	defer s.Close()
	c := join(s, client.Config{LocalPlayers: 2})
	defer c.Close()

	for frame := (client.Frame[World]{}); !frame.Over; time.Sleep(time.Second / 60) {
		var err error
		frame, err = c.UpdateAll([]Input{{Fire: true}, {Fire: false}})
		check(err)
		for _, e := range frame.Events {
			if e.Kind == client.Joined && e.Slot == c.LocalSlots()[1] {
				check(c.SendFor(1, []byte("surrender")))
			}
		}
	}
	fmt.Println(c.LocalSlots(), c.Result().Outcome)
	// Output: [0 1] completed
}

func ExampleClient_Say() {
	s := startServer()
	defer s.Close()
	ann := join(s, client.Config{Lobby: true})
	defer ann.Close()
	bob := join(s, client.Config{})
	defer bob.Close()

	check(ann.Say("which map?"))
	for ; ; time.Sleep(time.Second / 60) {
		frame, err := bob.Update(Input{})
		check(err)
		for _, e := range frame.Events {
			if e.Kind == client.Message {
				fmt.Printf("slot %d says %q\n", e.Slot, e.Text)
				return
			}
		}
	}
	// Output: slot 0 says "which map?"
}

func ExampleClient_Rematch() {
	s, err := server.Listen(server.Config{Address: "127.0.0.1:0", Room: server.RoomConfig{Rematch: true}})
	check(err)
	defer s.Close()
	c := join(s, client.Config{Players: 1, Ticks: 5})
	defer c.Close()

	for played := 0; played < 2; time.Sleep(time.Second / 60) {
		frame, err := c.Update(Input{})
		check(err)
		if !frame.Over {
			continue
		}
		played++
		fmt.Println("match", played, c.Result().Outcome)
		if played < 2 {
			check(c.Rematch())
		}
	}
	// Output:
	// match 1 completed
	// match 2 completed
}

func ExampleClient_SeatKey() {
	s := startServer()
	defer s.Close()
	ann, bob := join(s, client.Config{Slots: 4}), join(s, client.Config{})
	defer ann.Close()

	key := bob.SeatKey() // store it where the next run will find it
	check(bob.Suspend()) // or crash

	bob = join(s, client.Config{SeatKey: key})
	defer bob.Close()
	fmt.Println("back in slot", bob.Slot())
	// Output: back in slot 1
}
