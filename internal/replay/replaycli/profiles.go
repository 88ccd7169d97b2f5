package replaycli

import (
	"context"
	"fmt"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// maxListed keeps a file with endless joins from filling the memory.
const maxListed = 1024

// profileList is the profiles of a file, in the order in which they came.
type profileList struct {
	Profiles []profile `json:"profiles,omitempty"`
	Unlisted int64     `json:"unlisted_profiles,omitempty"`
}

// profile has printable fields: the rest is written as Go escapes.
type profile struct {
	Slot    int    `json:"slot"`
	Tick    int64  `json:"tick"` // 0 for a starter
	ID      string `json:"id"`
	Vouched string `json:"vouched"`
	Claimed string `json:"claimed"`

	raw match.Profile
}

func (l *profileList) add(tick int64, bySlot []match.Profile) {
	for slot, p := range bySlot {
		switch {
		case p == match.Profile{}:
		case len(l.Profiles) == maxListed:
			l.Unlisted++
		default:
			l.Profiles = append(l.Profiles, profile{slot, tick, text.Line(p.ID), text.Line(p.Vouched), text.Line(p.Claimed), p})
		}
	}
}

// lines quotes each field, so that a claim cannot pose as something vouched for.
func (l *profileList) lines() []string {
	var lines []string
	for _, p := range l.Profiles {
		var parts []string
		for _, field := range [][2]string{{"id", p.raw.ID}, {"vouched", p.raw.Vouched}, {"claimed", p.raw.Claimed}} {
			const shown = 128
			if name, value := field[0], field[1]; len(value) > shown {
				parts = append(parts, fmt.Sprintf("%s %q of %d bytes", name, text.Clip(value, shown), len(value)))
			} else if value != "" {
				parts = append(parts, fmt.Sprintf("%s %q", name, value))
			}
		}
		who := fmt.Sprint("slot ", p.Slot)
		if p.Tick > 0 {
			who += fmt.Sprint(" from tick ", p.Tick)
		}
		lines = append(lines, who+": "+strings.Join(parts, ", "))
	}
	if l.Unlisted > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", l.Unlisted))
	}
	return lines
}

func (l *profileList) addReport(r *match.Report, last int64) {
	l.add(0, r.Setup.Profiles)
	for _, t := range r.Ticks {
		if t.Number <= last {
			l.add(t.Number, t.Profiles)
		}
	}
}

// addReplay adds the profiles up to a tick. It stops at damage, which must not
// keep a sound keyframe after it from being shown.
func (l *profileList) addReplay(ctx context.Context, f *replayfile.File, last int64) {
	l.add(0, f.Header.Setup.Profiles)
	for r := f.Reader(); ctx.Err() == nil; {
		rec, err := r.Next()
		if err != nil || rec.Tick.Number > last {
			return
		}
		l.add(rec.Tick.Number, rec.Tick.Profiles)
	}
}
