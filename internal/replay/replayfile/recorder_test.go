package replayfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/internal/match"
)

func record(r *Recorder, from, to int64) {
	for n := from; n <= to; n++ {
		rec := sampleRecord(n)
		r.Tick(&rec.Tick, rec.Checksum, rec.Agreed)
	}
}

// disk is a destination that a test can hold up or break.
type disk struct {
	mu    sync.Mutex
	data  []byte
	fault func() error
}

func (d *disk) Write(p []byte) (int, error) {
	if d.fault != nil {
		if err := d.fault(); err != nil {
			return 0, err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.data = append(d.data, p...)
	return len(p), nil
}

func (d *disk) file(t *testing.T) *File {
	d.mu.Lock()
	defer d.mu.Unlock()
	f, err := NewFile(bytes.NewReader(d.data), int64(len(d.data)))
	check(t, err)
	return f
}

func recordTo(t *testing.T, fault func() error, onError func(error)) (*Recorder, *disk) {
	d := new(disk)
	w, err := NewWriter(d, sampleHeader(0))
	check(t, err)
	d.fault = fault
	return startRecorder("test", w, func() error { return nil }, onError), d
}

func TestKilledRecorderLosesLessThanASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, d := recordTo(t, nil, nil)
		defer r.Close()
		for n := int64(1); n <= 300; n++ {
			record(r, n, n)
			time.Sleep(time.Second / 60)
			synctest.Wait()
			f := d.file(t)
			if last, err := readSamples(t, f.Reader(), 0); err != nil || last <= n-60 || !f.Cut {
				t.Fatalf("at tick %d the file has %d: %v", n, last, err)
			}
		}
	})
}

func TestEarlyLateAndRepeatedKeyframes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, d := recordTo(t, nil, nil)
		for _, step := range []struct{ keyframe, upTo int64 }{{50, 10}, {50, 100}, {70, 100}, {60, 9000}, {101, 9000}, {9001, 9000}} {
			r.Keyframe(step.keyframe, sampleSnapshot(step.keyframe))
			record(r, 1, step.upTo)
			time.Sleep(time.Second)
		}
		check(t, r.Close())
		f := d.file(t)
		if len(f.Keyframes) != 2 || f.Keyframes[0].Tick != 50 || f.Keyframes[1].Tick != 70 {
			t.Errorf("keyframes %v", f.Keyframes)
		}
		if last, err := readSamples(t, f.Reader(), 0); last != 9000 || err != nil || f.Cut {
			t.Errorf("read to %d: %v", last, err)
		}
	})
}

func TestFailingDiskIsReportedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		full := errors.New("no space left")
		var reported []error
		r, _ := recordTo(t, func() error { return full }, func(err error) { reported = append(reported, err) })
		for n := range int64(5) {
			record(r, 1, n+1)
			time.Sleep(time.Second)
		}
		synctest.Wait()
		if len(reported) != 1 || !errors.Is(reported[0], full) || !errors.Is(r.Close(), full) {
			t.Errorf("reported %v; Close: %v", reported, r.Close())
		}
	})
}

func TestHungDiskNeverBlocksAndBoundsMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		r, d := recordTo(t, func() error { <-release; return nil }, nil)
		record(r, 1, 1)
		time.Sleep(time.Second)
		big := make([]byte, 1<<20)
		tick := match.Tick{Inputs: make([]byte, 6), Commands: []match.Command{{Data: big}}}
		for tick.Number = 2; tick.Number < 200; tick.Number++ {
			r.Keyframe(1000+tick.Number, big)
			r.Tick(&tick, 0, true)
		}
		if held := len(r.ticks.Data()); held > maxBacklog+2<<20 || r.keyframeBytes > maxBacklog+1<<20 {
			t.Errorf("holds %d bytes of ticks and %d of keyframes", held, r.keyframeBytes)
		}
		close(release)
		wantError(t, r.Close(), "does not keep up")
		if f := d.file(t); f.Cut || f.LastTick != 65 {
			t.Errorf("the file ends at tick %d; cut: %v", f.LastTick, f.Cut)
		}
	})
}

func TestGapEndsTheRecordingWhole(t *testing.T) {
	r, d := recordTo(t, nil, nil)
	record(r, 1, 5)
	record(r, 7, 9)
	wantError(t, r.Close(), "tick 7 cannot follow tick 5")
	if f := d.file(t); f.Cut || f.LastTick != 5 {
		t.Errorf("the file ends at tick %d; cut: %v", f.LastTick, f.Cut)
	}
}

func TestTickAllocatesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, err := NewWriter(io.Discard, sampleHeader(0))
		check(t, err)
		r := startRecorder("test", w, func() error { return nil }, nil)
		tick := sampleRecord(20).Tick
		tick.Number = 0
		second := func() {
			for range 60 {
				tick.Number++
				r.Tick(&tick, 1<<63, true)
			}
		}
		for range 4 { // grow both buffers
			second()
			second()
			second()
			time.Sleep(FlushInterval)
			synctest.Wait()
		}
		if allocs := testing.AllocsPerRun(1, second); allocs != 0 {
			t.Errorf("%v allocations in 60 ticks", allocs)
		}
		check(t, r.Close())
	})
}

func TestPeersShareAFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	check(t, CheckDir(dir))
	h := sampleHeader(7)
	h.Label = "../../up\n"
	const peers = 4
	for range peers {
		r, err := Create(dir, h, nil)
		check(t, err)
		r.Keyframe(7, sampleSnapshot(7))
		record(r, 8, 20)
		check(t, r.Close())
		f, err := Open(r.Path())
		check(t, err)
		if last, err := readSamples(t, f.Reader(), 7); last != 20 || err != nil || f.Header.Label != h.Label {
			t.Errorf("read to %d: %v", last, err)
		}
		check(t, f.Close())

		path, err := SaveReport(dir, h.Label, sampleReport())
		check(t, err)
		if got, err := OpenReport(path); err != nil || !reflect.DeepEqual(got, sampleReport()) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	_, err := SaveReport(dir, "", &match.Report{})
	wantError(t, err, "cannot be stored")
	if files, _ := os.ReadDir(dir); len(files) != 2*peers {
		t.Errorf("files: %v", files)
	}
}

func TestUnwritableFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o666))
	wantError(t, CheckDir(filepath.Join(file, "below")), "cannot write to the folder")
	_, err := Create(file, sampleHeader(0), nil)
	wantError(t, err, "cannot write to the folder")
}
