package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/net/client"
)

const summaryHelp = `With --json the result has ticks, replay, desyncs (a count), desync_reports
(each with tick, slots and file) and clients, each with:

  slot
  ticks, checksum             its last confirmed tick, and its own checksum of it
  ticks_per_second
  rollbacks
  mean_rollback_depth         ticks re-simulated per rollback
  stalled_ticks               spent waiting with the prediction window full
  late_inputs                 that the server replaced
  repairs
  direct_peers                the most machines that it heard directly, if any
  transport                   quic or tcp, of its last connection
  sent_bytes_per_second       UDP or TCP payload from its first tick to its
  received_bytes_per_second   last, with the bytes of QUIC or TLS`

// A summary is what demo and bot print. Its JSON names are kept for good.
type summary struct {
	Ticks   int64           `json:"ticks"`
	Desyncs int             `json:"desyncs"`
	Reports []desyncSummary `json:"desync_reports"`
	Replay  string          `json:"replay"`
	Clients []clientSummary `json:"clients"`

	undecided bool
	oneLine   bool // of JSON
}

type desyncSummary struct {
	Tick  int64  `json:"tick"`
	Slots []int  `json:"slots"`
	File  string `json:"file"`
}

type clientSummary struct {
	Slot              int     `json:"slot"`
	Ticks             int64   `json:"ticks"`
	Checksum          string  `json:"checksum"`
	Rollbacks         int64   `json:"rollbacks"`
	MeanRollbackDepth float64 `json:"mean_rollback_depth"`
	StalledTicks      int64   `json:"stalled_ticks"`
	LateInputs        int64   `json:"late_inputs"`
	Repairs           int64   `json:"repairs"`
	DirectPeers       int     `json:"direct_peers,omitempty"`
	TicksPerSecond    float64 `json:"ticks_per_second"`
	Sent              int64   `json:"sent_bytes_per_second"`
	Received          int64   `json:"received_bytes_per_second"`
	Transport         string  `json:"transport"`
}

func newSummary(ticks int64, replay string, results []bots.Result) *summary {
	s := &summary{Ticks: ticks, Replay: replay, Reports: []desyncSummary{}}
	for _, r := range results {
		// The checksum is the one that this client computed, not the server's word for it.
		c := clientSummary{
			Slot: r.Slot, Ticks: r.Stats.Verified, Checksum: fmt.Sprintf("%016x", r.Stats.Checksum), DirectPeers: r.DirectPeers,
			Rollbacks: r.Stats.Rollbacks, MeanRollbackDepth: math.Round(r.Stats.MeanRollbackDepth*100) / 100,
			StalledTicks: r.Stats.StalledTicks, LateInputs: r.Stats.LateInputs, Repairs: r.Stats.Repairs, Transport: string(r.Stats.Transport),
			TicksPerSecond: math.Round(r.TicksPerSecond*10) / 10,
			Sent:           int64(r.SentPerSecond), Received: int64(r.ReceivedPerSecond),
		}
		s.Clients = append(s.Clients, c)
		// The other players on its machine share its world and its link.
		for _, slot := range r.Slots {
			if c.Slot = slot; slot != r.Slot {
				s.Clients = append(s.Clients, c)
			}
		}
	}
	return s
}

func (s *summary) addDesync(tick int64, slots []int, report string) {
	s.Desyncs++
	s.Reports = append(s.Reports, desyncSummary{tick, slots, report})
}

// conclude prints the summary and returns the command's error. An interrupt is
// the normal end of a match that has no length, and a failure otherwise.
func (s *summary) conclude(cmd *cobra.Command, asJSON bool, length int64) error {
	write := s.writeText
	if asJSON {
		write = s.writeJSON
	}
	if err := write(cmd.OutOrStdout()); err != nil {
		return err
	}
	switch {
	case s.Desyncs > 0:
		return cli.Findingf("desync %v", s.Reports[0])
	case cmd.Context().Err() != nil && s.Ticks < length:
		return fmt.Errorf("interrupted after %d of %d ticks", s.Ticks, length)
	}
	return nil
}

func (s *summary) writeJSON(out io.Writer) error {
	enc := json.NewEncoder(out)
	if !s.oneLine {
		enc.SetIndent("", "  ")
	}
	return enc.Encode(s)
}

func (s *summary) writeText(out io.Writer) error {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\nslot\tticks\tHz\trollbacks\tmean depth\tstalled\tlate\tB/s up\tB/s down\tchecksum\t")
	for _, c := range s.Clients {
		fmt.Fprintf(table, "%d\t%d\t%.1f\t%d\t%.1f\t%d\t%d\t%d\t%d\t%s\t\n", c.Slot, c.Ticks, c.TicksPerSecond,
			c.Rollbacks, c.MeanRollbackDepth, c.StalledTicks, c.LateInputs, c.Sent, c.Received, c.Checksum)
	}
	table.Flush()

	b.WriteString("\n")
	if s.Desyncs == 0 {
		fmt.Fprintf(&b, "No desync in %d ticks.\n", s.Ticks)
	}
	for _, d := range s.Reports {
		fmt.Fprintf(&b, "Desync %v.\n", d)
		writeFileHint(&b, "Report: ", d.File, "explain")
	}
	if s.undecided && s.Desyncs > 0 {
		b.WriteString("Nothing could settle which side was right, so the match ended there.\n")
	}
	for _, c := range s.Clients {
		if c.Transport == string(client.TCP) {
			fmt.Fprintf(&b, "The client in slot %d played over WebSocket.\n", c.Slot)
		}
		if c.Repairs > 0 {
			fmt.Fprintf(&b, "The client in slot %d was repaired and played on.\n", c.Slot)
		}
		if c.DirectPeers > 0 {
			fmt.Fprintf(&b, "The client in slot %d heard %d of the others directly.\n", c.Slot, c.DirectPeers)
		}
	}
	writeFileHint(&b, "Replay: ", s.Replay, "verify")
	_, err := io.WriteString(out, b.String())
	return err
}

func (d desyncSummary) String() string {
	if len(d.Slots) == 0 {
		return fmt.Sprintf("at tick %d", d.Tick)
	}
	return fmt.Sprintf("at tick %d in %s", d.Tick, slotList(d.Slots))
}

func slotList(slots []int) string {
	words := make([]string, len(slots))
	for i, slot := range slots {
		words[i] = "slot " + strconv.Itoa(slot)
	}
	return strings.Join(words, " and ")
}

// writeFileHint names a file, if there is one, and a command to paste for it.
func writeFileHint(b *strings.Builder, label, path, verb string) {
	if path == "" {
		return
	}
	tool := "lockstep"
	if _, err := os.Stat("cmd/lockstep/main.go"); err == nil {
		tool = "go run ./cmd/lockstep" // in a checkout, where nothing need be installed
	}
	fmt.Fprintf(b, "%s%s\nTo %s it: %s replay %s %s\n", label, text.Line(path), verb, tool, verb, text.Line(shellWord(path)))
}

var plainWord = regexp.MustCompile(`^[\w./:+=@-]+$`)

// shellWord quotes a path so that a shell passes it on as one file argument.
func shellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	switch {
	case plainWord.MatchString(path):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
