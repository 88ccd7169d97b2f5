package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/replays"
)

// The evening's plan. Only the winner of a race runs, so no delay can change who that is.
var races = []struct{ track, winner, account string }{
	{"bog", "Bob", "couch"}, {"puddles", "Cy", "cy"}, {"lawn", "Di", "di"},
}

// guest is a screen whose players follow the plan, by what they see alone.
type guest struct {
	t     *testing.T
	names []string
	race  int
	last  order
	seen  []World // the end of each race
}

func (g *guest) Complain(err error) { g.t.Errorf("%v: %v", g.names, err) }

func (g *guest) Show(frame client.Frame[World], room client.Roster, mine []int) (inputs []Input, o order) {
	for _, e := range frame.Events {
		if e.Kind == client.Refused || e.Kind == client.Disconnected || e.Kind == client.Desynced {
			g.t.Errorf("%v: %+v", g.names, e)
		}
	}
	if frame.Over {
		g.seen, g.last = append(g.seen, *frame.Current), order{}
		if g.race++; g.race == len(races) {
			return nil, order{verb: "quit"}
		}
		return nil, order{verb: "again"}
	}
	for _, name := range g.names {
		inputs = append(inputs, Input{Step: name == races[g.race].winner})
	}
	// The roster shows an order a round trip later, and a person would not repeat it meanwhile.
	if next := g.choose(room, mine); next != g.last {
		o, g.last = next, next
	}
	return inputs, o
}

func (g *guest) choose(room client.Roster, mine []int) order {
	if room.Phase != client.InLobby {
		return order{}
	}
	for i, slot := range mine {
		if room.Seats[slot].Profile.Claimed != g.names[i] {
			return order{verb: "name", player: i, text: g.names[i]}
		}
	}
	switch track := races[g.race].track; {
	case string(room.Settings) == track:
		return order{verb: "ready"}
	case slices.Contains(mine, room.Host):
		return order{verb: "map", text: track}
	}
	return order{}
}

func TestFourPlayersRaceThreeTimes(t *testing.T) {
	for basis, referees := range map[server.Basis][]server.Referee{
		server.BasisUnanimous: nil, server.BasisReferee: {server.NewReferee(Game)},
	} {
		t.Run(string(basis), func(t *testing.T) {
			t.Parallel()
			evening(t, basis, referees)
		})
	}
}

func evening(t *testing.T, basis server.Basis, referees []server.Referee) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	tokenKey, resultKey := bytes.Repeat([]byte("t"), 32), bytes.Repeat([]byte("r"), 32)
	var posted sync.Map // by match, since a result may come twice
	var posts atomic.Int32
	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		result, err := server.ReadResult(r, resultKey)
		if err != nil {
			t.Error(err)
		} else if _, again := posted.LoadOrStore(result.Match, result); !again {
			posts.Add(1)
		}
	}))
	defer backend.Close()
	dir := t.TempDir()
	s, err := server.Listen(server.Config{
		Address: "127.0.0.1:0", TokenKey: tokenKey, Referees: referees, Record: dir,
		ResultURL: backend.URL, ResultKey: resultKey,
		Room: server.RoomConfig{Players: lanes, Lobby: true, Rematch: true},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if err := play(ctx, s.URL(), client.Config{}, &guest{t: t}); err == nil || !strings.Contains(err.Error(), "token") {
		t.Fatalf("without a token: %v", err)
	}

	guests := map[string]*guest{
		"couch": {t: t, names: []string{"Ann", "Bob"}}, "cy": {t: t, names: []string{"Cy"}}, "di": {t: t, names: []string{"Di"}},
	}
	var wg sync.WaitGroup
	for account, g := range guests {
		token, err := server.NewToken(tokenKey, server.Ticket{Room: "friday", Player: account, LocalPlayers: len(g.names)}, time.Now().Add(time.Hour))
		if err != nil {
			t.Fatal(err)
		}
		wg.Go(func() {
			if err := play(ctx, s.URL(), client.Config{Token: token, LocalPlayers: len(g.names)}, g); err != nil {
				t.Errorf("%s, in race %d after %+v: %v", account, g.race, g.last, err)
				cancel()
			}
		})
	}
	wg.Wait()
	// This returns once the room has noticed that everyone has left, and its results are posted.
	if err := s.Shutdown(ctx); err != nil || t.Failed() {
		t.Fatalf("shutdown: %v", err)
	}

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if posts.Load() != 3 || len(files) != 6 {
		t.Fatalf("%d results were posted, and the files are %q", posts.Load(), files)
	}
	var winners []string
	for _, value := range posted.Range {
		r := value.(server.Result)
		var final struct{ Winner int }
		if err := json.Unmarshal(r.World, &final); err != nil || r.Outcome != server.Completed || r.Basis != basis || len(r.Players) != lanes {
			t.Fatalf("%v in %+v", err, r)
		}
		if basis == server.BasisUnanimous && r.Witnesses != len(guests) {
			t.Errorf("%d witnesses on %d machines", r.Witnesses, len(guests))
		}
		winner := r.Players[slices.IndexFunc(r.Players, func(p server.PlayerResult) bool { return p.Slot == final.Winner })]
		winners = append(winners, fmt.Sprint(winner.ID, " on ", checkFiles(t, filepath.Join(dir, r.Replay), r)))
	}
	for i, race := range races {
		if !slices.Contains(winners, race.account+" on "+race.track) {
			t.Errorf("race %d is %+v, and the backend has %q", i, race, winners)
		}
		for account, g := range guests {
			if w := g.seen[i]; w.name(int(w.Winner)) != race.winner || w != guests["couch"].seen[i] {
				t.Errorf("%s saw race %d end with %+v", account, i, w)
			}
		}
	}
}

// checkFiles holds a match's replay and saved result against the posted one, and returns its map.
func checkFiles(t *testing.T, replay string, r server.Result) string {
	t.Helper()
	data, err := os.ReadFile(replay)
	if err != nil {
		t.Fatal(err)
	}
	if v, err := replays.Verify(t.Context(), bytes.NewReader(data), Game); err != nil || v.Cut || v.Compared == 0 || v.LastTick != r.Ticks || v.Checksum != r.Checksum {
		t.Errorf("%s: %+v, %v; the result is %+v", replay, v, err, r)
	}
	if saved, err := os.ReadFile(strings.TrimSuffix(replay, ".replay") + ".result.json"); err != nil || !bytes.Contains(saved, []byte(r.Match)) {
		t.Errorf("the saved result of %s is %s, %v", r.Match, saved, err)
	}
	f, err := replays.NewFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return string(f.Info().Match.Settings)
}

func TestTypedLinesBecomeOrders(t *testing.T) {
	for line, want := range map[string]order{
		"": {}, "2": {player: 1}, "2 name Bo Peep": {verb: "name", text: "Bo Peep", player: 1}, " map bog\r": {verb: "map", text: "bog"},
	} {
		if got := parse(line); got != want {
			t.Errorf("%q is %+v, want %+v", line, got, want)
		}
	}
}
