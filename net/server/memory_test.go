package server_test

import (
	"errors"
	"net"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/replays"
)

func heap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// The match runs over real QUIC, on a virtual network and clock.
func TestLongMatchNeedsNoMoreMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("plays 6 virtual minutes")
	}
	synctest.Test(t, func(t *testing.T) {
		router := &simnet.PerfectRouter{}
		socket := func(port int) net.PacketConn {
			return simnet.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}, router)
		}
		s := nettest.Listen(t, server.Config{PacketConn: socket(1), Record: t.TempDir(), Referees: []server.Referee{server.NewReferee(game)}})
		c := must(client.Dial(t.Context(), s.URL(), game, client.Config{Players: 1, PacketConn: socket(2), Record: t.TempDir()}))
		defer c.Close()
		play := func(minutes int) int64 {
			for frame := range minutes * 60 * game.TickRate {
				must(c.Update(nettest.Input{Keys: uint32(frame)}))
				if frame%10 == 0 {
					if err := c.Send(make([]byte, 200)); err != nil {
						t.Fatal(err)
					}
				}
				time.Sleep(time.Second / time.Duration(game.TickRate))
			}
			return heap()
		}
		// Keeping 16 bytes a tick would show.
		if early, late := play(2), play(4); late > early+200<<10 || c.Stats().Agreed < 21_000 {
			t.Errorf("the heap went from %d to %d bytes by tick %d", early, late, c.Stats().Agreed)
		}
		if err := errors.Join(c.Close(), s.Close()); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{s.Result().Replay, c.Result().Replay} {
			f := must(replays.Open(path))
			defer f.Close()
			if keyframes := f.Info().Keyframes; len(keyframes) < 11 {
				t.Errorf("%s has keyframes at %v", path, keyframes)
			}
		}
	})
}
