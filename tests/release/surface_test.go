//go:build release

package release

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/tool/needs"
)

// breaks lists the incompatible changes from the module in one folder to that in another.
func breaks(t *testing.T, module, from, to string) string {
	apidiff := needs.Tool(t, "golang.org/x/exp/cmd/apidiff")
	old := filepath.Join(t.TempDir(), "api")
	must(t, from, apidiff, "-m", "-w", old, module)
	return must(t, to, apidiff, "-m", "-incompatible", old, module)
}

func TestReleasedAPIStillCompiles(t *testing.T) {
	parallel(t)
	if report := breaks(t, module, released.source, today.source); report != "" {
		t.Error(report)
	}
}

// apidiff exits with 0 whatever it finds, so its silence must mean something.
func TestASliceInAComparableStructIsABreak(t *testing.T) {
	var dirs [2]string
	for i, fields := range []string{"A int", "A int; B []byte"} {
		dirs[i] = t.TempDir()
		for name, text := range map[string]string{"go.mod": "module example.com/m\n", "m.go": "package m\ntype T struct{" + fields + "}\n"} {
			if err := os.WriteFile(filepath.Join(dirs[i], name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	if report := breaks(t, "example.com/m", dirs[0], dirs[1]); !strings.Contains(report, "comparable") {
		t.Errorf("got %q", report)
	}
}

var (
	commandList = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?  .*?(?:\[(\$\w+)\])?(?: (\(default [^)]*\)))?$`)
)

// addFlags adds a command, its flags, and their short names, variables and
// defaults to a set, and then does the same for the commands below it.
func (b build) addFlags(t *testing.T, set map[string]bool, path ...string) {
	help := must(t, "", b.program(path[0]), append(path[1:len(path):len(path)], "--help")...)
	name := strings.Join(path, " ")
	set[name] = true
	for _, m := range flagLine.FindAllStringSubmatch(help, -1) {
		flag := fmt.Sprintf("%s %s (takes a value: %t)", name, m[2], m[3] != "")
		set[flag+" with "+m[5]] = true
		for _, alias := range []string{m[1], m[4]} {
			if alias != "" {
				set[flag+" as "+alias] = true
			}
		}
	}
	if list := commandList.FindStringSubmatch(help); list != nil {
		for line := range strings.Lines(list[1]) {
			b.addFlags(t, set, append(path[:len(path):len(path)], strings.Fields(line)[0])...)
		}
	}
}

func TestReleasedFlagsRemain(t *testing.T) {
	parallel(t)
	keeps(t, 200, func(b build) map[string]bool {
		set := map[string]bool{}
		for _, program := range []string{"client", "server", "lockstep", "replaytool"} {
			b.addFlags(t, set, program)
		}
		return set
	})
}

var ourMetric = regexp.MustCompile(`(?m)^(?:# TYPE lockstep_.*|lockstep_\S+)`)

func TestReleasedMetricsAndRoutesRemain(t *testing.T) {
	parallel(t)
	keeps(t, 30, func(b build) map[string]bool {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		free.Close()
		address := free.Addr().String()
		url := b.start(t, "server", "--listen", "127.0.0.1:0", "--metrics", address)
		must(t, "", b.program("client"), "bot", url, "--players", "1", "--ticks", "30")
		set := map[string]bool{}
		for _, route := range []string{"/healthz", "/readyz", "/metrics"} {
			response, err := (&http.Client{Timeout: time.Minute}).Get("http://" + address + route)
			if err != nil {
				t.Fatal(err)
			}
			body, err := io.ReadAll(response.Body)
			response.Body.Close()
			if err != nil {
				t.Fatal(err)
			}
			set[route+" answers "+response.Status] = true
			for _, series := range ourMetric.FindAllString(string(body), -1) {
				set[series] = true
			}
		}
		return set
	})
}
