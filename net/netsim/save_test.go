package netsim

import (
	"math/bits"
	"slices"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// saveAt plays a match in which the first client saves once it has verified a tick or is in
// a pause, and returns that save with the ticks that led to it. The save is nil if that never happened.
func saveAt(t *testing.T, g sim.Game[world, input], c config, tick int64) (save *match.Save, past []record) {
	t.Helper()
	c.Clients = slices.Clone(c.Clients)
	when(&c.Clients[0], func(c *control) bool { return c.Stats().Verified >= tick || c.frame.Paused }, func(c *control) { save, _ = c.peer.Save() })
	r := prepare(t, g, c)
	r.rules.ShareTags = true
	judged(t, r)
	if save == nil || save.Tick > r.result.Tick {
		return nil, nil
	}
	return save, r.recorded[:save.Tick]
}

// goOn prepares a match that starts from a save, which the first client brings.
func goOn(t *testing.T, g sim.Game[world, input], c config, save *match.Save, past []record) *run[world, input] {
	t.Helper()
	r := prepare(t, g, c)
	saved, err := wire.Describe(save)
	if err == nil {
		err = r.clients[0].install(peer.Config{Save: save})
	}
	if err != nil {
		t.Fatal(err)
	}
	r.rules.Origin.Saved, r.rules.Setup.Slots, r.rules.ShareTags = saved, save.Setup.Slots, true
	for _, c := range r.clients[1:] {
		c.config.JoinAt += time.Second / 2 // it is the save that makes the room
	}
	r.first, r.recorded = save.Tick, slices.Clone(past)
	return r
}

// storyFault checks that the ticks tell each slot's story in order, across the save too.
func storyFault(ticks []sim.Tick[input]) (tick int64, slot int, found bool) {
	var held, present [match.MaxSlots]bool
	paused := false
	for _, t := range ticks {
		for slot, p := range t.Players {
			ok := map[sim.Change]bool{
				sim.Unchanged: p.Present == present[slot], sim.Joined: !held[slot] && p.Present, sim.Left: held[slot] && !p.Present,
				sim.Dropped: present[slot] && !p.Present, sim.Rejoined: held[slot] && !present[slot] && p.Present,
			}[p.Change]
			if !ok || t.Resumed != paused {
				return t.Number, slot, true
			}
			held[slot], present[slot] = p.Present || held[slot] && p.Change != sim.Left, p.Present
		}
		paused = t.Paused
	}
	return 0, 0, false
}

// Run more with: go test ./net/netsim -run SavedMatches -chaos 10000
func TestSavedMatchesGoOnUnderRandomFaults(t *testing.T) {
	var resumed, withAbsent, paused int
	for _, seed := range seeds(*chaosSeeds/4, 10) {
		g, c := randomMatch(seed)
		save, past := saveAt(t, g, c, c.Ticks/3)
		if save == nil || save.Tick > c.Ticks*2/3 || save.Checksum != past[save.Tick-1].checksum {
			continue
		}
		g, c = randomMatch(seed)
		c.Lobby = seed%3 == 0
		res, err := goOn(t, g, c, save, past).play()
		if err != nil {
			t.Errorf("%v (repeat it with -run SavedMatches -chaos 4 -seed %d)", err, seed)
			continue
		}
		if tick, slot, found := storyFault(res.Ticks); found {
			t.Errorf("seed %d: tick %d does not follow for slot %d, after a save on tick %d", seed, tick, slot, save.Tick)
		}
		saved, _ := wire.Describe(save)
		resumed, withAbsent, paused = resumed+int(bit(res.Outcome == "completed")), withAbsent+min(bits.OnesCount64(saved.Held&^saved.Present), 1), paused+int(bit(save.Paused))
	}
	t.Logf("%d matches were completed: %d with a player who was dropped, %d from a pause", resumed, withAbsent, paused)
	if resumed == 0 {
		t.Error("no saved match was completed")
	}
}

func TestSavedPlayersGetTheirSlotsBackAndTheAbsentLeaveLater(t *testing.T) {
	c := config{Seed: 1, Ticks: 3000, Clients: players(4, Link{RTT: 60 * ms}, 5)}
	at(&c.Clients[1], 100, func(c *control) { c.Pause() })
	c.Clients[1].Link.RTT, c.Clients[2].Link.RTT = 100*ms, 20*ms // so that the slots are not in the order of their coming back
	first := c
	first.Ticks = 200
	first.Clients = slices.Clone(c.Clients)
	var save *match.Save
	// The others have quit the pause by the time that the last one saves.
	for i := 1; i < 4; i++ {
		when(&first.Clients[i], func(c *control) bool { return c.frame.Paused }, (*control).Leave)
	}
	when(&first.Clients[0], after(5*time.Second), func(c *control) {
		save, _ = c.peer.Save()
		c.Resume()
	})
	before := prepare(t, game, first)
	before.rules.ShareTags = true
	judged(t, before)
	if save == nil || !save.Paused {
		t.Fatalf("the save is %+v", save)
	}

	// Client 2 comes back late, and client 3 not at all.
	c.Clients = players(3, Link{RTT: 60 * ms}, 5)
	c.Clients[2].JoinAt = 10 * time.Second
	r := goOn(t, game, c, save, before.recorded[:save.Tick])
	r.rules.NoLateJoin = true
	res := complete(t, r)
	for i, s := range res.Clients {
		if was := before.clients[i].peer.Slot(); s.Slot != was || !s.Finished {
			t.Errorf("client %d had slot %d, and has %+v", i, was, s)
		}
	}
	late, absent, next := res.Clients[2].Slot, before.clients[3].peer.Slot(), save.Tick+1
	left := changes(res, absent, sim.Left)
	if !res.Ticks[next-1].Resumed || !slices.Equal(changes(res, late, sim.Dropped), []int64{next}) || len(changes(res, late, sim.Rejoined)) != 1 ||
		len(left) != 1 || left[0] < next+30*60 || len(changes(res, res.Clients[0].Slot, sim.Joined)) != 1 {
		t.Errorf("after tick %d the absent player left on %v, and the late one was dropped on %v", save.Tick, left, changes(res, late, sim.Dropped))
	}
}

func TestRoomEndsWhenItsSaveCannotCome(t *testing.T) {
	c := config{Seed: 1, Ticks: 200, Clients: players(2, Link{RTT: 60 * ms}, 5)}
	save, past := saveAt(t, game, c, 50)
	c.Clients = players(2, Link{RTT: 60 * ms}, 5)
	when(&c.Clients[0], func(c *control) bool { return c.admitted }, (*control).Crash)
	r := goOn(t, game, c, save, past)
	res, _ := r.play()
	if res.Outcome != "abandoned" || r.result.Reason != "the player who brought the save has left before it arrived" || r.clock.now > time.Minute {
		t.Errorf("%s after %v: %s", res.Outcome, r.clock.now, r.result.Reason)
	}
}

func TestRematchAfterASavedMatchIsNew(t *testing.T) {
	c := config{Seed: 1, Ticks: 200, Clients: players(2, Link{RTT: 60 * ms}, 5), Referee: true}
	save, past := saveAt(t, game, c, 50)
	c.Matches = 2
	res := complete(t, goOn(t, game, c, save, past))
	if len(res.Earlier) != 1 || res.Earlier[0].Outcome != "completed" || res.Ticks[0].Players[1].Change != sim.Joined {
		t.Errorf("%d earlier matches, and the first tick %+v", len(res.Earlier), res.Ticks[0])
	}
}
