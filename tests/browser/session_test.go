package browser_test

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// nearlyWon returns a save in which slot 0 needs one more point for the round.
func nearlyWon(t *testing.T) []byte {
	game := arena.Game
	game.Step = func(w *arena.World, tick *sim.Tick[arena.Input]) {
		arena.Game.Step(w, tick)
		w.Ships[0].Score = arena.RoundScore - 1
	}
	c, err := client.Local(game, client.Config{Slots: 2})
	check(t, err)
	defer c.Close()
	for c.Stats().Verified == 0 {
		check(t, c.Step())
		_, err = c.Update(arena.Input{})
		check(t, err)
	}
	var save bytes.Buffer
	check(t, c.Save(&save))
	return save.Bytes()
}

// noteBanner keeps the tick that the page had verified when it first named a round's winner.
const noteBanner = `
	new MutationObserver(() => { if (title.textContent.includes("wins round")) window.bannerAt ??= +verified.textContent; })
		.observe(title, {childList: true});
	true`

// rival is a native player who holds Fire once it is told to.
type rival struct {
	*client.Client[arena.World, arena.Input]
	firing atomic.Bool
	won    atomic.Int64 // the confirmed tick that ended the first round
}

func newRival(t *testing.T, url string) *rival {
	c, err := client.Dial(t.Context(), url, arena.Game, client.Config{})
	check(t, err)
	p, bot, done := &rival{Client: c}, arena.NewBot(c.Slot(), 1), make(chan struct{})
	c.Watch(rollback.OnConfirmed(func(c rollback.Confirmation[arena.World, arena.Input]) {
		p.won.CompareAndSwap(0, c.Current.Round.Began)
	}))
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		defer c.Close()
		var f client.Frame[arena.World]
		for err := error(nil); err == nil && !f.Over && t.Context().Err() == nil; time.Sleep(time.Second / 60) {
			var in arena.Input
			if p.firing.Load() {
				in = bot.Input(f.Current, f.Tick)
			}
			f, err = c.Update(in)
		}
	}()
	return p
}

func TestPageGoesFromALobbyToTheWinnersName(t *testing.T) {
	t.Parallel()
	r := newRig(t, webdemo.Config{Bots: 1}, serverFromAddress)
	// At this round trip the page predicts further than from one update of its text to the next.
	link, err := impair.Listen(impair.Link{RTT: 300 * time.Millisecond})
	check(t, err)
	t.Cleanup(func() { link.Close() })
	s, err := server.Listen(server.Config{
		PacketConn: link, Origins: []string{r.demo.URL()}, Room: server.RoomConfig{Lobby: true, Players: 2, Save: nearlyWon(t)},
	})
	check(t, err)
	t.Cleanup(func() { s.Close() })
	rose := newRival(t, s.URL())

	r.resize(upright)
	r.open(r.demo.URL() + "?server=" + s.BrowserURL())
	eval[bool](r, noteBanner)
	r.untilSays(".cover", "1 of 2 in the lobby are ready")
	r.checkFit("lobby", phones...)
	check(t, rose.SetReady(true))
	r.until("a ship", func() bool { return r.text(".you") != "" })

	rose.Pause()
	r.untilSays("#title", "Rose paused")
	r.gamepad(0, [4]float64{}, 9)
	r.until("Start to resume", func() bool { return r.text("#pause") == "Pause" })
	r.gamepad(0, [4]float64{})

	rose.firing.Store(true)
	r.untilSays(".banner", "Rose wins round 1")
	r.checkFit("round", phones...)
	r.until("the rival to know", func() bool { return rose.won.Load() > 0 })
	if at, won := eval[int64](r, "bannerAt"), rose.won.Load(); at < won {
		t.Errorf("the page told of the win on tick %d when it had verified only tick %d", won, at)
	}

	check(t, s.End("default", "time is up"))
	r.untilSays(".halt", "Rose wins")
	if text := r.text("#notice"); !strings.Contains(text, "Rounds won: 1.") || strings.Contains(text, "checksum") {
		t.Errorf("the end screen says %q", text)
	}
	r.checkFit("end", append([]screen{desktop}, phones...)...)
	eval[bool](r, fmt.Sprintf("findServer = done => done({problem: %q}), true", "asked again"))
	r.tap("#retry")
	r.untilSays(".halt", "asked again")
}
