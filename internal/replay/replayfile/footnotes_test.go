package replayfile

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// tests/release has the released reader open such files.
func TestFootnotesLeaveAFileInFormat1(t *testing.T) {
	h := sampleHeader(0)
	h.Builds = []match.Platform{{OS: "linux", Build: "game@01"}, {OS: "js"}}
	var replay bytes.Buffer
	_, err := NewWriter(&replay, h)
	check(t, err)
	r, err := NewReader(bytes.NewReader(replay.Bytes()))
	check(t, err)
	if !reflect.DeepEqual(r.Header, h) || r.chunks.version != plainVersion {
		t.Errorf("got %+v in format %d", r.Header, r.chunks.version)
	}

	report := sampleReport()
	report.Sides = []match.Side{report.Sides[0], report.Sides[0]}
	// The zeros compress past the limit of expansion.
	report.Bisection = &match.Bisection{Runs: [2]match.Run{{Name: "./old", System: "move", World: make([]byte, 1<<20)}, {Name: "./new"}}, Notes: []string{"one"}}
	file, err := encodeReport(report)
	check(t, err)
	got, err := ReadReport(bytes.NewReader(file))
	check(t, err)
	if !reflect.DeepEqual(got.Bisection, report.Bisection) || !bytes.HasPrefix(file, reportFormat.preamble(plainVersion)) {
		t.Errorf("the report begins with %q, or its bisection has changed", file[:preambleSize])
	}
	report.Sides = report.Sides[:1]
	_, err = encodeReport(report)
	wantError(t, err, "2 sides")
}

func TestFootnotesOfOtherWriters(t *testing.T) {
	var content pack.Writer
	new(sampleHeader(0)).pack(&content)
	read := func(footnotes []byte) error {
		file, err := appendAnnotated(replayFormat.preamble(plainVersion), kindHeader, 0, content.Data(), footnotes, 0)
		check(t, err)
		_, err = NewReader(bytes.NewReader(file))
		return err
	}
	check(t, read(footnote("of a later release", func(w *pack.Writer) { w.Int(1) })))
	wantError(t, read(footnote(footnoteBuilds, func(w *pack.Writer) { w.Int(1) })), "damaged")
	for _, payload := range []string{"", "LSFN", "12345678\xff\xff\xff\xffLSFN", "123456789\x01\x00\x00\x00LSFN"} {
		if frame := footnoteFrame([]byte(payload)); frame != nil {
			t.Errorf("%q has the footnotes %q", payload, frame)
		}
	}
}
