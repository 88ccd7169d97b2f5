package server_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/sim"
)

// A moderator looks through the rooms, and throws a player out.
func ExampleServer_Kick() {
	s, err := server.Listen(server.Config{
		Address: "127.0.0.1:0",
		Admit: func(context.Context, server.Request) (server.Ticket, error) {
			return server.Ticket{Room: "final", Player: "p1"}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	if err := s.CreateRoom("final", server.RoomConfig{Lobby: true}); err != nil {
		log.Fatal(err)
	}
	c, err := client.Dial(context.Background(), s.URL(), arena.Game, client.Config{Profiles: []string{"admin"}})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	for _, room := range s.Rooms() {
		for _, p := range room.Players {
			if p.Profile.Claimed == "admin" {
				fmt.Println(room.Name, p.ID, s.Kick(room.Name, p.Slot, "that name is not yours"))
			}
		}
	}
	_, err = client.Dial(context.Background(), s.URL(), arena.Game, client.Config{})
	fmt.Println(errors.Unwrap(err))
	// Output:
	// final p1 <nil>
	// that name is not yours
}

// A tournament's program picks the map, starts without those who are late, and calls time.
func ExampleServer_Start() {
	var s *server.Server // from Listen, with players in the lobby of "final"
	if err := errors.Join(s.SetSettings("final", []byte("bog")), s.SetSpeed("final", 2), s.Start("final")); err != nil {
		log.Print(err)
	}
	// Later:
	if err := s.End("final", "time is up"); err != nil {
		log.Print(err)
	}
}

func ExampleMessage() {
	s, err := server.Listen(server.Config{OnMessage: func(m server.Message) (string, error) {
		if strings.Contains(m.Text, "://") {
			return "", errors.New("no links, please")
		}
		return strings.ToValidUTF8(m.Text, "?"), nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
}

// With a referee, the program has all of the final world, and not only its plain fields.
func ExampleResult_snapshot() {
	s, err := server.Listen(server.Config{
		Referees: []server.Referee{server.NewReferee(arena.Game)},
		OnResult: func(r server.Result) {
			w := new(arena.World)
			if err := sim.Decode(w, r.Snapshot); err != nil {
				log.Printf("match %s has no final world: %v", r.Match, err)
				return
			}
			log.Printf("match %s left %d asteroids", r.Match, w.Asteroids.Len())
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
}
