package replaycli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

func (t *tool) infoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "info FILE...",
		Short: "Describe replays, desync reports and saves",
		Long: `Describe replays, desync reports and saves. Each file is read to its end, so
damage shows, but nothing is simulated and the game's code is not needed.`,
		Example: t.examples("info match.replay", "info --json recordings/*"),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			return t.printEach(cmd, paths, func(i int) (result, error) {
				info, err := describe(cmd.Context(), paths[i])
				return info, inFile(paths[i], err)
			})
		},
	}
}

// fileInfo is what replays, reports and saves have in common.
type fileInfo struct {
	File        string           `json:"file"`
	Kind        string           `json:"kind"`
	Game        string           `json:"game"`
	Version     string           `json:"version"`
	TickRate    int              `json:"tick_rate"`
	Fingerprint explain.Checksum `json:"fingerprint"`
	DataHash    explain.Checksum `json:"data_hash"`
	Seed        uint64           `json:"seed,string"`
	Slots       int              `json:"slots"`
	Settings    []byte           `json:"settings"`
	// MatchData is the hash of what the game loaded for the settings.
	MatchData explain.Checksum `json:"match_data_hash,omitzero"`
	profileList
}

func describeFile(path, kind string, g *match.Game, s *match.Setup) fileInfo {
	return fileInfo{
		path, kind, g.Name, g.Version, g.TickRate, explain.Checksum(g.Fingerprint), explain.Checksum(g.DataHash),
		s.Seed, s.Slots, append([]byte{}, s.Settings...), explain.Checksum(s.DataHash), profileList{},
	}
}

// rows is a two-column table.
type rows struct{ strings.Builder }

func (r *rows) add(name, format string, args ...any) {
	fmt.Fprintf(r, "  %-10s %s\n", name, text.Line(fmt.Sprintf(format, args...)))
}

func (f *fileInfo) rows() *rows {
	r := new(rows)
	fmt.Fprintf(r, "%s: %s\n", text.Line(f.File), f.Kind)
	r.add("game", "%s, version %s, %d ticks a second", f.Game, f.Version, f.TickRate)
	r.add("identity", "fingerprint %v, data hash %v", f.Fingerprint, f.DataHash)
	r.add("match", "%s, seed %d", explain.Count(f.Slots, "slot"), f.Seed)
	if len(f.Settings) > 0 {
		r.add("settings", "%.60q, %s", f.Settings, explain.Count(len(f.Settings), "byte"))
	}
	if f.MatchData != 0 {
		r.add("data", "hash %v, for these settings", f.MatchData)
	}
	for _, line := range f.lines() {
		r.add("profile", "%s", line)
	}
	return r
}

type replayInfo struct {
	fileInfo
	Label     string            `json:"label"`
	Recorded  time.Time         `json:"recorded,omitzero"`
	Builds    []explain.Build   `json:"builds,omitempty"`
	Bytes     int64             `json:"bytes"`
	FirstTick int64             `json:"first_tick"`
	LastTick  int64             `json:"last_tick"`
	Ticks     int64             `json:"ticks"`
	Checksums int64             `json:"checksums"`
	Checksum  *explain.Checksum `json:"checksum"` // of the last tick, if it has one
	Commands  int64             `json:"commands"`
	Keyframes []int64           `json:"keyframes"`
	Cut       bool              `json:"cut"`

	MixedBuilds bool `json:"mixed_builds,omitempty"` // two of Builds are known to differ
}

func mixed(builds []match.Platform) bool {
	for i := range builds {
		for j := range i {
			if match.KinshipOf(builds[i:i+1], builds[j:j+1]).Differs() {
				return true
			}
		}
	}
	return false
}

// describe reads the file only once, since it may be a pipe.
func describe(ctx context.Context, path string) (result, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	src := bufio.NewReader(f)
	if replayfile.IsReport(src) {
		return describeReport(path, src)
	}
	if replayfile.IsSave(src) {
		return describeSave(path, src)
	}
	return describeReplay(ctx, path, src)
}

func describeReplay(ctx context.Context, path string, src io.Reader) (*replayInfo, error) {
	r, err := replayfile.NewReader(src)
	if err != nil {
		return nil, err
	}
	h := &r.Header
	info := &replayInfo{fileInfo: describeFile(path, "replay", &h.Game, &h.Setup), Label: text.Line(h.Label), FirstTick: h.FirstTick, Keyframes: []int64{}}
	info.add(0, h.Setup.Profiles)
	info.Builds, info.MixedBuilds = explain.BuildsOf(h.Builds), mixed(h.Builds)
	if h.Recorded != 0 {
		info.Recorded = time.Unix(h.Recorded, 0).UTC()
	}
	r.OnKeyframe = func(tick int64, _ []byte) error {
		info.Keyframes = append(info.Keyframes, tick)
		return nil
	}
	for ctx.Err() == nil {
		rec, err := r.Next()
		if err == io.EOF {
			info.LastTick, info.Bytes, info.Cut = info.FirstTick+info.Ticks, r.Offset(), r.Cut()
			return info, nil
		}
		if err != nil {
			return nil, err
		}
		info.Ticks++
		info.add(rec.Tick.Number, rec.Tick.Profiles)
		info.Commands += int64(len(rec.Tick.Commands))
		info.Checksum = nil
		if rec.Agreed {
			info.Checksums++
			info.Checksum = new(explain.Checksum(rec.Checksum))
		}
	}
	return nil, ctx.Err()
}

func (info *replayInfo) Text() string {
	r := info.rows()
	if info.Label != "" {
		r.add("label", "%s", info.Label)
	}
	if !info.Recorded.IsZero() {
		r.add("recorded", "%s", info.Recorded.Format("2006-01-02 15:04:05 MST"))
	}
	for _, build := range info.Builds {
		r.add("build", "%s", build.Machine())
	}
	if info.MixedBuilds {
		r.add("builds", "the match was played with different builds")
	}
	r.add("ticks", "%d, from %d to %d (%s), with %s and %s", info.Ticks, info.FirstTick, info.LastTick,
		explain.Clock(info.Ticks, info.TickRate), explain.Count(info.Checksums, "checksum"), explain.Count(info.Commands, "command"))
	if info.Checksum != nil {
		r.add("checksum", "%v", info.Checksum)
	}
	if n := len(info.Keyframes); n > 0 {
		r.add("keyframes", "%d, from tick %d to %d", n, info.Keyframes[0], info.Keyframes[n-1])
	} else {
		r.add("keyframes", "none")
	}
	r.add("size", "%d bytes", info.Bytes)
	if info.Cut {
		r.add("cut", "the file is cut short, and plays up to tick %d", info.LastTick)
	}
	return r.String()
}

type reportInfo struct {
	fileInfo
	Tick       int64          `json:"tick"`
	AgreedTick int64          `json:"agreed_tick"`
	Verdict    string         `json:"verdict"`
	Sides      []explain.Side `json:"sides"`
}

func describeReport(path string, src io.Reader) (*reportInfo, error) {
	r, err := replayfile.ReadReport(src)
	if err != nil {
		return nil, err
	}
	info := &reportInfo{describeFile(path, "desync report", &r.Game, &r.Setup), r.Tick, r.AgreedTick, explain.VerdictName(r.Verdict), explain.Sides(r)}
	info.addReport(r, r.Tick)
	return info, nil
}

func (info *reportInfo) Text() string {
	r := info.rows()
	r.add("desync", "tick %d (%s); verdict: %s", info.Tick, explain.Clock(info.Tick, info.TickRate), info.Verdict)
	for _, side := range info.Sides {
		r.add("side "+side.Name, "checksum %v: %s", side.Checksum, side.Members())
		var listed []explain.Build
		for _, peer := range side.Peers {
			if !slices.Contains(listed, peer.Build) {
				listed = append(listed, peer.Build)
				r.add("", "%s", peer.Machine())
			}
		}
	}
	for _, sentence := range explain.BuildNotes(info.Sides) {
		r.add("builds", "%s", sentence)
	}
	return r.String()
}
