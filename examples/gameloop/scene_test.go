package gameloop

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/rollback"
)

func TestASceneDrawsAMatchAtItsOwnRate(t *testing.T) {
	srv, err := server.Listen(server.Config{Address: "127.0.0.1:0", Room: server.RoomConfig{Policy: server.Wait}})
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Close()
	c, err := client.Dial(t.Context(), srv.URL(), arena.Game, client.Config{Players: 1, Ticks: 120, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()

	s, screen := NewScene(c), image.NewRGBA(image.Rect(0, 0, 128, 72))
	bot := arena.NewBot(0, 1)
	for over, start := false, time.Now(); !over; time.Sleep(time.Second / 144) {
		if over, err = s.Update(bot.Input(s.frame.Current, s.frame.Tick)); err != nil || time.Since(start) > time.Minute {
			t.Fatalf("at tick %d: %v", s.frame.Tick, err)
		}
		s.Draw(screen)
	}
	w := s.frame.Current
	hull, _ := w.Space.Globals.Get(w.Ships[0].Hull)
	if p := hull.Position(); s.frame.Tick != 120 || screen.RGBAAt(int(p.X.Int()), int(p.Y.Int())).R != 255 {
		t.Errorf("on tick %d no ship is drawn at %v", s.frame.Tick, p)
	}
}

func TestSparksFollowTheNews(t *testing.T) {
	hit := arena.Hit{Kind: arena.ShipDamaged}
	var s Scene
	s.frame.Tick = 100
	s.updateSparks([]rollback.Effect[arena.Hit]{
		{Tick: 50, Event: hit, Status: rollback.Predicted}, // too old
		{Tick: 98, Event: hit, Status: rollback.Predicted},
		{Tick: 99, Event: hit, Status: rollback.Predicted},
		{Tick: 98, Event: hit, Status: rollback.Confirmed},
		{Tick: 99, Event: hit, Status: rollback.Cancelled},
	})
	if want := []spark{{98, hit}}; !slices.Equal(s.sparks, want) {
		t.Errorf("got %v, want %v", s.sparks, want)
	}
}
