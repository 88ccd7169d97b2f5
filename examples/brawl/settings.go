package brawl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/sim"
)

// Settings are a room's rules. They travel as JSON, and 0 stands for the default.
type Settings struct {
	Stage    uint8 `json:"stage,omitempty"`    // an index into Stages
	Fighters int8  `json:"fighters,omitempty"` // bots make up this number: 2 to 4, by default 4
	Lives    int8  `json:"lives,omitempty"`    // up to 99, by default 3
	Seconds  int16 `json:"seconds,omitempty"`  // the time limit: up to 3,600, by default 180
	Bots     Skill `json:"bots,omitempty"`
	Training bool  `json:"training,omitempty"` // no life is lost, and the match never ends
}

// Skill is how well bots play.
type Skill uint8

// The skills.
const (
	Normal Skill = iota
	Easy
	Hard
	Dummy // only gets back to the stage
)

// Bytes returns the settings as a room takes them.
func (s Settings) Bytes() []byte {
	text, err := json.Marshal(s)
	must(err)
	return text
}

// ParseSettings checks a room's settings, which may be empty, and fills in the defaults.
func ParseSettings(text []byte) (Settings, error) {
	var s Settings
	if len(text) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&s); err != nil {
			return Settings{}, fmt.Errorf("brawl's settings are JSON, such as {\"lives\":3}: %w", err)
		}
		if rest := bytes.TrimSpace(text[decoder.InputOffset():]); len(rest) > 0 {
			return Settings{}, fmt.Errorf("brawl's settings go on after their end, with %.20q", rest)
		}
	}
	s.Fighters, s.Lives, s.Seconds = cmp.Or(s.Fighters, Seats), cmp.Or(s.Lives, 3), cmp.Or(s.Seconds, 180)
	if err := cmp.Or(
		inRange("stage", int(s.Stage), 0, len(Stages)-1),
		inRange("fighters", int(s.Fighters), 2, Seats),
		inRange("lives", int(s.Lives), 1, 99),
		inRange("seconds", int(s.Seconds), 1, 3600),
		inRange("bots", int(s.Bots), 0, int(Dummy)),
	); err != nil {
		return Settings{}, err
	}
	return s, nil
}

func inRange(name string, value, lo, hi int) error {
	if value < lo || value > hi {
		return fmt.Errorf("brawl's setting %q is %d; use %d to %d", name, value, lo, hi)
	}
	return nil
}

// setup is a match's read-only data. Its hash keeps out a peer with another stage.
type setup struct {
	Settings
	Layout Stage
}

var setups = sim.NewLoader(func(text []byte) (*setup, uint64, error) {
	settings, err := ParseSettings(text)
	if err != nil {
		return nil, 0, err
	}
	s := &setup{settings, Stages[settings.Stage]}
	hash, err := sim.HashData(s)
	return s, hash, err
})

// Colors is the number of colours. What they look like is up to whoever draws.
const Colors = 8

// Profile is what a player chooses. A fighter keeps ecs.MaxText bytes of the name,
// which is empty for a bot.
type Profile struct {
	Name  string
	Color uint8 // below Colors
}

// String returns the profile as a client claims it or a backend vouches for it: "3:Ada".
func (p Profile) String() string { return strconv.Itoa(int(p.Color)) + ":" + p.Name }

// ParseProfile reads what is vouched for, or else what is claimed. Text that does not
// start with a colour is all name.
func ParseProfile(p sim.Profile) Profile {
	text := cmp.Or(p.Vouched, p.Claimed)
	if color, name, ok := strings.Cut(text, ":"); ok && len(color) == 1 && color[0]-'0' < Colors {
		return Profile{Name: name, Color: color[0] - '0'}
	}
	return Profile{Name: text}
}
