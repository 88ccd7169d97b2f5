package server_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

type post struct {
	body   string
	result server.Result
}

// takeResults returns the address of a backend that fails while down is set.
func takeResults(t *testing.T, down *atomic.Bool) (url string, taken <-chan post) {
	posts := make(chan post, 8)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		r.Body = io.NopCloser(io.TeeReader(r.Body, &body))
		result, err := server.ReadResult(r, key)
		if err != nil {
			t.Error(err)
		}
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		posts <- post{body.String(), result}
	}))
	t.Cleanup(backend.Close)
	return backend.URL, posts
}

func onlyPost(t *testing.T, posts <-chan post) post {
	t.Helper()
	if len(posts) != 1 {
		t.Fatalf("the backend took %d results", len(posts))
	}
	return <-posts
}

func TestResultIsSavedAndPostedInOneForm(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	url, posts := takeResults(t, new(atomic.Bool))
	s := nettest.Listen(t, server.Config{Record: dir, ResultURL: url, ResultKey: key})
	r := server.Result{
		Match: "M", Term: 2, Room: `a "room"`, Outcome: server.Completed, Origin: server.OriginClientSave, FirstTick: 2, Ticks: 9, Agreed: 9, Checksum: 0x0fedcba987654321,
		Players: []server.PlayerResult{{ID: "ann", Joined: 1}, {Slot: 1, ID: "bo", Joined: 1, Left: 7, Reason: "left"}},
		World:   json.RawMessage(`{"Seed":18446744073709551615}`), Basis: server.BasisReferee, Witnesses: 1, Snapshot: []byte{1},
		Desyncs: []server.Desync{{Tick: 3, Slots: []int{1}, Report: filepath.Join(dir, "x.desync")}},
		Replay:  filepath.Join(dir, "x.replay"),
	}
	s.Publish(r)
	s.Close()
	const want = `{"match":"M","term":2,"room":"a \"room\"","outcome":"completed","reason":"","origin":"client_save","first_tick":2,"ticks":9,"agreed":9,"checksum":"0fedcba987654321",` +
		`"players":[{"slot":0,"id":"ann","joined":1,"left":0,"reason":""},{"slot":1,"id":"bo","joined":1,"left":7,"reason":"left"}],` +
		`"world":{"Seed":18446744073709551615},"basis":"referee","witnesses":1,` +
		`"desyncs":[{"tick":3,"slots":[1],"report":"x.desync"}],"replay":"x.replay"}` + "\n"
	got := onlyPost(t, posts)
	saved, err := os.ReadFile(filepath.Join(dir, "x.result.json"))
	if got.body != want || string(saved) != want || len(must(os.ReadDir(dir))) != 1 {
		t.Errorf("posted %s, saved %s, %v", got.body, saved, err)
	}
	r.Snapshot, r.Replay, r.Desyncs[0].Report = nil, "x.replay", "x.desync"
	if !reflect.DeepEqual(got.result, r) {
		t.Errorf("read %+v, want %+v", got.result, r)
	}
}

func TestResultIsPostedWithoutItsFileOrItsWorld(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	url, posts := takeResults(t, new(atomic.Bool))
	s := nettest.Listen(t, server.Config{Record: dir, ResultURL: url, ResultKey: key})
	if err := os.Remove(dir); err != nil {
		t.Fatal(err)
	}
	s.Publish(server.Result{Match: "M", World: json.RawMessage("{"), Basis: server.BasisAlone})
	if r := s.Result(); r.RecordError == nil || metric(t, s, "record_errors_total") != 1 {
		t.Errorf("got %+v", r)
	}
	s.Close()
	if got := onlyPost(t, posts); got.result.World != nil || !strings.Contains(got.body, `"players":[],"world":null,"basis":"none"`) {
		t.Errorf("got %s", got.body)
	}
}

func TestBackendThatIsDownKeepsNoRoom(t *testing.T) {
	nettest.NoLeaks(t)
	var down atomic.Bool
	down.Store(true)
	url, posts := takeResults(t, &down)
	s := nettest.Listen(t, server.Config{Record: t.TempDir(), ResultURL: url, ResultKey: key})
	nettest.Join(t, s.URL(), game, client.Config{Players: 1, Ticks: 10}).Finish(client.Completed)
	r := s.Result()
	saved := must(os.ReadFile(strings.TrimSuffix(r.Replay, ".replay") + ".result.json"))
	nettest.Await(t, "a failure, and the room's end", func() bool {
		return s.Stats().Rooms == 0 && metric(t, s, `result_posts_total{outcome="failed"}`) > 0
	})
	if n := metric(t, s, "pending_results"); n != 1 {
		t.Errorf("%v results are pending", n)
	}
	down.Store(false)
	s.Close()
	if got := onlyPost(t, posts); got.body != string(saved) || r.Match == "" || got.result.Match != r.Match || got.result.Checksum != r.Checksum {
		t.Errorf("posted %s, saved %s, for %+v", got.body, saved, r)
	}
	if metric(t, s, "pending_results") != 0 || metric(t, s, `result_posts_total{outcome="delivered"}`) != 1 {
		t.Error("the delivery was not counted")
	}
}

func TestReadResultNeedsAKey(t *testing.T) {
	_, err := server.ReadResult(httptest.NewRequest(http.MethodPost, "/", nil), nil)
	wantPhrase(t, err, "at least 32")
}
