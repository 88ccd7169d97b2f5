package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

// lateJoin is the number of ticks after which the last player connects.
const lateJoin = tickRate

var names = [players]string{"Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Oak", "Yew"}

// run is the server and all eight players, in one process.
func run(ctx context.Context, out io.Writer, o options) error {
	r, err := newRules(unitsJSON)
	if err != nil {
		return err
	}
	opening, err := o.opening()
	if err != nil {
		return err
	}
	srv, err := server.Listen(server.Config{
		Address: "127.0.0.1:0",
		Room:    server.RoomConfig{Players: players - 1, Slots: players, Policy: server.Wait, AllowSaves: true, Speed: o.speed},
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
	for i, name := range names {
		var cfg client.Config
		var keep options
		switch i {
		case 0: // it opens the room, and writes the files
			cfg, keep = opening, o
		case players - 1:
			<-underWay.Done()
		}
		cfg.Lockstep, cfg.Profiles = true, []string{name}
		c, err := client.Dial(ctx, srv.URL(), r.game(), cfg)
		if err != nil {
			fail(err)
			break
		}
		wg.Go(func() {
			defer c.Close()
			last, summary, err := r.play(ctx, c, start)
			if err == nil {
				lines[c.Slot()], err = summary, r.keep(c, last, keep)
			}
			if err != nil {
				fail(err)
			}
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

// opening returns what the first player asks of the room.
func (o options) opening() (client.Config, error) {
	switch {
	case o.ticks < 3*lateJoin:
		return client.Config{}, fmt.Errorf("the late join needs a match of at least %d ticks", 3*lateJoin)
	case o.army < 1 || o.army > maxArmy:
		return client.Config{}, fmt.Errorf("-army is %d; use 1 to %d", o.army, maxArmy)
	case o.load == "":
		return client.Config{Ticks: o.ticks, Settings: []byte(strconv.Itoa(o.army))}, nil
	}
	saved, err := os.ReadFile(o.load)
	if err != nil {
		return client.Config{}, err
	}
	info, err := replays.ReadSaveInfo(bytes.NewReader(saved))
	if err != nil {
		return client.Config{}, fmt.Errorf("%s: %w", o.load, err)
	}
	return client.Config{Ticks: info.Tick + o.ticks, Load: bytes.NewReader(saved)}, nil
}

// play is one player's game loop. It calls underWay once lateJoin of its ticks are
// agreed, so that whoever joins then starts from a snapshot at least that late.
func (r *rules) play(ctx context.Context, c *client.Client[World, Input], underWay func()) (last *World, summary string, err error) {
	bot, first := newGeneral(c.Slot()), int64(-1)
	for frames := time.Tick(time.Second / 60); ; <-frames {
		frame, err := c.Update(Input{})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, "", err
		}
		w := frame.Current
		if w == nil {
			continue
		}
		if first < 0 {
			first = frame.Tick
		}
		if c.Stats().Agreed >= first+lateJoin || frame.Over {
			underWay()
		}
		if army := w.Armies[bot.slot]; frame.Over {
			return w, fmt.Sprintf("slot %d: ticks %d to %d, %d orders, %d losses, %d units in the world, checksum %016x",
				bot.slot, first, frame.Tick, army.Orders, army.Losses, w.Units.Len(), sim.Checksum(w)), nil
		}
		for _, o := range bot.orders(r, w, frame.Tick) {
			if err := c.Send(o.encode()); err != nil {
				return nil, "", err
			}
		}
	}
}

// keep writes the files that o asks for.
func (r *rules) keep(c *client.Client[World, Input], last *World, o options) error {
	if o.save != "" {
		if err := c.SaveFile(o.save); err != nil {
			return err
		}
	}
	if o.picture == "" {
		return nil
	}
	var file bytes.Buffer
	if err := png.Encode(&file, r.picture(last)); err != nil {
		return err
	}
	return os.WriteFile(o.picture, file.Bytes(), 0o666)
}
