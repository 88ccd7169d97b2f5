package debugger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/trace"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

// A scan simulates a part of a recording to follow one path. That may take minutes, so
// it sends what it has found as it goes, and ends when the page stops listening.

const (
	maxChanges = 1000
	maxBuckets = 4096
)

// batch is one line of a scan's reply.
type batch[T any] struct {
	Found []T     `json:"found"`
	Done  float64 `json:"done"` // the share of the ticks
	Error string  `json:"error,omitempty"`
}

type stream[T any] struct {
	w    http.ResponseWriter
	sent time.Time
	batch[T]
}

func newStream[T any](w http.ResponseWriter) *stream[T] {
	w.Header().Set("Content-Type", "application/x-ndjson")
	return &stream[T]{w: w, sent: time.Now()}
}

func (s *stream[T]) advance(done, of int64) {
	if s.Done = float64(done) / float64(max(of, 1)); time.Since(s.sent) > 100*time.Millisecond {
		s.send()
	}
}

// send ignores errors, since a page that has gone also ends the request's context.
func (s *stream[T]) send() {
	_ = json.NewEncoder(s.w).Encode(s.batch)
	_ = http.NewResponseController(s.w).Flush()
	s.Found, s.sent = s.Found[:0], time.Now()
}

func (s *stream[T]) end(err error) {
	if s.Done = 1; err != nil {
		s.Error = err.Error()
	}
	s.send()
}

type scanQuery struct {
	Side int
	Path string
}

func (s *server) begin(q scanQuery) (*Side, *inspect.Path, error) {
	side, err := s.side(q.Side)
	if err != nil {
		return nil, nil, err
	}
	path, err := side.Start.Path(q.Path)
	return side, path, err
}

type changesQuery struct {
	scanQuery
	// The scan looks after this moment, or with Back before it.
	From  trace.Moment
	Back  bool
	Sign  int // 1 for rises alone, -1 for falls
	Limit int
}

type change struct {
	trace.Change
	At   trace.Moment `json:"at"`
	Sign int          `json:"sign"`
}

// changes sends the nearest changes first.
func (s *server) changes(ctx context.Context, w http.ResponseWriter, q *changesQuery) error {
	side, path, err := s.begin(q.scanQuery)
	if err != nil {
		return err
	}
	c := &changeScan{q, newStream[change](w), side.Walker(), path, min(max(q.Limit, 1), maxChanges)}
	start := min(max(q.From.Tick, side.First), side.Last)
	if q.Back {
		err = c.back(ctx, side, start)
	} else {
		first := max(start-1, side.First)
		err = c.play(ctx, first, side.Last, c.keep, func(tick int64) { c.out.advance(tick-first, side.Last-first) })
	}
	if c.room == 0 && panicked(err) { // it kept nothing from being found
		err = nil
	}
	c.out.end(err)
	return nil
}

func panicked(err error) bool {
	_, is := errors.AsType[*playback.FaultError](err)
	return is
}

type changeScan struct {
	*changesQuery
	out    *stream[change]
	walker *trace.Walker
	path   *inspect.Path
	room   int
}

func (c *changeScan) keep(found trace.Change) {
	c.out.Found, c.room = append(c.out.Found, change{found, found.Moment, found.Sign()}), c.room-1
}

// back plays one stretch of ticks after another forwards, each before the last. They begin
// short, since one tick of a large column may fill the list. A panic of the game ends only
// its stretch, and is returned at the end.
func (c *changeScan) back(ctx context.Context, side *Side, start int64) (fault error) {
	for last := start; last > side.First && c.room > 0; {
		first := max(side.Stored(last-1), last-1-8*(start-last))
		var latest []trace.Change
		err := c.play(ctx, first, last, func(found trace.Change) {
			if latest = append(latest, found); len(latest) == 2*c.room {
				latest = slices.Delete(latest, 0, c.room)
			}
		}, func(tick int64) { c.out.advance(start-last+tick-first, start-side.First) })
		if err != nil && !panicked(err) {
			return err
		}
		for _, found := range slices.Backward(latest[max(len(latest)-c.room, 0):]) {
			c.keep(found)
		}
		// A panic before the stretch leaves the walker at that tick.
		last, fault = min(first, c.walker.Tick()), cmp.Or(fault, err)
	}
	return fault
}

// play reports the wanted changes from the world of one tick to that of another.
func (c *changeScan) play(ctx context.Context, first, last int64, report func(trace.Change), reached func(tick int64)) error {
	if err := c.walker.Seek(ctx, first); err != nil {
		return err
	}
	f := c.walker.Follow(c.path)
	for c.walker.Tick() < last && c.room > 0 {
		err := f.Step(func(found trace.Change) bool {
			order := found.Moment.Compare(c.From)
			if onTheWay := order < 0 && c.Back || order > 0 && !c.Back; onTheWay && (c.Sign == 0 || found.Sign() == c.Sign) {
				report(found)
			}
			return c.room > 0
		})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		reached(c.walker.Tick())
	}
	return nil
}

type plotQuery struct {
	scanQuery
	First, Last int64
	Buckets     int64
}

// bucket is a number over some ticks. Ticks on which it does not exist have none.
type bucket struct {
	First int64   `json:"first"`
	Last  int64   `json:"last"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	End   float64 `json:"end"`
}

// plotted returns the number that stands for a place: its value, or a container's length.
func plotted(it inspect.Item) (value float64, ok bool) {
	if rows, isContainer := it.Rows(); isContainer {
		return float64(rows), true
	}
	if n := trace.Number(it.Text()); n != nil {
		value, _ = n.Float64()
		return value, true
	}
	return 0, false
}

// plot sends the lowest and highest value of each bucket, so that no spike is lost.
func (s *server) plot(ctx context.Context, w http.ResponseWriter, q *plotQuery) error {
	side, path, err := s.begin(q.scanQuery)
	if err != nil {
		return err
	}
	first, last := min(max(q.First, side.First), side.Last), min(max(q.Last, side.First), side.Last)
	walker, out := side.Walker(), newStream[bucket](w)
	if err := walker.Seek(ctx, first); err != nil {
		return err
	}
	width, f := (last-first)/min(max(q.Buckets, 1), maxBuckets)+1, walker.Follow(path)
	value, exists := plotted(f.Item())
	var b *bucket
	for tick := first; err == nil; tick++ {
		if b != nil && (!exists || tick-b.First == width) {
			out.Found, b = append(out.Found, *b), nil
		}
		if exists && b == nil {
			b = &bucket{First: tick, Low: math.Inf(1), High: math.Inf(-1)}
		}
		if exists {
			b.Last, b.Low, b.High, b.End = tick, min(b.Low, value), max(b.High, value), value
		}
		if tick >= last {
			break
		}
		out.advance(tick-first, last-first)
		if err = errors.Join(walker.Step(nil), ctx.Err()); err == nil && f.Look() {
			value, exists = plotted(f.Item())
		}
	}
	if b != nil {
		out.Found = append(out.Found, *b)
	}
	out.end(err)
	return nil
}
