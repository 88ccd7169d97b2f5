package server_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
)

// A server inside a program that makes the rooms and wants their results.
func ExampleListen() {
	s, err := server.Listen(server.Config{
		Address:          "127.0.0.1:0",
		OnlyCreatedRooms: true,
		Referees:         []server.Referee{server.NewReferee(arena.Game)},
		OnResult: func(r server.Result) {
			fmt.Println(r.Room, r.Outcome, "after", r.Ticks, "ticks with", len(r.Desyncs), "desyncs")
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Shutdown(context.Background())
	if err := s.CreateRoom("practice", server.RoomConfig{Players: 1, Ticks: 20}); err != nil {
		log.Fatal(err)
	}

	c, err := client.Dial(context.Background(), s.URL(), arena.Game, client.Config{Room: "practice"})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	for frame := (client.Frame[arena.World]{}); !frame.Over; time.Sleep(time.Second / 60) {
		if frame, err = c.Update(arena.Input{}); err != nil {
			log.Fatal(err)
		}
	}
	// Output: practice completed after 20 ticks with 0 desyncs
}

func ExampleNewToken() {
	key := []byte("in practice, from server.ReadKeyFile")
	s, err := server.Listen(server.Config{Address: "127.0.0.1:0", TokenKey: key})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	token, err := server.NewToken(key, server.Ticket{Room: "final", Player: "p1"}, time.Now().Add(time.Minute))
	if err != nil {
		log.Fatal(err)
	}
	_, err = client.Dial(context.Background(), s.URL(), arena.Game, client.Config{Room: "semifinal", Token: token})
	fmt.Println(errors.Unwrap(err))
	// Output: the token is for another room
}

// A program can admit players by its own sessions.
func ExampleRequest() {
	sessions := map[string]server.Ticket{"f3a9": {Room: "final", Player: "p1"}}
	s, err := server.Listen(server.Config{
		Address: "127.0.0.1:0",
		Admit: func(_ context.Context, r server.Request) (server.Ticket, error) {
			ticket, ok := sessions[r.Token]
			if !ok {
				return ticket, errors.New("please log in again")
			}
			return ticket, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	_, err = client.Dial(context.Background(), s.URL(), arena.Game, client.Config{Token: "0000"})
	fmt.Println(errors.Unwrap(err))
	// Output: please log in again
}

func ExampleLimits() {
	s, err := server.Listen(server.Config{Address: "127.0.0.1:0", Limits: server.Limits{Rooms: 1}})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	fmt.Println(s.CreateRoom("duel", server.RoomConfig{}))
	fmt.Println(s.CreateRoom("siege", server.RoomConfig{Players: 8, Policy: server.Wait}))
	fmt.Println(s.Stats().Rooms)
	// Output:
	// <nil>
	// the server is at its limit of 1 rooms
	// 1
}

func ExampleServer_Handler() {
	s, err := server.Listen(server.Config{Address: "127.0.0.1:0"})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	answer := httptest.NewRecorder()
	s.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/readyz", nil))
	fmt.Print(answer.Code, " ", answer.Body)
	// Output: 200 ok
}
