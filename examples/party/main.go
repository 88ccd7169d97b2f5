// Party is a race for up to four, with a lobby, maps, chat and rematches. Give
// each machine the URL of a server that runs with --rematch, and a name for each
// of its players:
//
//	party URL Ann Bob
//	party URL Cy
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/lockstep/lockstep/net/client"
)

func main() {
	log.SetFlags(0)
	tokenFile := flag.String("token-file", "", "read a join token from `FILE`")
	flag.Parse()
	if flag.NArg() < 2 {
		log.Fatal("usage: party [-token-file FILE] URL NAME...")
	}
	cfg := client.Config{Lobby: true, Players: 2, Slots: lanes, Profiles: flag.Args()[1:]}
	if *tokenFile != "" {
		var err error
		if cfg.Token, err = client.ReadTokenFile(*tokenFile); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(help)
	if err := play(context.Background(), flag.Arg(0), cfg, newTerminal(os.Stdin, os.Stdout)); err != nil {
		log.Fatal(err)
	}
}
