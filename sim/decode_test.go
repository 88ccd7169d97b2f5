package sim_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

const snapshotHeader = 13

func body(snapshot []byte) []byte { return bytes.Clone(snapshot[snapshotHeader : len(snapshot)-8]) }

// sealed returns a snapshot with a right header and trailer around any body.
func sealed[W any](body []byte) []byte {
	return schema.AppendTrailer(append(sim.Encode(new(W))[:snapshotHeader], body...))
}

func TestDecodeNamesTheCauseAndKeepsTheWorld(t *testing.T) {
	type world struct {
		On   bool
		Tags ecs.Column[struct{}]
	}
	var w world
	w.Tags.Put(ecs.FromBits(1), struct{}{})
	good := sim.Encode(&w)
	edit := func(at int, value uint32) []byte {
		b := body(good)
		binary.LittleEndian.PutUint32(b[at:], value)
		return sealed[world](b)
	}
	newer, flipped := bytes.Clone(good), bytes.Clone(good)
	newer[4]++
	flipped[20] ^= 1
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "empty"},
		{[]byte("GIF89a, and then some more bytes"), "not a snapshot"},
		{good[:10], "cut short"},
		{good[:len(good)-1], "cut short"},
		{flipped, "damaged"},
		{newer, "format version 2"},
		{sim.Encode(new(busyWorld)), "another World type"},
		{sealed[world](append(body(good), 0)), "bytes follow"},
		{edit(0, 0x102), "neither 0 nor 1"},
		{edit(1, 1<<20), "past its end"},
		{edit(1, 1<<31), "the limit is"},
		{edit(5, 1<<21), "inconsistent: Tags: "}, // an owner whose index would need a large table
		{edit(13, 2), "inconsistent: Tags: "},
	} {
		if err := sim.Decode(&w, c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if !bytes.Equal(sim.Encode(&w), good) {
			t.Fatalf("%s: the world changed", c.want)
		}
	}
}

// A snapshot that is accepted is canonical, and safe to play on.
func FuzzDecode(f *testing.F) {
	for _, changes := range []int{0, 5, 60} {
		b := body(sim.Encode(newBusyWorld(5, changes)))
		f.Add(b)
		f.Add(b[:len(b)/2])
		f.Add(append([]byte{0, 0xFF, 0xFF, 0xFF, 0xFF}, b...))
	}
	plan, _ := state.For[busyWorld]()
	f.Fuzz(func(t *testing.T, body []byte) {
		snapshot := sealed[busyWorld](body)
		if read, err := inspect.Read(plan.Node, snapshot); err == nil {
			if err := read.WriteJSON(io.Discard); err != nil {
				t.Fatal(err)
			}
		}
		var w busyWorld
		if sim.Decode(&w, snapshot) != nil {
			return
		}
		if !bytes.Equal(sim.Encode(&w), snapshot) || sim.Checksum(&w) != uncachedChecksum(t, snapshot) {
			t.Fatal("the decoded world is not the snapshot")
		}
		churn(&w, rand.New(rand.NewPCG(1, 1)), 50)
	})
}
