package webhook

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var (
	key     = []byte("key")
	quiet   = slog.New(slog.DiscardHandler)
	errDown = errors.New("down")
)

func request(header http.Header, body []byte) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(body))
	r.Header = header
	return r
}

// rig is a sender whose backend is a function, in a bubble of virtual time.
type rig struct {
	*Sender
	mu     sync.Mutex
	counts map[Outcome]int
}

func newRig(t *testing.T, backend func(context.Context) error) *rig {
	r := &rig{counts: map[Outcome]int{}}
	var err error
	r.Sender, err = New("http://127.0.0.1", key, func(o Outcome) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.counts[o]++
	})
	if err != nil {
		t.Fatal(err)
	}
	r.post = func(ctx context.Context, header http.Header, body []byte) error {
		if _, err := Verify(request(header, body), key, time.Now()); err != nil {
			t.Error(err)
		}
		return backend(ctx)
	}
	return r
}

func TestRetriesSlowDownAndEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, func(context.Context) error { return errDown })
		r.Send([]byte("{}"), quiet)
		time.Sleep(patience - time.Second)
		before := r.Pending()
		time.Sleep(2 * time.Second)
		after := r.Pending()
		r.Close()
		if n := r.counts[Failed]; before != 1 || after != 0 || r.counts[GivenUp] != 1 || n < 20 || n > 50 {
			t.Errorf("%d and then %d pending, with %v", before, after, r.counts)
		}
	})
}

func TestCloseCutsAPauseShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var up atomic.Bool
		r := newRig(t, func(context.Context) error {
			if up.Load() {
				return nil
			}
			return errDown
		})
		r.Send([]byte("{}"), quiet)
		time.Sleep(6 * time.Minute)
		time.AfterFunc(time.Second, func() { up.Store(true) })
		r.Close()
		if r.counts[Delivered] != 1 || r.counts[GivenUp] != 0 {
			t.Errorf("got %v", r.counts)
		}
	})
}

func TestHangingBackendCostsOnlySoMuch(t *testing.T) {
	for _, c := range []struct{ size, sent, kept int }{
		{2, maxPending + 1, maxPending},
		{maxBodySize, 5, 4},
		{maxBodySize + 1, 1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			var requests atomic.Int64
			r := newRig(t, nil)
			r.post = func(ctx context.Context, _ http.Header, _ []byte) error {
				requests.Add(1)
				<-ctx.Done()
				return ctx.Err()
			}
			start, body := time.Now(), make([]byte, c.size)
			for range c.sent {
				r.Send(body, quiet)
			}
			synctest.Wait()
			if r.Pending() != c.kept || int(requests.Load()) != min(c.kept, maxRequests) {
				t.Errorf("%+v: %d pending, %d requests", c, r.Pending(), requests.Load())
			}
			r.Close()
			if time.Since(start) > lastCall || r.counts[GivenUp] != c.sent || r.bytes != 0 {
				t.Errorf("%+v: %v after %v", c, r.counts, time.Since(start))
			}
		})
	}
}

func TestSignature(t *testing.T) {
	now, body := time.Unix(1700000000, 0), []byte("{}")
	// printf '1700000000.{}' | openssl dgst -sha256 -hmac key
	const want = "sha256=9d713ed406bb7076d4123f0dc2c39d2df5c654ed4b0cd56b52c8b4c940bd63ae"
	if got := sign(key, body, now).Get("Lockstep-Signature"); got != want {
		t.Errorf("got %s", got)
	}
	redated := sign(key, body, now.Add(-time.Hour))
	redated.Set("Lockstep-Timestamp", "1700000000")
	for _, c := range []struct {
		r      *http.Request
		phrase string
	}{
		{request(http.Header{}, body), "needs"},
		{request(sign(key, body, now), []byte("[]")), "not signed"},
		{request(sign([]byte("other"), body, now), body), "not signed"},
		{request(redated, body), "not signed"},
		{request(sign(key, body, now.Add(-6*time.Minute)), body), "timestamp"},
		{request(sign(key, body, now.Add(6*time.Minute)), body), "timestamp"},
		{request(sign(key, body, now), make([]byte, maxBodySize+1)), "16 MiB"},
	} {
		if _, err := Verify(c.r, key, now); err == nil || !strings.Contains(err.Error(), c.phrase) {
			t.Errorf("got %v, want %q", err, c.phrase)
		}
	}
}
