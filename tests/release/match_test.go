//go:build release

package release

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// addFields adds the path and the kind of every value in a JSON text to a set.
func addFields(set map[string]bool, path string, value json.RawMessage) {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	switch {
	case json.Unmarshal(value, &object) == nil:
		for name, field := range object {
			addFields(set, path+"."+name, field)
		}
	case json.Unmarshal(value, &array) == nil:
		for _, element := range array {
			addFields(set, path+"[]", element)
		}
	default:
		set[fmt.Sprintf("%s (text: %t)", path, value[0] == '"')] = true
	}
}

func TestReleasedJSONFieldsRemain(t *testing.T) {
	parallel(t)
	replay, err := filepath.Abs(filepath.Join(today.source, "tests/golden/arena.replay"))
	if err != nil {
		t.Fatal(err)
	}
	keeps(t, 20, func(b build) map[string]bool {
		set := map[string]bool{}
		url := b.start(t, "server", "--listen", "127.0.0.1:0")
		for name, args := range map[string][]string{
			"bot":    {"client", "bot", url, "--players", "1", "--ticks", "30"},
			"info":   {"lockstep", "replay", "info", replay},
			"verify": {"lockstep", "replay", "verify", replay},
		} {
			addFields(set, name, []byte(must(t, "", b.program(args[0]), append(args[1:], "--json")...)))
		}
		return set
	})
}

// Each server hosts a client of either build from the start, and one of either
// that joins late, and so loads a snapshot from a player or from the referee.
func TestReleasedAndTodaysProgramsPlayTogether(t *testing.T) {
	for _, server := range []build{released, today} {
		for _, referee := range []string{"--referee=false", "--referee=true"} {
			t.Run(server.name+" server "+referee, func(t *testing.T) {
				parallel(t)
				url := server.start(t, "server", "--listen", "127.0.0.1:0", referee)
				var wg sync.WaitGroup
				var results [4]struct {
					Ticks   int
					Clients [1]struct{ Checksum string }
				}
				var records [len(results)]string
				for i := range results {
					if i == 2 {
						time.Sleep(3 * time.Second)
					}
					client := []build{released, today}[i%2]
					records[i] = t.TempDir()
					wg.Go(func() {
						out, err := output("", client.program("client"), "bot", url,
							"--players", "2", "--slots", "4", "--ticks", "720", "--record", records[i], "--json")
						if err == nil {
							err = json.Unmarshal([]byte(out), &results[i])
						}
						if err != nil {
							t.Errorf("%s client: %v", client.name, err)
						}
					})
				}
				wg.Wait()
				for i, r := range results {
					checksum := r.Clients[0].Checksum
					if r.Ticks != 720 || checksum == "" || r != results[0] {
						t.Errorf("client %d ended with %+v, and client 0 with %+v", i, r, results[0])
					}
					replays, _ := filepath.Glob(filepath.Join(records[i], "*.replay"))
					if len(replays) != 1 {
						t.Fatalf("client %d recorded %q", i, replays)
					}
					if out := must(t, "", today.program("lockstep"), "replay", "verify", replays[0]); !strings.Contains(out, checksum) {
						t.Errorf("client %d's replay does not end on %s:\n%s", i, checksum, out)
					}
				}
			})
		}
	}
}
