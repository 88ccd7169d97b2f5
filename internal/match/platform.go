package match

import (
	"runtime"
	"runtime/debug"
	"sync"
)

// LocalPlatform describes this machine and program.
var LocalPlatform = sync.OnceValue(func() Platform {
	p := Platform{OS: runtime.GOOS, Arch: runtime.GOARCH, GoVersion: runtime.Version()}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return p
	}
	p.Build = info.Main.Version
	for _, s := range info.Settings {
		switch s.Key {
		case "vcs.revision":
			p.Build += " " + s.Value[:min(len(s.Value), 12)]
		case "-tags", "vcs.modified", "GOAMD64", "GO386", "GOARM", "GOARM64":
			p.Build += " " + s.Key + "=" + s.Value
		}
	}
	p.Build = p.Build[:min(len(p.Build), 128)]
	return p
})
