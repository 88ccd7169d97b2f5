package match

import (
	"reflect"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/base/pack"
)

func sampleReport() *Report {
	return &Report{
		Game:  Game{Name: "g", Version: "1", TickRate: 60, Fingerprint: 1 << 63, DataHash: 5, ChecksumVersion: 1, InputSize: 1, Schema: []byte{9}},
		Setup: Setup{Seed: 7, Slots: 64, Settings: []byte("map")},
		Tick:  1 << 40, AgreedTick: 1<<40 - 2, Agreed: []byte("old"), Verdict: ByReferee,
		Ticks: []Tick{
			{Number: 1<<40 - 1, Present: 1 << 63, Replaced: 1 << 63, Joined: 1, Left: 2, Dropped: 4, Rejoined: 8, Paused: true, Inputs: make([]byte, 64)},
			{Number: 1 << 40, Resumed: true, Inputs: []byte(strings.Repeat("i", 64)), Commands: []Command{{63, []byte("go")}, {0, nil}}},
		},
		Sides: []Side{
			{Checksum: 1, Peers: []Peer{{Referee, Platform{"linux", "amd64", "go1", "b"}}}, World: []byte("a")},
			{Checksum: 2, Peers: []Peer{{Slot: 3}}},
		},
	}
}

func repack(p *Report, drop int) (*Report, error) {
	var w pack.Writer
	p.Pack(&w)
	r := pack.NewReader(w.Data()[:max(len(w.Data())-drop, 0)])
	got := new(Report)
	got.Unpack(r)
	return got, r.End()
}

func TestReportRoundTrip(t *testing.T) {
	want := sampleReport()
	if got, err := repack(want, 0); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for drop := 1; drop < 400; drop++ {
		if _, err := repack(want, drop); err == nil {
			t.Fatalf("a report without its last %d bytes was accepted", drop)
		}
	}
}

func TestUnpackChecksRanges(t *testing.T) {
	for want, spoil := range map[string]func(*Report){
		"not printable":        func(p *Report) { p.Game.Name = "a\x1b" },
		"tick rate is 0":       func(p *Report) { p.Game.TickRate = 0 },
		"slots is 65":          func(p *Report) { p.Setup.Slots = 65 },
		"3 bytes of input":     func(p *Report) { p.Ticks[0].Inputs = make([]byte, 3) },
		"beyond the match's":   func(p *Report) { p.Setup.Slots, p.Game.InputSize = 32, 2 },
		"changes a slot twice": func(p *Report) { p.Ticks[0].Rejoined = 1 },
		"command is 64":        func(p *Report) { p.Ticks[1].Commands[0].Slot = 64 },
		"belongs":              func(p *Report) { p.Ticks[0].Number-- },
		"verdict is 3":         func(p *Report) { p.Verdict = 3 },
		"peer is -2":           func(p *Report) { p.Sides[0].Peers[0].Slot = -2 },
	} {
		p := sampleReport()
		spoil(p)
		if _, err := repack(p, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTickCodecAllocatesNothing(t *testing.T) {
	src := sampleReport().Ticks[0]
	var w pack.Writer
	var r pack.Reader
	var dst Tick
	allocs := testing.AllocsPerRun(10, func() {
		w.Reset(w.Data()[:0])
		src.Pack(&w)
		r.Reset(w.Data())
		dst.Unpack(&r, 64, 1)
	})
	if allocs != 0 || r.End() != nil {
		t.Errorf("%v allocations, %v", allocs, r.End())
	}
}
