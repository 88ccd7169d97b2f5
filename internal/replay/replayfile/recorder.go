package replayfile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/lockstep/lockstep/internal/base/durable"
	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

const (
	// FlushInterval is how often a Recorder writes. It leaves a quarter of a
	// second for the write, so that a killed process loses less than a second.
	FlushInterval = 750 * time.Millisecond

	// maxBacklog is how many bytes of ticks, and of keyframes, may wait for the
	// disk. With more, ticks end the recording and keyframes are left out.
	maxBacklog = 64 << 20

	// wakeBacklog is how many bytes of ticks are written without waiting for the
	// interval, as in a match that runs faster than real time.
	wakeBacklog = 128 << 10
)

var errBacklog = errors.New("the disk does not keep up")

// Recorder writes a replay on a goroutine of its own, so that a slow or failing
// disk never holds up a match. It is safe for concurrent use.
type Recorder struct {
	path string
	wake chan struct{}
	done chan struct{}
	err  error // set before done is closed

	mu            sync.Mutex
	ticks         pack.Writer
	keyframes     []queuedKeyframe
	keyframeBytes int64
	last          int64 // the newest queued tick
	stopped       bool  // nothing more is queued
	overflowed    bool
}

type queuedKeyframe struct {
	tick     int64
	snapshot []byte
}

// Create starts a recording in a new file in dir, which it makes if need be.
// If the recording fails later, onError is called once, on the recorder's
// goroutine, and the recording ends there. onError may be nil, and must not
// call Close.
func Create(dir string, h Header, onError func(error)) (*Recorder, error) {
	h.Recorded = min(max(time.Now().Unix(), 0), maxRecorded)
	f, err := createIn(dir, replayFormat.extension, h.Game.Name, h.Label)
	if err != nil {
		return nil, err
	}
	w, err := NewWriter(f, h)
	if err != nil {
		f.Close()
		os.Remove(f.Name())
		return nil, err
	}
	w.start = f
	return startRecorder(f.Name(), w, func() error { return durable.Close(f) }, onError), nil
}

func startRecorder(path string, w *Writer, closeFile func() error, onError func(error)) *Recorder {
	r := &Recorder{path: path, wake: make(chan struct{}, 1), done: make(chan struct{}), last: w.last}
	go func() {
		defer close(r.done)
		err := r.run(w)
		r.mu.Lock()
		r.stopped, r.keyframes = true, nil
		r.ticks.Reset(nil)
		r.mu.Unlock()
		if err = cmp.Or(err, w.Close(), closeFile()); err == nil {
			return
		}
		r.err = fmt.Errorf("recording %s: %w", path, err)
		if onError != nil {
			onError(r.err)
		}
	}()
	return r
}

// Path returns the file's path.
func (r *Recorder) Path() string { return r.path }

func (r *Recorder) wakeUp() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Tick queues a copy of the next tick. agreed is false if nobody vouched for a
// checksum. A tick that was queued before is ignored; a gap is a failure.
func (r *Recorder) Tick(t *match.Tick, checksum uint64, agreed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped || t.Number <= r.last {
		return
	}
	r.last = t.Number
	t.Pack(&r.ticks)
	match.PackProfiles(&r.ticks, t.Profiles)
	r.ticks.Uint64(checksum)
	r.ticks.Bool(agreed)
	if backlog := len(r.ticks.Data()); backlog > wakeBacklog {
		r.overflowed = backlog > maxBacklog
		r.stopped = r.overflowed
		r.wakeUp()
	}
}

// Keyframe queues the snapshot of an agreed world, which must not change
// afterwards. It may come before its tick, or up to MaxKeyframeLag ticks after
// it. One that is later still, or not newer than the last, is left out.
func (r *Recorder) Keyframe(tick int64, snapshot []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped || r.keyframeBytes > maxBacklog {
		return
	}
	r.keyframes = append(r.keyframes, queuedKeyframe{tick, snapshot})
	r.keyframeBytes += int64(len(snapshot))
}

// Close finishes the file, waits for the disk, and returns the recording's
// failure if it had one.
func (r *Recorder) Close() error {
	r.mu.Lock()
	r.stopped = true
	r.mu.Unlock()
	r.wakeUp()
	<-r.done
	return r.err
}

// take swaps the queue of ticks for spare, and takes the keyframes of the ticks
// so far.
func (r *Recorder) take(spare []byte) (ticks []byte, due []queuedKeyframe, stopped bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ticks = r.ticks.Data()
	r.ticks.Reset(spare)
	var early []queuedKeyframe
	for _, k := range r.keyframes {
		if k.tick > r.last {
			early = append(early, k)
			continue
		}
		due = append(due, k)
		r.keyframeBytes -= int64(len(k.snapshot))
	}
	r.keyframes = early
	if r.overflowed {
		err = errBacklog
	}
	return ticks, due, r.stopped, err
}

func (r *Recorder) run(w *Writer) error {
	ticker := time.NewTicker(FlushInterval)
	defer ticker.Stop()
	d := drain{w: w}
	var spare []byte
	for {
		select {
		case <-ticker.C:
		case <-r.wake:
		}
		ticks, keyframes, stopped, failure := r.take(spare)
		if err := cmp.Or(d.write(ticks, keyframes), failure); err != nil || stopped {
			return err
		}
		spare = emptied(ticks)
	}
}

// drain moves what was queued into a Writer.
type drain struct {
	w      *Writer
	unpack pack.Reader
	tick   match.Tick
}

func (d *drain) write(ticks []byte, keyframes []queuedKeyframe) error {
	w, r := d.w, &d.unpack
	for r.Reset(ticks); ; {
		for ; len(keyframes) > 0 && keyframes[0].tick <= w.last; keyframes = keyframes[1:] {
			if k := keyframes[0]; w.accepts(k.tick) && len(k.snapshot) <= match.MaxSnapshotSize {
				if err := w.Keyframe(k.tick, k.snapshot); err != nil {
					return err
				}
			}
		}
		if r.Left() == 0 {
			return w.Flush()
		}
		d.tick.Unpack(r, w.header.Setup.Slots, w.header.Game.InputSize)
		d.tick.Profiles = match.UnpackProfiles(r)
		checksum, agreed := r.Uint64(), r.Bool()
		if r.Err() != nil {
			return r.Err()
		}
		if err := w.Tick(&d.tick, checksum, agreed); err != nil {
			return err
		}
	}
}
