package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
)

// summary is the output of --json.
type summary struct {
	Ticks   int64  `json:"ticks"`
	Desyncs int    `json:"desyncs"`
	Replay  string `json:"replay"`
	Reports []struct {
		Tick  int64  `json:"tick"`
		Slots []int  `json:"slots"`
		File  string `json:"file"`
	} `json:"desync_reports"`
	Clients []struct {
		Slot        int     `json:"slot"`
		Ticks       int64   `json:"ticks"`
		Checksum    string  `json:"checksum"`
		Rollbacks   int64   `json:"rollbacks"`
		Depth       float64 `json:"mean_rollback_depth"`
		Stalled     int64   `json:"stalled_ticks"`
		Late        int64   `json:"late_inputs"`
		Repairs     int64   `json:"repairs"`
		DirectPeers int     `json:"direct_peers"`
		Rate        float64 `json:"ticks_per_second"`
		Sent        int64   `json:"sent_bytes_per_second"`
		Received    int64   `json:"received_bytes_per_second"`
		Transport   string  `json:"transport"`
	} `json:"clients"`
}

// parse joins the output of several processes of one match.
func parse(t *testing.T, outputs ...string) (all summary) {
	t.Helper()
	for _, out := range outputs {
		var s summary
		dec := json.NewDecoder(strings.NewReader(out))
		dec.DisallowUnknownFields()
		if err := dec.Decode(&s); err != nil || dec.More() {
			t.Fatalf("not one summary (%v):\n%s", err, out)
		}
		s.Clients, s.Desyncs = append(all.Clients, s.Clients...), max(all.Desyncs, s.Desyncs)
		all = s
	}
	t.Logf("%+v", all)
	return all
}

// agreed checks that everyone really played to one end, and returns its checksum.
func (s summary) agreed(t *testing.T, clients int, ticks int64, desyncs int) string {
	t.Helper()
	if len(s.Clients) != clients || s.Ticks != ticks || s.Desyncs != desyncs {
		t.Fatalf("want %d clients, %d ticks and %d desyncs", clients, ticks, desyncs)
	}
	slots := map[int]bool{}
	for _, c := range s.Clients {
		if slots[c.Slot] || c.Ticks != ticks || c.Checksum != s.Clients[0].Checksum || len(c.Checksum) != 16 {
			t.Errorf("slot %d ended on %s at tick %d, and the first on %s", c.Slot, c.Checksum, c.Ticks, s.Clients[0].Checksum)
		}
		if c.Rollbacks == 0 || c.Depth < 1 || c.Sent == 0 || c.Received == 0 {
			t.Errorf("slot %d shows no sign of playing: %+v", c.Slot, c)
		}
		slots[c.Slot] = true
	}
	return s.Clients[0].Checksum
}

func TestTwoPlayersNeedUnder5000BytesASecond(t *testing.T) {
	parallel(t)
	s := parse(t, run(t, 0, "client", "demo", "--players", "2", "--ticks", "1200", "--rtt", "50ms", "--loss", "5%", "--json"))
	s.agreed(t, 2, 1200, 0)
	for _, c := range s.Clients {
		if max(c.Sent, c.Received) > 5000 {
			t.Errorf("slot %d sent %d and received %d bytes a second", c.Slot, c.Sent, c.Received)
		}
	}
}

func TestDefaultDemoPrintsACommandThatVerifiesIt(t *testing.T) {
	parallel(t)
	demo := command(t, "client", "demo").start()
	out := demo.finish(0)
	t.Log(out)
	wantAll(t, out, "] tick ", "rollbacks", "mean depth", "B/s up", "No desync in 420 ticks")
	rows := regexp.MustCompile(`(?m)^ +[0-3] +420 .* ([0-9a-f]{16})$`).FindAllStringSubmatch(out, -1)
	hint := regexp.MustCompile(`: lockstep replay verify ['"]?(.*\.replay)`).FindStringSubmatch(out)
	if len(rows) != 4 || hint == nil {
		t.Fatal("want four rows and a command")
	}
	verified := run(t, 0, "lockstep", "replay", "verify", hint[1])
	for _, row := range rows {
		wantAll(t, verified, row[1])
	}
	if left, _ := os.ReadDir(demo.Dir); len(left) > 0 || demo.stderr.String() != "" {
		t.Errorf("left %v in the working folder, and %q on stderr", left, &demo.stderr)
	}
}

func TestFourPlayersOnALossyLinkAndTheirReplay(t *testing.T) {
	parallel(t)
	dir := filepath.Join(t.TempDir(), "new folder")
	s := parse(t, run(t, 0, "client", "demo", "--players", "4", "--ticks", "600", "--rtt", "100ms", "--loss", "5%", "--record", dir, "--json"))
	checksum := s.agreed(t, 4, 600, 0)
	for _, c := range s.Clients {
		if c.Depth < 4 {
			t.Errorf("a mean depth of %v is too shallow for a round trip of 6 ticks", c.Depth)
		}
	}
	if filepath.Dir(s.Replay) != dir {
		t.Errorf("the replay is %s", s.Replay)
	}
	wantAll(t, run(t, 0, "lockstep", "replay", "verify", s.Replay), checksum)
}

func TestTenThousandEntities(t *testing.T) {
	parallel(t)
	s := parse(t, run(t, 0, "client", "demo", "--players", "2", "--entities", "10000", "--rtt", "50ms", "--ticks", "180", "--json"))
	wantAll(t, run(t, 0, "lockstep", "replay", "verify", s.Replay), s.agreed(t, 2, 180, 0))
	wantAll(t, run(t, 0, "lockstep", "replay", "dump", "--tick", "0", s.Replay), "entity 9999:0")
}

func TestSabotageIsNamed(t *testing.T) {
	parallel(t)
	demo := command(t, "client", "demo", "--sabotage", "200").start()
	wantAll(t, demo.finish(1), "Desync at tick 200 in slot 3.", "slot 3 was repaired", "lockstep replay explain ")
	wantAll(t, demo.stderr.String(), "tick 200 in slot 3\n")
}

func TestSabotageIsExplained(t *testing.T) {
	for _, players := range []int{3, 2} {
		t.Run(fmt.Sprint(players, " players"), func(t *testing.T) {
			parallel(t)
			dir := t.TempDir()
			s := parse(t, run(t, 1, "client", "demo", "--players", strconv.Itoa(players), "--sabotage", "200", "--record", dir, "--json"))
			files, _ := filepath.Glob(filepath.Join(dir, "*.desync"))
			if len(files) != 1 || len(s.Reports) != 1 || s.Reports[0].File != files[0] || s.Reports[0].Tick != 200 {
				t.Fatalf("the reports are %v", files)
			}
			if players == 3 {
				checksum := s.agreed(t, 3, 420, 1)
				if got := fmt.Sprint(s.Reports[0].Slots, s.Clients[0].Repairs, s.Clients[1].Repairs, s.Clients[2].Repairs); got != "[2] 0 0 1" {
					t.Errorf("the losers and the repairs are %s", got)
				}
				wantAll(t, run(t, 0, "lockstep", "replay", "verify", s.Replay), checksum)
			}

			out := run(t, 0, "lockstep", "replay", "explain", files[0])
			t.Log(out)
			wantAll(t, out, "tick 200", fmt.Sprint("slot ", players-1))
			values := regexp.MustCompile(`Space\.Locals\[entity \d+:\d+\]\.Translation\.X: (\S+) != (\S+)`).FindStringSubmatch(out)
			if values == nil || (fixed.MustParse(values[1])-fixed.MustParse(values[2])).Abs() != 1 {
				t.Errorf("want two values that are one step apart, got %q", values)
			}
		})
	}
}
