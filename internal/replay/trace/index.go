package trace

import (
	"context"
	"fmt"
	"os"
	"sort"
	"sync"

	"github.com/klauspost/compress/s2"
)

const (
	// spacing is the ticks between snapshots, while there is room. Fewer would take about as
	// long as loading a snapshot does.
	spacing = 64

	// DefaultIndexBytes is the disk that an index may take, unless the user says otherwise.
	DefaultIndexBytes = 2 << 30
)

// index is snapshots in a temporary file, in the order of their ticks.
type index struct {
	mu       sync.Mutex
	file     *os.File
	entries  []entry
	progress Progress
}

type entry struct{ tick, offset, size int64 }

// Progress is how far indexing has come, and what it has found.
type Progress struct {
	Tick    int64  `json:"tick"`
	Done    bool   `json:"done"`
	Differs int64  `json:"differs"` // the first tick that is not as it was recorded, or 0
	Failure string `json:"failure"` // why it ended early
}

// at returns the last entry at or before a tick, or the zero entry.
func (x *index) at(tick int64) entry {
	x.mu.Lock()
	defer x.mu.Unlock()
	i := sort.Search(len(x.entries), func(i int) bool { return x.entries[i].tick > tick })
	if i == 0 {
		return entry{}
	}
	return x.entries[i-1]
}

func (x *index) read(e entry) ([]byte, error) {
	packed := make([]byte, e.size)
	if _, err := x.file.ReadAt(packed, e.offset); err != nil {
		return nil, fmt.Errorf("reading the index: %w", err)
	}
	return s2.Decode(nil, packed)
}

func (x *index) update(change func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	change()
}

// Progress returns the state of [Recording.Index].
func (r *Recording) Progress() Progress {
	r.index.mu.Lock()
	defer r.index.mu.Unlock()
	return r.index.progress
}

// Index simulates the whole recording, compares its checksums, and keeps about budget
// bytes of snapshots, which walkers use as soon as each is there. Call it once, and
// [Recording.Close] when it and all walkers have ended.
func (r *Recording) Index(ctx context.Context, budget int64) {
	err := r.fill(ctx, budget)
	r.index.update(func() {
		r.index.progress.Done = true
		if err != nil {
			r.index.progress.Failure = err.Error()
		}
	})
}

func (r *Recording) fill(ctx context.Context, budget int64) (err error) {
	x, w := &r.index, r.Walker()
	if x.file, err = os.CreateTemp("", "lockstep-index-"); err != nil {
		return fmt.Errorf("making the index: %w", err)
	}
	os.Remove(x.file.Name()) // so that a killed process leaves nothing; Windows refuses
	if err := w.Seek(ctx, r.First); err != nil {
		return err
	}
	var packed []byte
	var used, differs int64
	for due := r.First + spacing; w.tick < r.Last; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.Step(nil); err != nil {
			return err
		}
		if differs == 0 && w.Mismatch() != nil {
			differs = w.tick
		}
		x.update(func() { x.progress.Tick, x.progress.Differs = w.tick, differs })
		if w.tick != due || used >= budget {
			continue
		}
		packed = s2.Encode(packed[:cap(packed)], w.world.Encode())
		if _, err := x.file.Write(packed); err != nil {
			return fmt.Errorf("writing the index: %w", err)
		}
		e := entry{w.tick, used, int64(len(packed))}
		x.update(func() { x.entries = append(x.entries, e) })
		used += e.size
		// What is left of the budget is spread over what is left of the recording.
		due += max(spacing, (r.Last-w.tick)/(max(budget-used, 0)/e.size+1)+1)
	}
	return nil
}

// Close deletes the index. The replay's file stays open.
func (r *Recording) Close() {
	if f := r.index.file; f != nil {
		f.Close()
		os.Remove(f.Name())
	}
}
