package match

import (
	"slices"
	"strings"
)

// Kinship is what two builds are known to share. Its values appear in JSON.
type Kinship string

// The kinships.
const (
	SameBuild    Kinship = "same"          // one executable
	SameSource   Kinship = "same_source"   // one commit or version, perhaps as another program or for another machine
	OtherOptions Kinship = "other_options" // that, for one machine, but with another Go or other flags
	OtherBuild   Kinship = "different"     // other commits, or other executables of one program for one machine
	UnknownBuild Kinship = "unknown"
)

// Differs reports whether the builds are known to differ in more than their
// program and their machine.
func (k Kinship) Differs() bool { return k == OtherOptions || k == OtherBuild }

// KinshipOf returns that of the closest two builds, one from each list. If one
// build is on both sides of a desync, it does not matter that others are too.
func KinshipOf(as, bs []Platform) Kinship {
	closestFirst := []Kinship{SameBuild, SameSource, OtherOptions, OtherBuild, UnknownBuild}
	closest := len(closestFirst) - 1
	for _, a := range as {
		for _, b := range bs {
			closest = min(closest, slices.Index(closestFirst, kinship(a, b)))
		}
	}
	return closestFirst[closest]
}

func kinship(pa, pb Platform) Kinship {
	a, b := parseBuild(pa.Build), parseBuild(pb.Build)
	sourceA, sourceB := a.revision, b.revision
	if sourceA == "" && sourceB == "" {
		sourceA, sourceB = a.version, b.version
	}
	sameMachine := pa.OS == pb.OS && pa.Arch == pb.Arch
	// Two programs, or two machines, never have one executable, so its hash says
	// nothing about them.
	hashesCount := sameMachine && a.code != "" && b.code != "" && a.program == b.program
	sameSource := sourceA != "" && sourceA == sourceB && !a.modified && !b.modified
	switch {
	case hashesCount && a.code == b.code:
		return SameBuild
	case sameSource && sameMachine && (pa.GoVersion != pb.GoVersion || !slices.Equal(a.options, b.options)):
		return OtherOptions
	case sameSource:
		return SameSource
	case hashesCount, sourceA != "" && sourceB != "" && sourceA != sourceB:
		return OtherBuild
	}
	return UnknownBuild
}

const revisionSize = 12

// build is the words of a Platform's Build. What it lacks is empty.
type build struct {
	version, revision string
	modified          bool
	program, code     string
	options           []string
}

func parseBuild(s string) (b build) {
	for _, word := range strings.Fields(s) {
		switch {
		case strings.HasPrefix(word, "vcs.modified="):
			b.modified = word != "vcs.modified=false"
		case strings.Contains(word, "="):
			b.options = append(b.options, word)
		case strings.Contains(word, "@"):
			b.program, b.code, _ = strings.Cut(word, "@")
		case word[0] == 'v':
			b.version = word
		case strings.Trim(word, "0123456789abcdef") == "":
			b.revision = word
		}
	}
	return b
}
