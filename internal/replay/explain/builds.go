package explain

import (
	"cmp"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
)

// Build is a platform whose strings are printable.
type Build struct {
	OS        string `json:"os"`
	Arch      string `json:"arch"`
	GoVersion string `json:"go_version"`
	Words     string `json:"build"`
}

// BuildOf returns the printable form of p.
func BuildOf(p match.Platform) Build {
	return Build{text.Line(p.OS), text.Line(p.Arch), text.Line(p.GoVersion), text.Line(p.Build)}
}

// BuildsOf returns that of each platform.
func BuildsOf(platforms []match.Platform) (builds []Build) {
	for _, p := range platforms {
		builds = append(builds, BuildOf(p))
	}
	return builds
}

// Machine returns the system, the architecture, the Go version and the build.
func (b Build) Machine() string {
	return strings.TrimSpace(cmp.Or(b.OS, "?") + "/" + cmp.Or(b.Arch, "?") + " " + b.GoVersion + " " + b.Words)
}

func platformsOf(side match.Side) (platforms []match.Platform) {
	for _, peer := range side.Peers {
		platforms = append(platforms, peer.Platform)
	}
	return platforms
}

// Kinship returns a sentence about the builds of two parties, such as "A and B".
func Kinship(k match.Kinship, parties string) string {
	switch k {
	case match.SameBuild:
		return parties + " have the same build."
	case match.SameSource:
		return parties + " have builds of the same source."
	case match.OtherOptions:
		return parties + " have different builds of the same source: the Go version or the flags differ."
	case match.OtherBuild:
		return parties + " have different builds."
	}
	return parties + " may or may not have the same source; to tell, both must be built from a clean commit."
}

// BuildNotes returns a sentence about the builds of side A and each other side.
func BuildNotes(sides []Side) (sentences []string) {
	for _, side := range sides {
		if side.Kinship != "" {
			sentences = append(sentences, Kinship(side.Kinship, "Sides A and "+side.Name))
		}
	}
	return sentences
}
