package match

import (
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/internal/base/text"
)

// LocalPlatform describes this machine and program. docs/formats.md defines the
// words of its Build.
var LocalPlatform = sync.OnceValue(func() Platform {
	p := Platform{OS: runtime.GOOS, Arch: runtime.GOARCH, GoVersion: runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		p.Build = describeBuild(info, codeHash())
	}
	return p
})

// describeBuild puts what identifies a build before its options, which may be clipped.
func describeBuild(info *debug.BuildInfo, code string) string {
	words, options := []string{info.Main.Version}, []string{}
	for _, s := range info.Settings {
		switch s.Key {
		case "vcs.revision":
			words = append(words, text.Clip(s.Value, revisionSize))
		case "vcs.modified":
			words = append(words, s.Key+"="+s.Value)
		case "-buildmode":
			if s.Value == "c-shared" {
				code = "" // the executable is that of whoever loaded the library
			}
		case "-tags", "GOAMD64", "GO386", "GOARM", "GOARM64":
			options = append(options, s.Key+"="+s.Value)
		}
	}
	if code != "" {
		words = append(words, text.Clip(text.FileName(path.Base(info.Path)), 16)+"@"+code)
	}
	return text.Clip(strings.TrimSpace(strings.Join(append(words, options...), " ")), MaxPlatformText)
}

// hashedBytes spares a game with large embedded files a long read. The start of
// an executable has its code, and Go's build ID, which is a hash of all the rest.
const hashedBytes = 32 << 20

// codeHash returns a hash of the running executable, or "" if there is none to read.
func codeHash() string {
	var code io.Reader
	if runtime.GOARCH == "wasm" { // a module cannot read itself, so its host has to name it
		code = strings.NewReader(os.Getenv("LOCKSTEP_BUILD"))
	} else if f, err := openExecutable(); err == nil {
		defer f.Close()
		code = f
	} else {
		return ""
	}
	hash := xxhash.New()
	if n, err := io.Copy(hash, io.LimitReader(code, hashedBytes)); n == 0 || err != nil {
		return ""
	}
	return fmt.Sprintf("%012x", hash.Sum64()>>16)
}

func openExecutable() (*os.File, error) {
	if runtime.GOOS == "linux" {
		return os.Open("/proc/self/exe") // still this build after a deployment has replaced the file
	}
	name, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(name)
}
