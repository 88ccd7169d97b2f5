package replaycli

import (
	"fmt"
	"io"
	"os"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

type saveInfo struct {
	fileInfo
	Tick     int64            `json:"tick"`
	Checksum explain.Checksum `json:"checksum"`
	Paused   bool             `json:"paused"`
	Players  []savedPlayer    `json:"players"`
}

type savedPlayer struct {
	Slot    int  `json:"slot"`
	Present bool `json:"present"`
	Local   bool `json:"local"`
}

// readSave reads a save, and checks its world by its own schema.
func readSave(src io.Reader) (*match.Save, *inspect.World, error) {
	s, err := replayfile.ReadSave(src, 0)
	if err != nil {
		return nil, nil, err
	}
	world, err := playback.Inspect(&s.Game, s.Snapshot)
	if err != nil {
		return nil, nil, fmt.Errorf("the saved world: %w", err)
	}
	if playback.Contradicts(&s.Game, world, s.Checksum) {
		return nil, nil, fmt.Errorf("the save is damaged: its world does not have the checksum %016x that it states", s.Checksum)
	}
	return s, world, nil
}

// addSave adds the profiles of those who held the slots, who need not be the starters.
func (l *profileList) addSave(s *match.Save) {
	bySlot := make([]match.Profile, len(s.Seats))
	for slot, seat := range s.Seats {
		bySlot[slot] = seat.Profile
	}
	l.add(0, bySlot)
}

func describeSave(path string, src io.Reader) (*saveInfo, error) {
	s, _, err := readSave(src)
	if err != nil {
		return nil, err
	}
	info := &saveInfo{describeFile(path, "save", &s.Game, &s.Setup), s.Tick, explain.Checksum(s.Checksum), s.Paused, []savedPlayer{}}
	info.addSave(s)
	for slot, seat := range s.Seats {
		if seat.Held {
			info.Players = append(info.Players, savedPlayer{slot, seat.Present, seat.Local})
		}
	}
	return info, nil
}

func (info *saveInfo) Text() string {
	r := info.rows()
	r.add("saved", "after tick %d (%s)", info.Tick, explain.Clock(info.Tick, info.TickRate))
	if info.Paused {
		r.add("paused", "that tick began a pause")
	}
	r.add("checksum", "%v", info.Checksum)
	for _, p := range info.Players {
		state := "dropped"
		if p.Present {
			state = "present"
		}
		if p.Local {
			state += ", on the machine that saved"
		}
		r.add("player", "slot %d: %s", p.Slot, state)
	}
	return r.String()
}

func savedWorld(path string, want wanted, profiles *profileList) (*inspect.World, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	s, world, err := readSave(f)
	switch {
	case err != nil:
		return nil, inFile(path, err)
	case want.side != "":
		return nil, fmt.Errorf("%s is a save, and only a desync report has sides", path)
	case want.hasTick && want.tick != s.Tick:
		return nil, fmt.Errorf("%s holds only the world of tick %d", path, s.Tick)
	}
	profiles.addSave(s)
	return world, nil
}
