package replayfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/lockstep/lockstep/internal/base/durable"
	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// encodeReport returns a report's file. It gives up older ticks rather than
// the evidence, and refuses what ReadReport would refuse.
func encodeReport(report *match.Report) ([]byte, error) {
	kept := *report
	kept.Ticks = kept.Ticks[max(len(kept.Ticks)-match.MaxReportTicks, 0):]
	var content pack.Writer
	extras := packReport(&content, &kept)
	_, err := unpackReport(content.Data())
	var file, footnotes []byte
	if kept.Bisection != nil {
		footnotes = footnote(footnoteBisection, func(w *pack.Writer) { packBisection(w, kept.Bisection) })
		err = cmp.Or(err, unpackFootnotes(footnotes, footnotesOf(&kept)))
	}
	if err == nil {
		file, err = appendAnnotated(reportFormat.preamble(versionFor(extras)), kindReport, kept.Tick, content.Data(), footnotes, len(kept.Ticks))
	}
	if err != nil {
		return nil, fmt.Errorf("the desync report cannot be stored: %w", err)
	}
	return file, nil
}

// packReport reports whether the report needs format 2.
func packReport(w *pack.Writer, report *match.Report) bool {
	report.Pack(w)
	var late joiners
	for i := range report.Ticks {
		late.add(&report.Ticks[i])
	}
	var x extras
	x.addSetup(&report.Setup)
	x.addJoiners(&late)
	x.pack(w)
	return x.count > 0
}

func unpackReport(content []byte) (*match.Report, error) {
	report, r := new(match.Report), pack.NewReader(content)
	report.Unpack(r)
	unpackExtras(r, func(name string, value *pack.Reader) bool {
		if name != extraJoiners {
			return unpackSetupExtra(name, value, &report.Setup)
		}
		unpackJoiners(value, report.Setup.Slots, len(report.Ticks), report.Tick, func(i int) *match.Tick { return &report.Ticks[i] })
		return true
	})
	return report, r.End()
}

// footnotesOf returns the reader of a report's footnotes.
func footnotesOf(report *match.Report) func(name string, value *pack.Reader) bool {
	return func(name string, value *pack.Reader) bool {
		if name == footnoteBisection {
			report.Bisection = unpackBisection(value, len(report.Sides))
		}
		return name == footnoteBisection
	}
}

// WriteReport writes a desync report to dst.
func WriteReport(dst io.Writer, report *match.Report) error {
	file, err := encodeReport(report)
	if err == nil {
		_, err = dst.Write(file)
	}
	return err
}

// SaveReport writes a desync report to a new file in dir, which it makes if
// need be, and leaves no file if it fails. label goes into the file's name.
func SaveReport(dir, label string, report *match.Report) (path string, err error) {
	return saveReport(report, func() (*os.File, error) {
		return createIn(dir, reportFormat.extension, report.Game.Name, label, fmt.Sprint("tick", report.Tick))
	})
}

// SaveReportAs is SaveReport for a new file whose name is given.
func SaveReportAs(path string, report *match.Report) error {
	_, err := saveReport(report, func() (*os.File, error) { return CreateNew(path) })
	return err
}

func saveReport(report *match.Report, create func() (*os.File, error)) (path string, err error) {
	file, err := encodeReport(report)
	if err != nil {
		return "", err
	}
	f, err := create()
	if err != nil {
		return "", err
	}
	_, err = f.Write(file)
	if err = cmp.Or(err, durable.Close(f)); err != nil {
		os.Remove(f.Name())
		return "", err
	}
	return f.Name(), nil
}

// IsReport reports whether src begins like a desync report, and consumes nothing.
func IsReport(src *bufio.Reader) bool { return reportFormat.begins(src) }

// ReadReport reads a desync report. The snapshots in it are unchecked.
func ReadReport(src io.Reader) (*match.Report, error) {
	c := chunkReader{src: src}
	content, err := reportFormat.first(&c, kindReport)
	if err != nil {
		return nil, err
	}
	report, err := unpackReport(content)
	if err != nil {
		return nil, c.damaged("%w", err)
	}
	if len(report.Ticks) > int(c.head.size) {
		return nil, c.damaged("%d ticks are stored in %d bytes", len(report.Ticks), c.head.size)
	}
	if err := cmp.Or(c.footnotes(footnotesOf(report)), c.atEnd()); err != nil {
		return nil, err
	}
	return report, nil
}

// OpenReport reads the desync report at path.
func OpenReport(path string) (*match.Report, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	report, err := ReadReport(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}
