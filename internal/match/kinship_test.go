package match

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

func TestKinship(t *testing.T) {
	on := func(arch, build string) Platform { return Platform{"linux", arch, "go1.26.0", build} }
	const (
		clean = "v0.0.0-20260101000000-0123456789ab 0123456789ab vcs.modified=false "
		dirty = "v0.0.0-20260101000000-0123456789ab+dirty 0123456789ab vcs.modified=true "
		later = "v0.0.0-20260102000000-ba9876543210 ba9876543210 vcs.modified=false "
	)
	for name, c := range map[string]struct {
		a, b Platform
		want Kinship
	}{
		"one executable":                   {on("amd64", "(devel) game@01"), on("amd64", "(devel) game@01"), SameBuild},
		"rebuilt without version control":  {on("amd64", "(devel) game@01"), on("amd64", "(devel) game@02"), OtherBuild},
		"rebuilt with local changes":       {on("amd64", dirty+"game@01"), on("amd64", dirty+"game@02"), OtherBuild},
		"rebuilt in another folder":        {on("amd64", clean+"game@01"), on("amd64", clean+"game@02"), SameSource},
		"cross-play":                       {on("amd64", clean+"game@01 GOAMD64=v1"), on("arm64", clean+"game@02 GOARM64=v8.0"), SameSource},
		"cross-play with a browser":        {on("amd64", clean+"game@01"), on("wasm", clean), SameSource},
		"cross-play without a commit":      {on("amd64", "(devel) game@01"), on("arm64", "(devel) game@02"), UnknownBuild},
		"cross-play with local changes":    {on("amd64", dirty+"game@01"), on("arm64", dirty+"game@02"), UnknownBuild},
		"cross-play of two commits":        {on("amd64", clean+"game@01"), on("arm64", later+"game@02"), OtherBuild},
		"a server and a client":            {on("amd64", "(devel) server@01"), on("amd64", "(devel) game@02"), UnknownBuild},
		"other flags":                      {on("amd64", clean+"game@01 GOAMD64=v1"), on("amd64", clean+"game@02 GOAMD64=v3"), OtherOptions},
		"installed versions":               {on("amd64", "v1.0.0 game@01"), on("386", "v1.0.1 game@02"), OtherBuild},
		"the first release, twice":         {on("amd64", "(devel) GOAMD64=v1"), on("amd64", "(devel) GOAMD64=v1"), UnknownBuild},
		"the first release's order":        {on("amd64", "(devel) GOAMD64=v1 0123456789ab vcs.modified=false"), on("amd64", clean+"game@01 GOAMD64=v1"), SameSource},
		"a peer that said nothing at all ": {Platform{}, Platform{}, UnknownBuild},
	} {
		if got, back := kinship(c.a, c.b), kinship(c.b, c.a); got != c.want || back != c.want {
			t.Errorf("%s: got %s and %s, want %s", name, got, back, c.want)
		}
	}
	old, patched := on("amd64", "(devel) game@01"), on("amd64", "(devel) game@02")
	if got := KinshipOf([]Platform{old, patched}, []Platform{patched}); got != SameBuild {
		t.Errorf("a build that is on both sides: got %s", got)
	}
}

func TestLongTagsDoNotClipTheIdentity(t *testing.T) {
	info := &debug.BuildInfo{
		Path: "example.com/" + strings.Repeat("game", 20), Main: debug.Module{Version: "v0.0.0-20260101000000-0123456789ab+dirty"},
		Settings: []debug.BuildSetting{
			{Key: "-tags", Value: strings.Repeat("tag,", 50)}, {Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: "true"},
		},
	}
	s := describeBuild(info, "aabbccddeeff")
	if b := parseBuild(s); len(s) > MaxPlatformText || b.code != "aabbccddeeff" || b.revision != "0123456789ab" || !b.modified {
		t.Errorf("%q gives %+v", s, b)
	}
}

func TestThisBuildKnowsItself(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("only the host can name a module")
	}
	if self := []Platform{LocalPlatform()}; KinshipOf(self, self) != SameBuild {
		t.Errorf("%+v has no hash", self)
	}
}
