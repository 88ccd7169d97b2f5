package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/lockstep/lockstep/sim/ecs"
)

// readKeys delivers the bytes that are typed.
func readKeys() <-chan byte {
	keys := make(chan byte)
	go func() {
		for b := make([]byte, 1); ; keys <- b[0] {
			if _, err := os.Stdin.Read(b); err != nil {
				return
			}
		}
	}()
	return keys
}

func draw(w *World, me int) {
	const stride = 2*width + len("\r\n")
	field := []byte(strings.Repeat(strings.Repeat(". ", width)+"\r\n", height))
	put := func(body ecs.Entity, picture string) {
		p := w.Scene.Center(body)
		row := min(max(int(p.Y.Round().Int()), 0), height-1)
		column := min(max(int((2*p.X).Round().Int())-1, 0), 2*width-len(picture))
		copy(field[row*stride+column:], picture)
	}
	for coin := range ecs.Query(&w.Coins) {
		put(coin, "($)")
	}
	put(w.Runners[0], "[A>")
	put(w.Runners[1], "<B]")
	fmt.Printf("\x1b[H%sA %d, B %d. You are %c. WASD runs, Q quits.\x1b[J\r\n",
		field, w.Scores[0], w.Scores[1], 'A'+me)
}
