package brawl

import (
	"strings"
	"testing"

	"github.com/lockstep/lockstep/sim"
)

func TestTheLastWithALifeWins(t *testing.T) {
	m := newMatch(t, Settings{Fighters: 2, Lives: 2}, 1, 2)
	a := &m.Fighters[0]
	between(t, "the wait for the start", m.until(t, func() bool { return m.Phase == Fighting }, left), 2*second-1, 2*second-1)
	if !a.Position.WithinDistance(a.home, cm) {
		t.Errorf("a fighter ran to %.2f before the start", a.Position)
	}
	m.place(a, -900, 0)
	m.until(t, func() bool { return a.Lives == 1 })
	between(t, "the wait for a respawn", m.until(t, a.OnStage), second, 2*second)
	m.place(a, -900, 0)
	m.until(t, func() bool { return Game.Over(&m.World) })
	if m.Winner != 1 || a.OnStage() || m.count(Began) != 1 || m.count(Won) != 1 || m.Fighters[1].KnockOuts != 0 {
		t.Errorf("%d won after %v", m.Winner, m.events)
	}
}

func TestWhenTimeIsUpLivesCountAndThenDamage(t *testing.T) {
	for _, c := range []struct {
		lives  [3]int8
		damage [3]int16
		want   int8
	}{
		{[3]int8{1, 2, 1}, [3]int16{0, maxDamage, 0}, 1},
		{[3]int8{2, 2, 2}, [3]int16{5, 5, 4}, 2},
		{[3]int8{1, 2, 2}, [3]int16{0, 5, 5}, Nobody},
	} {
		m := newMatch(t, Settings{Fighters: 3, Seconds: 1}, 1, 3)
		for slot := range 3 {
			m.Fighters[slot].Lives, m.Fighters[slot].Damage = c.lives[slot], c.damage[slot]
		}
		m.run(10 * second)
		if m.Winner != c.want || m.tick.Number != 4*second {
			t.Errorf("%v: %d won, on tick %d", c, m.Winner, m.tick.Number)
		}
	}
}

func TestTrainingNeverEnds(t *testing.T) {
	m := newMatch(t, Settings{Fighters: 2, Lives: 1, Seconds: 1, Training: true}, 1, 2)
	m.run(20*second, left)
	if m.count(KnockedOut) < 3 || m.Phase != Fighting || m.Fighters[0].Lives != 1 {
		t.Errorf("phase %d after %v", m.Phase, m.events)
	}
}

func TestSeats(t *testing.T) {
	m := newMatch(t, Settings{Fighters: 3}, 1, 2, sim.Profile{Claimed: "7:Ada"}, sim.Profile{Vouched: "7:Bo", Claimed: "1:King"})
	want := func(when, seats string) {
		t.Helper()
		var got []string
		for _, f := range m.Fighters {
			if f.Seated {
				kind := map[bool]string{true: "bot ", false: ""}[f.Bot]
				got = append(got, kind+Profile{f.Name.String(), f.Color}.String()+strings.Repeat("*", int(f.Lives)))
			}
		}
		if strings.Join(got, ", ") != seats {
			t.Errorf("%s: %q; want %s", when, got, seats)
		}
	}
	change := func(slot int, c sim.Change, claimed string) {
		m.tick.Players[slot] = sim.Player[Input]{Change: c, Present: c == sim.Joined || c == sim.Rejoined}
		m.tick.Profiles = make([]sim.Profile, Seats)
		m.tick.Profiles[slot].Claimed = claimed
		m.run(1)
	}
	want("at the start", "7:Ada***, 0:Bo***, bot 1:***")
	change(0, sim.Dropped, "")
	want("after a drop", "bot 7:Ada***, 0:Bo***, bot 1:***")
	m.run(3 * second)
	if a := m.Fighters[0]; a.Position.WithinDistance(a.home, FighterWidth) {
		t.Error("no bot plays for the player who dropped")
	}
	change(0, sim.Rejoined, "")
	change(1, sim.Left, "")
	want("after a return and a leave", "7:Ada***, bot 0:***, bot 1:***")
	m.Fighters[2].Lives = 2
	change(2, sim.Joined, "0:Cy")
	change(3, sim.Joined, "Di")
	want("after two joins", "7:Ada***, bot 0:***, 1:Cy**, 2:Di**")
}

func TestProfiles(t *testing.T) {
	for text, want := range map[string]Profile{
		"": {}, "3:": {"", 3}, "3:a:b": {"a:b", 3}, "8:Ada": {"8:Ada", 0}, "/:Ada": {"/:Ada", 0}, ":": {":", 0}, "Zoë": {"Zoë", 0},
	} {
		if got := ParseProfile(sim.Profile{Claimed: text}); got != want {
			t.Errorf("%q gave %#v", text, got)
		}
	}
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		`{"stage":2}`: `"stage" is 2; use 0 to 1`, `{"fighters":1}`: `"fighters" is 1`, `{"fighters":5}`: `"fighters" is 5`,
		`{"lives":-1}`: `"lives" is -1`, `{"lives":300}`: "lives", `{"seconds":3601}`: `"seconds"`, `{"bots":4}`: `"bots"`,
		`{"live":1}`: `"live"`, `gorge`: "are JSON", `{}{"lives":1}`: "after their end",
	} {
		if _, err := Game.Load([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestToolsLearnWhichPartOfAStepTookALife(t *testing.T) {
	m := newMatch(t, Settings{Fighters: 2, Lives: 2}, 1, 2)
	m.until(t, func() bool { return m.Phase == Fighting })
	a, by := &m.Fighters[0], ""
	m.tick.AfterSystem = func(system string) {
		if by == "" && a.Lives == 1 {
			by = system
		}
	}
	m.place(a, -900, 0)
	m.until(t, func() bool { return a.Lives == 1 })
	if by != "judge" {
		t.Errorf("the life went in %q", by)
	}
}
