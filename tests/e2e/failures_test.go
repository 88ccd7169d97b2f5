package e2e

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
)

func TestEachFailureIsOneLineThatNamesItsCause(t *testing.T) {
	parallel(t)
	url := serve(t)
	address, pin, _ := strings.Cut(url, "/pin=")

	silent, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()

	older := arena.Game
	older.Version = "0.9"
	c, err := client.Dial(t.Context(), url, older, client.Config{Room: "old"})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	command(t, "client", "bot", url, "--room", "solo", "--players", "1").start().await("Joined")

	// Unlike a folder without permissions, this stops the superuser too.
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	unwritable := filepath.Join(file, "replays")

	for _, c := range []struct{ args, causes []string }{
		{[]string{"bot", "lockstep://" + silent.LocalAddr().String() + "/pin=" + pin}, []string{"no answer", silent.LocalAddr().String()}},
		{[]string{"bot", address + "/pin=" + strings.Repeat("0", len(pin))}, []string{"pin"}},
		{[]string{"bot", url, "--room", "solo"}, []string{"full"}},
		{[]string{"bot", url, "--room", "old"}, []string{"version", `"0.9"`, `"` + arena.Game.Version + `"`}},
		{[]string{"bot", url, "--record", unwritable}, []string{unwritable}},
		{[]string{"bot", "nonsense"}, []string{"URL"}},
		{[]string{"demo", "--record", unwritable}, []string{unwritable}},
		{[]string{"demo", "--loss", "plenty"}, []string{"--loss", "plenty"}},
	} {
		start := time.Now()
		p := command(t, "client", c.args...).start()
		out, line := p.finish(2), p.stderr.String()
		t.Logf("%v: %s", time.Since(start).Round(time.Millisecond), line)
		if out != "" || strings.Count(line, "\n") != 1 {
			t.Errorf("want one line on stderr: %s", p.describe())
		}
		wantAll(t, line, c.causes...)
	}
}
