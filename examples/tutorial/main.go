// Coins is a game in the terminal: knock the coins to the far wall.
// Give it a server's URL to play online, or none to play against a bot.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/lockstep/lockstep/net/client"
)

func main() {
	seconds := flag.Int64("seconds", 60, "length of the match")
	flag.Parse()
	if err := play(flag.Arg(0), *seconds); err != nil {
		log.Fatal(err)
	}
}

func open(url string, wish client.Config) (*client.Client[World, Input], error) {
	if url == "" {
		return client.Local(Game, wish)
	}
	return client.Dial(context.Background(), url, Game, wish)
}

func play(url string, seconds int64) error {
	c, err := open(url, client.Config{Players: 2, Ticks: seconds * tickRate})
	if err != nil {
		return err
	}
	defer c.Close()
	fmt.Println("\x1b[H\x1b[JWaiting for the other player.")

	// A raw terminal hands over each key at once.
	if normal, err := term.MakeRaw(int(os.Stdin.Fd())); err == nil {
		defer term.Restore(int(os.Stdin.Fd()), normal)
	}
	keys := readKeys()
	directions := map[byte]Input{'w': {Y: -1}, 'a': {X: -1}, 's': {Y: 1}, 'd': {X: 1}}

	var in Input
	for frames := time.Tick(time.Second / 60); ; {
		select {
		case key := <-keys:
			if key == 'q' || key == 3 { // 3 is Ctrl-C
				return nil
			}
			in = directions[key]
		case <-frames:
			frame, err := c.Update(in)
			if err != nil {
				return err
			}
			if frame.Current != nil {
				draw(frame.Current, c.Slot())
			}
			if frame.Over {
				r := c.Result()
				fmt.Printf("over after %d ticks, checksum %016x, %d desyncs\r\n", r.Ticks, r.Checksum, len(r.Desyncs))
				return nil
			}
		}
	}
}
