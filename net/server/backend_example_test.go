package server_test

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
)

// The backend keeps its private key, and the server fetches the public one.
func ExampleConfig_jwks() {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		log.Fatal(err)
	}
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kid":"k1","kty":"OKP","crv":"Ed25519","x":%q}]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	defer backend.Close()

	s, err := server.Listen(server.Config{
		Address:   "127.0.0.1:0",
		TokenJWKS: backend.URL, TokenIssuer: "https://id.example.com", TokenAudience: "game",
	})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()

	unsigned := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{
		"iss": "https://id.example.com", "aud": "game", "exp": time.Now().Add(time.Minute).Unix(),
		"room": "final", "sub": "p1", "role": "player",
	})
	unsigned.Header["kid"] = "k1"
	token, err := unsigned.SignedString(private)
	if err != nil {
		log.Fatal(err)
	}
	c, err := client.Dial(context.Background(), s.URL(), arena.Game, client.Config{Token: token})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	fmt.Println("admitted to slot", c.Slot())
	// Output: admitted to slot 0
}

// A backend takes the results that its servers post.
func ExampleReadResult() {
	key := []byte("in practice, from server.ReadKeyFile")
	store := func(r server.Result) error {
		_, err := fmt.Println(r.Room, r.Outcome, "after", r.Ticks, "ticks")
		return err
	}
	handler := func(w http.ResponseWriter, r *http.Request) {
		result, err := server.ReadResult(r, key)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		// The store must ignore a result whose Match it has already.
		if store(result) != nil {
			http.Error(w, "try again", http.StatusServiceUnavailable)
		}
	}
	backend := httptest.NewServer(http.HandlerFunc(handler))
	defer backend.Close()

	s, err := server.Listen(server.Config{Address: "127.0.0.1:0", ResultURL: backend.URL, ResultKey: key})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Shutdown(context.Background())
	c, err := client.Dial(context.Background(), s.URL(), arena.Game, client.Config{Room: "practice", Players: 1, Ticks: 10})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	for frame := (client.Frame[arena.World]{}); !frame.Over; time.Sleep(time.Second / 60) {
		if frame, err = c.Update(arena.Input{}); err != nil {
			log.Fatal(err)
		}
	}
	// Output: practice completed after 10 ticks
}

// A matchmaker seats two players who share a machine, and vouches for their team.
func ExampleTicket() {
	key := []byte("in practice, from server.ReadKeyFile")
	ticket := server.Ticket{Room: "final", Player: "p1", Slot: 2, FixedSlot: true, LocalPlayers: 2, Profile: `{"team":"red"}`}
	_, err := server.NewToken(key, ticket, time.Now().Add(time.Minute))
	fmt.Println(err)

	ticket.Slot = 63
	_, err = server.NewToken(key, ticket, time.Now().Add(time.Minute))
	fmt.Println(err)
	// Output:
	// <nil>
	// 2 local players from slot 63 go past the last slot, 63
}
