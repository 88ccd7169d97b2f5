// Strategy plays a battle between eight bots on a map with passes. It shows what a
// large game needs: pure lockstep, commands in place of input, paths, crowds and
// spatial queries, read-only data in the game's identity, and a player who joins late.
//
//	go run ./examples/strategy -save battle.save -picture battle.png
//	go run ./examples/strategy -load battle.save
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
)

type options struct {
	ticks               int64
	army                int
	speed               float64
	load, save, picture string
}

func main() {
	var o options
	flag.Int64Var(&o.ticks, "ticks", 15*tickRate, "ticks to play, at 15 a second")
	flag.IntVar(&o.army, "army", 250, "soldiers in each army of a new match, up to 1250")
	flag.Float64Var(&o.speed, "speed", 1, "play this many times as fast, from 0.25 to 4")
	flag.StringVar(&o.load, "load", "", "go on with the match that was saved in `FILE`")
	flag.StringVar(&o.save, "save", "", "save the last tick in `FILE`")
	flag.StringVar(&o.picture, "picture", "", "draw the last tick in `FILE`, as a PNG")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, o); err != nil {
		fmt.Fprintln(os.Stderr, "strategy:", err)
		os.Exit(2)
	}
}
