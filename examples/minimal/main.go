// Minimal is a tug of war for two. Give both players the server's URL.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/sim"
)

type World struct{ Pulls [2]int32 }
type Input struct{ Pull bool }

var Game = sim.Game[World, Input]{
	Name: "tug", Version: "2", TickRate: 60,
	Step: func(w *World, t *sim.Tick[Input]) {
		for slot, p := range t.Players {
			if p.Change == sim.Left { // for good: one who is Dropped may be back
				w.Pulls[1-slot%2] = w.Pulls[slot%2] + 10
			} else if p.Input.Pull {
				w.Pulls[slot%2]++
			}
		}
	},
	Over: func(w *World) bool { return max(w.Pulls[0]-w.Pulls[1], w.Pulls[1]-w.Pulls[0]) >= 10 },
}

func main() {
	url := strings.Join(os.Args[1:], "")
	c, err := client.Dial(context.Background(), url, Game, client.Config{Players: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	var pressed atomic.Bool
	go func() {
		for keys := bufio.NewScanner(os.Stdin); keys.Scan(); {
			pressed.Store(true)
		}
	}()
	for frame := (client.Frame[World]{}); !frame.Over; time.Sleep(time.Second / 60) {
		if frame, err = c.Update(Input{Pull: pressed.Swap(false)}); err != nil {
			log.Fatal(err)
		}
		if w := frame.Current; w != nil {
			lead := min(max(int(w.Pulls[c.Slot()%2]-w.Pulls[1-c.Slot()%2]), -10), 10)
			fmt.Printf("\rEnter pulls: you %so%s them", strings.Repeat("-", 10-lead), strings.Repeat("-", 10+lead))
		}
	}
	fmt.Printf("\nover after %d ticks, checksum %016x\n", c.Result().Ticks, c.Result().Checksum)
}
