// Backend prints the result of each match of Coins that a server posts to it.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/lockstep/lockstep/net/server"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "address to take results at")
	flag.Parse()
	key, err := server.ReadKeyFile("result.key")
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result, err := server.ReadResult(r, key)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		var world struct{ Runners *[2]struct{ Score int32 } }
		if json.Unmarshal(result.World, &world) != nil || world.Runners == nil {
			fmt.Printf("match %s: %s, with no scores\n", result.Match, result.Outcome)
			return
		}
		fmt.Printf("match %s: %s, A %d, B %d (%s)\n", result.Match, result.Outcome, world.Runners[0].Score, world.Runners[1].Score, result.Basis)
	})))
}
