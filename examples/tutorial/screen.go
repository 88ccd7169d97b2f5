package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/lockstep/lockstep/fixed"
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
	put := func(p fixed.Vector2, picture string) {
		row := min(max(int(p.Y.Round().Int()), 0), height-1)
		column := min(max(int((2*p.X).Round().Int())-1, 0), 2*width-len(picture))
		copy(field[row*stride+column:], picture)
	}
	for coin := range ecs.Query(&w.Coins) {
		put(w.Scene.Center(coin), "($)")
	}
	put(w.Runners[0].Position, "[A>")
	put(w.Runners[1].Position, "<B]")
	fmt.Printf("\x1b[H%sA %d, B %d. You are %c. WASD runs, Q quits.\x1b[J\r\n",
		field, w.Runners[0].Score, w.Runners[1].Score, 'A'+me)
}
