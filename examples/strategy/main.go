// Strategy plays a battle of 10,000 units between eight bots, without a
// picture. It shows what a large game needs: pure lockstep, commands in place
// of input, read-only data in the game's identity, and a player who joins late.
//
//	go run ./examples/strategy [-ticks 225]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/sim"
)

// lateJoin is the tick after which the last player connects.
const lateJoin = tickRate

func main() {
	ticks := flag.Int64("ticks", 15*tickRate, "length of the match, at 15 ticks a second")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *ticks); err != nil {
		fmt.Fprintln(os.Stderr, "strategy:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, out io.Writer, ticks int64) error {
	if ticks < 3*lateJoin {
		return fmt.Errorf("the late join needs a match of at least %d ticks", 3*lateJoin)
	}
	game, err := newGame(unitsJSON)
	if err != nil {
		return err
	}
	srv, err := server.Listen(server.Config{
		Address: "127.0.0.1:0",
		Room:    server.RoomConfig{Players: players - 1, Slots: players, Ticks: ticks, Policy: server.Wait},
	})
	if err != nil {
		return err
	}
	defer srv.Close()

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	underWay, start := context.WithCancel(ctx)
	defer start()
	var lines [players]string
	var wg sync.WaitGroup
	for i := range players {
		wg.Go(func() {
			if i == players-1 {
				<-underWay.Done()
			}
			slot, line, err := play(ctx, srv.URL(), game, start)
			if err != nil {
				fail(err)
				return
			}
			lines[slot] = line
		})
	}
	wg.Wait()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	for _, line := range lines {
		fmt.Fprintln(out, line)
	}
	return nil
}

// play is one player's program. It calls underWay from tick lateJoin on.
func play(ctx context.Context, url string, game sim.Game[World, Input], underWay func()) (slot int, summary string, err error) {
	c, err := client.Dial(ctx, url, game, client.Config{Lockstep: true})
	if err != nil {
		return 0, "", err
	}
	defer c.Close()

	slot = c.Slot()
	bot := general{slot: uint8(slot), rand: sim.NewRand(uint64(slot))}
	first := int64(-1)
	for range time.Tick(time.Second / 60) {
		frame, err := c.Update(Input{})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return 0, "", err
		}
		if frame.Current != nil && first < 0 {
			first = frame.Tick
		}
		if frame.Over {
			army := frame.Current.Armies[slot]
			summary = fmt.Sprintf("slot %d: ticks %d to %d, %d orders, %d losses, %d units in the world, checksum %016x",
				slot, first, frame.Tick, army.Orders, army.Losses, frame.Current.Units.Len(), sim.Checksum(frame.Current))
			break
		}
		if frame.Tick >= lateJoin {
			underWay()
		}
		for _, o := range bot.orders(frame.Current, frame.Tick) {
			if err := c.Send(o.encode()); err != nil {
				return 0, "", err
			}
		}
	}
	return slot, summary, nil
}
