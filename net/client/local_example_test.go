package client_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/lockstep/lockstep/net/client"
)

// open is all that a game must know of whether it is online.
func open(ctx context.Context, url string, cfg client.Config) (*client.Client[World, Input], error) {
	if url == "" {
		return client.Local(Game, cfg)
	}
	return client.Dial(ctx, url, Game, cfg)
}

func playOut(c *client.Client[World, Input]) {
	for frame := (client.Frame[World]{}); !frame.Over; time.Sleep(time.Second / 60) {
		var err error
		frame, err = c.Update(Input{Fire: true})
		check(err)
	}
}

func ExampleLocal() {
	s := startServer()
	defer s.Close()
	var checksums []uint64
	for _, url := range []string{"", s.URL()} {
		c, err := open(context.Background(), url, client.Config{Players: 1, Ticks: 10})
		check(err)
		playOut(c)
		checksums = append(checksums, c.Result().Checksum)
		c.Close()
	}
	fmt.Println(checksums[0] == checksums[1])
	// Output: true
}

// A training mode goes frame by frame, and tries the same moment again.
func ExampleClient_SaveState() {
	c, err := client.Local(Game, client.Config{})
	check(err)
	defer c.Close()
	c.Update(Input{}) // the match starts

	check(c.SetSpeed(0))
	state, err := c.SaveState()
	check(err)
	check(c.Step())
	stepped, _ := c.Update(Input{Fire: true})
	check(c.LoadState(state))
	back, _ := c.Update(Input{})

	fmt.Println(stepped.Tick, back.Tick)
	// Output: 1 0
}

func ExampleClient_SaveFile() {
	dir, err := os.MkdirTemp("", "saves")
	check(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "campaign.save")
	c, err := client.Local(Game, client.Config{Ticks: 5})
	check(err)
	defer c.Close()
	playOut(c)

	check(c.SaveFile(path))

	file, err := os.Open(path)
	check(err)
	defer file.Close()
	tomorrow, err := client.Local(Game, client.Config{Load: file}) // or Dial
	check(err)
	defer tomorrow.Close()

	frame, _ := tomorrow.Update(Input{})
	fmt.Println(frame.Tick, frame.Current.Ticks)
	// Output: 5 5
}
