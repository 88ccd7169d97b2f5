package browser_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

// noteSounds keeps the sounds that a page has started and not taken back. The page makes a
// buffer for each kind of event, in their order.
const noteSounds = `{
	const buffers = [], playing = new Set();
	const buffer = AudioBuffer.prototype, {copyToChannel} = buffer, sound = AudioBufferSourceNode.prototype, {start, stop} = sound;
	buffer.copyToChannel = function(...args) { buffers.push(this); copyToChannel.apply(this, args) };
	sound.start = function() { playing.add(this); start.call(this) };
	sound.stop = function() { playing.delete(this); stop.call(this) };
	window.soundsByKind = () => buffers.map(b => [...playing].filter(s => s.buffer == b).length);
}`

// joinAndHop adds a native player who hops on the spot while it is told to. It then changes
// its input so often that a page simulates every tick several times.
func joinAndHop(t *testing.T, url string, hopping *atomic.Bool) (leave func()) {
	c, err := client.Dial(t.Context(), url, brawl.Game, client.Config{})
	check(t, err)
	check(t, c.SetProfile(0, brawl.Profile{Name: "Hopper"}.String()))
	check(t, c.SetReady(true))
	ctx, leave := context.WithCancel(t.Context())
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		defer c.Close()
		var f client.Frame[brawl.World]
		for err := error(nil); err == nil && !f.Over && ctx.Err() == nil; time.Sleep(time.Second / 60) {
			f, err = c.Update(brawl.Input{Jump: hopping.Load() && f.Tick/4%2 == 0})
		}
	}()
	return leave
}

func TestBrawlSoundsComeOnceAndAReloadKeepsTheSeats(t *testing.T) {
	t.Parallel()
	r, demo := newChromium(t, sideways), startBrawl(t, brawl.Settings{Fighters: 3, Bots: brawl.Dummy})
	r.beforeLoad(noteSounds)
	r.openBrawl(demo.URL())
	r.tapButton("#couch")
	r.untilSays("#couch", "2")
	r.tapButton("#online")
	r.untilScreen("lobby")
	var hopping atomic.Bool
	leave := joinAndHop(t, demo.ServerURL(), &hopping)
	r.tapButton("#ready")
	r.untilScreen("fight")
	r.untilTick(100)

	hopping.Store(true)
	r.hold("KeyF", 150)
	hopping.Store(false)
	r.pass(90) // until all have landed, and no sound is a guess
	heard, heardUntil := eval[[]int](r, "soundsByKind()"), r.number("#verified")
	if n := r.number("#rollbacks"); n < 5 {
		t.Errorf("only %d rollbacks", n)
	}

	const mine = "[...document.querySelectorAll('#cards .mine small')].map(e => e.id + ' ' + e.textContent)"
	before := eval[[]string](r, mine)
	r.reload()
	eval[bool](r, paintBrawlSeldom)
	r.untilScreen("fight")
	r.untilSays("#toasts", " is back")
	r.pass(30)
	if after := eval[[]string](r, mine); len(before) != 2 || !slices.Equal(before, after) {
		t.Errorf("a reload took the page from the seats %q to %q", before, after)
	}
	leave()
	r.untilSays("#toasts", "Hopper has left")

	check(t, demo.Close())
	result := demo.Results()[0]
	file, err := replays.Open(result.Replay)
	check(t, err)
	defer file.Close()
	player, err := replays.NewPlayer(file, brawl.Game)
	check(t, err)
	var changes []sim.Change // of the page's second player
	happened := make([]int, brawl.Won+1)
	for player.Tick() < result.Ticks {
		check(t, player.Step())
		if c := player.Inputs().Players[1].Change; c != sim.Unchanged {
			changes = append(changes, c)
		}
		for _, e := range replays.AppendEffects(nil, player, brawl.Events) {
			if player.Tick() <= heardUntil {
				happened[e.Kind]++
			}
		}
	}
	if !regexp.MustCompile(`^\[joined( dropped rejoined)+]$`).MatchString(fmt.Sprint(changes)) {
		t.Errorf("the others saw the page as %v", changes)
	}
	// A page that falls far behind skips sounds, so there may be fewer. But each kind is counted alone.
	for kind, n := range happened {
		if heard[kind] > n {
			t.Errorf("%d sounds for %d events of kind %d", heard[kind], n, kind)
		}
	}
	if heard[brawl.Swung] < 2 || heard[brawl.Jumped] < 1 {
		t.Errorf("too little was heard to tell: %v of %v", heard, happened)
	}
	t.Logf("by kind, sounds %v for events %v", heard, happened)
	checkPageBuild(t, result.Replay)
}

// checkPageBuild sees that a replay knows the hash of a page's program.
func checkPageBuild(t *testing.T, replay string) {
	file, err := replayfile.Open(replay)
	check(t, err)
	defer file.Close()
	if !slices.ContainsFunc(file.Header.Builds, func(p match.Platform) bool { return p.OS == "js" && strings.Contains(p.Build, "web@") }) {
		t.Errorf("the replay has the builds %v", file.Header.Builds)
	}
}
