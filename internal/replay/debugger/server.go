// Package debugger is the page of "replay inspect", and the server behind it. The server
// simulates and keeps nothing of a visitor: each request names its moment. The page is
// plain modules in the folder page, with no build step and no outside resource.
//
// The routes are between these two alone, and are no public interface.
package debugger

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/lockstep/lockstep/internal/replay/trace"
)

//go:embed page
var embedded embed.FS

// Subject is what a page shows: a replay, two of them, or the sides of a report.
type Subject struct {
	Title string
	Sides []Side
	Notes []Note
	// The page opens at this tick and path, unless its address has others.
	Tick int64
	Path string
}

// Side is one recording.
type Side struct {
	Label string
	*trace.Recording
}

// Note is a sentence above the pictures. Unless Tick is 0, it leads there.
type Note struct {
	Text   string `json:"text"`
	Tick   int64  `json:"tick"`
	Desync bool   `json:"desync"` // the timeline marks its tick
}

type server struct {
	Subject
	overview func() overview

	turn   chan struct{} // full while a request uses the stages
	stages []*trace.Stage
}

// Serve indexes the recordings with indexBytes of disk for all, and serves the page on a
// loopback listener until ctx ends. It closes the listener, and deletes the indexes.
func Serve(ctx context.Context, l net.Listener, subject Subject, indexBytes int64) error {
	s := &server{Subject: subject, turn: make(chan struct{}, 1)}
	s.overview = sync.OnceValue(s.survey)
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	for _, side := range s.Sides {
		defer side.Close()
		s.stages = append(s.stages, side.Stage())
		work.Go(func() { side.Index(ctx, indexBytes/int64(len(s.Sides))) })
	}
	web := &http.Server{
		Handler: guard(l.Addr().String(), s.routes()), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	work.Go(func() {
		<-ctx.Done()
		// Requests end with ctx, but a browser's spare connections would hold up Shutdown.
		patience, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
		defer cancel()
		if web.Shutdown(patience) != nil {
			web.Close()
		}
	})
	err := web.Serve(l)
	cancel()
	work.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *server) routes() http.Handler {
	page, _ := fs.Sub(embedded, "page") // it is there
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("POST /api/overview", answer(func(context.Context, *struct{}) (overview, error) { return s.overview(), nil }))
	mux.Handle("POST /api/progress", answer(s.progress))
	mux.Handle("POST /api/view", answer(s.view))
	mux.Handle("POST /api/picture", handle(s.picture))
	mux.Handle("POST /api/changes", handle(s.changes))
	mux.Handle("POST /api/plot", handle(s.plot))
	return mux
}

// handle decodes a request of type Q. An error from serve, which then has written
// nothing, goes to the page as plain text.
func handle[Q any](serve func(context.Context, http.ResponseWriter, *Q) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var q Q
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&q)
		if err == nil {
			err = serve(r.Context(), w, &q)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}
}

// answer is handle for a reply in JSON.
func answer[Q, A any](serve func(context.Context, *Q) (A, error)) http.HandlerFunc {
	return handle(func(ctx context.Context, w http.ResponseWriter, q *Q) error {
		a, err := serve(ctx, q)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/json")
		return json.NewEncoder(w).Encode(a)
	})
}

func (s *server) side(i int) (*Side, error) {
	if i < 0 || i >= len(s.Sides) {
		return nil, fmt.Errorf("there is no side %d", i)
	}
	return &s.Sides[i], nil
}

// show calls use with the frames of some sides, which no other request moves meanwhile.
func (s *server) show(ctx context.Context, sides []int, m trace.Moment, use func([]*trace.Frame) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	frames := make([]*trace.Frame, len(sides))
	for i, side := range sides {
		_, err := s.side(side)
		if err == nil {
			frames[i], err = s.stages[side].Show(ctx, m)
		}
		if err != nil {
			return err
		}
	}
	return use(frames)
}

func (s *server) progress(context.Context, *struct{}) (all []trace.Progress, err error) {
	for _, side := range s.Sides {
		all = append(all, side.Progress())
	}
	return all, nil
}
