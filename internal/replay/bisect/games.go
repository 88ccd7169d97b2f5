package bisect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// checkGames refuses builds that cannot play the replay, or whose checksums cannot
// be compared. Another version is no obstacle: what it changed is often the question.
func (s *search) checkGames(probes [2]*process) error {
	recorded := &s.file.Header.Game
	for i, p := range probes {
		if p == nil {
			continue
		}
		at := slices.IndexFunc(p.games, func(g match.Game) bool { return g.Name == recorded.Name })
		if at < 0 {
			var names []string
			for _, g := range p.games {
				names = append(names, g.Name)
			}
			return fmt.Errorf("the replay is of the game %q, and %s links %s", recorded.Name, p.label, cmp.Or(strings.Join(names, ", "), "no game"))
		}
		s.games[i], s.platforms[i] = p.games[at], p.platform
		theirs, err := schema.Parse(s.games[i].Schema)
		if err != nil {
			return fmt.Errorf("%s: %w", p.label, err)
		}
		stored, err := schema.Parse(recorded.Schema)
		if err != nil {
			return fmt.Errorf("%s is damaged: %w", s.Replay, err)
		}
		if theirs.Input.Fingerprint() != stored.Input.Fingerprint() {
			return fmt.Errorf("%s cannot read the replay's inputs: its type differs at %s", p.label, firstChange("Input", theirs.Input, stored.Input))
		}
		if err := s.games[i].Mismatch(recorded); err != nil {
			s.notef("Build %c is not the game of the replay, which was recorded with %v.", 'A'+i, err)
		}
	}
	a, b := &s.games[0], &s.games[1]
	if a.ChecksumVersion != b.ChecksumVersion {
		return fmt.Errorf("the builds cannot be compared: their checksums are of versions %d and %d", a.ChecksumVersion, b.ChecksumVersion)
	}
	if a.Fingerprint != b.Fingerprint {
		shapesA, _ := schema.Parse(a.Schema) // both were read above
		shapesB, _ := schema.Parse(b.Schema)
		return fmt.Errorf("the builds cannot be compared: their types differ at %s, so all their checksums do; declare the same fields in both, used or not",
			firstChange("World", shapesA.World, shapesB.World))
	}
	return nil
}

// firstChange returns the path of the first field in which two shapes differ.
func firstChange(path string, a, b *schema.Node) string {
	if a.Kind != b.Kind || a.Len != b.Len {
		return path
	}
	if a.Elem != nil {
		return firstChange(path+"[]", a.Elem, b.Elem)
	}
	for i := range max(len(a.Fields), len(b.Fields)) {
		for _, pair := range [...][2]*schema.Node{{a, b}, {b, a}} {
			own, other := pair[0].Fields, pair[1].Fields
			if i < len(own) && len(own) > len(other) && !slices.ContainsFunc(other, func(f schema.Field) bool { return f.Name == own[i].Name }) {
				return path + "." + own[i].Name
			}
		}
		if i < min(len(a.Fields), len(b.Fields)) && a.Fields[i].Fingerprint() != b.Fields[i].Fingerprint() {
			return firstChange(path+"."+a.Fields[i].Name, a.Fields[i].Node, b.Fields[i].Node)
		}
	}
	return path
}

// compareWithRecording notes where each probe first leaves the recording.
func (s *search) compareWithRecording(p *played, probes [2]*process) {
	for i, answer := range p.answers {
		if probes[i] == nil {
			continue
		}
		if recorded := s.file.Header.Setup.DataHash; p.Tick.Number == s.file.Header.FirstTick && answer.Data != recorded {
			s.notef("Build %c loads other read-only data than the match had: its hash is %016x, not %016x.", 'A'+i, answer.Data, recorded)
		}
		if p.Agreed && p.Checksum != answer.Checksum {
			s.left[i] = min(s.left[i], p.Tick.Number)
		}
	}
}

// noteRecording says whose side the recording takes, up to a tick.
func (s *search) noteRecording(tick int64) {
	switch a, b := s.left[0] <= tick, s.left[1] <= tick; {
	case a && b:
		s.notef("Neither build agrees with the recording, which both leave at tick %d.", min(s.left[0], s.left[1]))
	case a:
		s.notef("The recording agrees with build B.")
	case b:
		s.notef("The recording agrees with build A.")
	}
}
