package server_test

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

func TestRecordsOverTheLimitGoOnceTheProgramHasHadThem(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files := func() []string {
		names, _ := filepath.Glob(filepath.Join(dir, "[^.]*"))
		return names
	}
	results, done := make(chan server.Result), make(chan struct{})
	s := nettest.Listen(t, server.Config{Record: dir, RecordMaxSize: 1, OnResult: func(r server.Result) {
		if r.Room == "slow" {
			results <- r
			<-done
		}
	}})
	release := sync.OnceFunc(func() { close(done) })
	defer release()

	// The first player records into the same folder.
	own := nettest.Join(t, s.URL(), nettest.Game(), client.Config{Room: "slow", Players: 1, Ticks: 20, Record: dir}).Finish(client.Completed).Replay
	slow := <-results
	held := files()
	if len(held) != 3 {
		t.Fatalf("want two replays and a result, got %v", held)
	}
	running := nettest.Join(t, s.URL(), nettest.Game(), client.Config{Room: "running", Players: 1})
	running.Advance(1)
	nettest.Join(t, s.URL(), nettest.Game(), client.Config{Room: "quick", Players: 1, Ticks: 20}).Finish(client.Completed)
	nettest.Await(t, "the quick match's files to go", func() bool { return len(files()) == 4 })
	nettest.Verify(t, slow.Replay)
	open := slices.DeleteFunc(files(), func(name string) bool { return slices.Contains(held, name) })

	release()
	nettest.Await(t, "the slow match's files to go", func() bool { return len(files()) <= 2 })
	for _, name := range append(open, own) {
		if _, err := os.Stat(name); err != nil || len(open) != 1 {
			t.Errorf("the running match has %v; %v", open, err)
		}
	}
}

func TestLimitsOnRecordsAreChecked(t *testing.T) {
	for _, c := range []server.Config{{RecordMaxAge: time.Hour}, {Record: t.TempDir(), RecordMaxSize: -1}} {
		c.Address = "127.0.0.1:0"
		if s, err := server.Listen(c); err == nil {
			s.Close()
			t.Errorf("%+v was accepted", c)
		}
	}
}
