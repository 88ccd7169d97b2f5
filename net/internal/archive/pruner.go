package archive

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// sweepEvery is the longest time between two looks at the folder.
const sweepEvery = time.Minute

// Pruner keeps the records in a folder within limits on their age and total size.
// It removes only files that a Pruner was given and has had released, oldest first.
// A nil Pruner does nothing.
type Pruner struct {
	ledger   ledger
	maxAge   time.Duration
	maxSize  int64
	log      *slog.Logger
	released chan struct{}

	mu   sync.Mutex // also held while a mark of these changes
	held map[string]bool
}

// NewPruner returns a Pruner of dir. A zero limit is none, and with none it returns nil.
func NewPruner(dir string, maxAge time.Duration, maxSize int64, log *slog.Logger) *Pruner {
	if maxAge == 0 && maxSize == 0 {
		return nil
	}
	return &Pruner{ledger: ledger{dir}, maxAge: maxAge, maxSize: maxSize, log: log, released: make(chan struct{}, 1), held: map[string]bool{}}
}

// Hold takes note of a file that the caller has made in the folder, and still needs.
// Like Release, it waits for the disk.
func (p *Pruner) Hold(path string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held[filepath.Base(path)] = true
	_ = p.ledger.open(filepath.Base(path)) // each sweep tries again, and Release reports it
}

// Release lets a file be removed, if it is held.
func (p *Pruner) Release(path string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	name := filepath.Base(path)
	if !p.held[name] {
		return
	}
	delete(p.held, name)
	if err := p.ledger.finish(name); err != nil {
		p.log.Warn("a record cannot be marked, and may never be removed", "file", path, "error", err)
	}
	select {
	case p.released <- struct{}{}:
	default:
	}
}

// Run prunes until ctx ends: at once, soon after each release, and every minute.
func (p *Pruner) Run(ctx context.Context) {
	if p == nil {
		return
	}
	for ctx.Err() == nil {
		start := time.Now()
		p.sweep()
		// However many files and matches there are, it rests for most of the time.
		select {
		case <-ctx.Done():
		case <-time.After(min(max(20*time.Since(start), time.Second), sweepEvery/2)):
		}
		select {
		case <-ctx.Done():
		case <-p.released:
		case <-time.After(time.Until(start.Add(sweepEvery))):
		}
	}
}

func (p *Pruner) sweep() {
	p.mu.Lock()
	for name := range p.held {
		_ = p.ledger.open(name)
	}
	p.mu.Unlock()

	entries, err := p.ledger.read()
	slices.SortFunc(entries, func(a, b entry) int { return a.ModTime().Compare(b.ModTime()) })
	var total, freed int64
	for _, e := range entries {
		total += e.Size()
	}
	removed := 0
	for _, e := range entries {
		due := p.maxAge > 0 && time.Since(e.ModTime()) > p.maxAge || p.maxSize > 0 && total-freed > p.maxSize
		if !due || e.open || p.holds(e.Name()) {
			continue
		}
		if failed := p.ledger.remove(e); failed != nil {
			err = cmp.Or(err, failed)
			continue
		}
		removed, freed = removed+1, freed+e.Size()
	}
	if removed > 0 {
		p.log.Info("old records removed", "files", removed, "bytes", freed, "left", total-freed)
	}
	if err != nil {
		p.log.Warn("cannot remove old records", "error", err)
	}
}

// holds is surer than a mark, which a jump of the clock can make look old.
func (p *Pruner) holds(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.held[name]
}
