package servercmd

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/agones/standin"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

var game = nettest.Game()

// TestMain lets the test binary be the server, for tests that send it signals.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_SERVER") != "" {
		go func() {
			io.Copy(io.Discard, os.Stdin) // ends with the test, however that ends
			os.Exit(3)
		}()
		Main(server.NewReferee(game))
	}
	os.Exit(m.Run())
}

type process struct {
	*exec.Cmd
	url, dir string
	log      nettest.Log
}

func start(t *testing.T, env []string, args ...string) *process {
	t.Helper()
	return startLoggingTo(t, nil, env, args...)
}

// startLoggingTo gives the server stderr, if that is not nil, in place of the process's log.
func startLoggingTo(t *testing.T, stderr *os.File, env []string, args ...string) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), nettest.Patience)
	p := &process{dir: t.TempDir()}
	p.Cmd = exec.CommandContext(ctx, os.Args[0], append([]string{"--listen", "127.0.0.1:0", "--record", p.dir}, args...)...)
	p.Env, p.Stderr = append(append(os.Environ(), "BE_THE_SERVER=1"), env...), &p.log
	if stderr != nil {
		p.Stderr = stderr
	}
	_, err1 := p.StdinPipe()
	stdout, err2 := p.StdoutPipe()
	if err := errors.Join(err1, err2, p.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { cancel(); p.Wait() })
	var err error
	if p.url, err = bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatalf("%v: %s", err, &p.log)
	}
	return p
}

func (p *process) terminate(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send SIGTERM")
	}
	if err := p.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	nettest.Await(t, "the drain", func() bool { return strings.Contains(p.log.String(), "draining") })
}

func (p *process) succeed(t *testing.T) {
	t.Helper()
	if err := p.Wait(); err != nil {
		t.Fatalf("%v: %s", err, &p.log)
	}
}

func (p *process) replay(t *testing.T) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(p.dir, "*.replay"))
	if len(paths) != 1 {
		t.Fatalf("the replays are %q", paths)
	}
	return paths[0]
}

func TestSignalDrainsAndASecondOneStops(t *testing.T) {
	t.Parallel()
	p := start(t, []string{"LOCKSTEP_LOG_FORMAT=json", "LOCKSTEP_METRICS=127.0.0.1:0"}, "--referee")
	player := nettest.Join(t, p.url, game, client.Config{Players: 1})
	player.Advance(10)
	metrics := regexp.MustCompile(`"serving metrics","address":"(.*?)"`).FindStringSubmatch(p.log.String())[1]
	ready := func() bool {
		resp, err := http.Get("http://" + metrics + "/readyz")
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		return resp.StatusCode == http.StatusOK
	}
	if !ready() {
		t.Error("a running server is not ready")
	}
	p.terminate(t)
	nettest.Await(t, "readiness to end", func() bool { return !ready() })
	player.Advance(30)

	p.terminate(t)
	p.succeed(t)
	if e, ok := errors.AsType[*client.Error](player.Wait()); !ok || e.Code != client.Shutdown {
		t.Errorf("the player got %v", player.Wait())
	}
	if v := nettest.Verify(t, p.replay(t)); v.Cut || v.LastTick < 40 {
		t.Errorf("got %+v", v)
	}
	for line := range strings.Lines(p.log.String()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	if !strings.Contains(p.log.String(), `"refereed":true`) {
		t.Errorf("no referee in %s", &p.log)
	}
}

func TestGraceTimeEndsTheDrain(t *testing.T) {
	t.Parallel()
	p := start(t, nil, "--grace", "100ms")
	player := nettest.Join(t, p.url, game, client.Config{Players: 1})
	player.Advance(10)
	p.terminate(t)
	p.succeed(t)
	r := player.Finish(client.Stopped)
	if v := nettest.Verify(t, p.replay(t)); v.Cut || v.LastTick != r.Ticks || v.Checksum != r.Checksum {
		t.Errorf("the replay has %+v, the player %+v", v, r)
	}
}

func TestKilledServerLeavesItsReplayAndAClearError(t *testing.T) {
	t.Parallel()
	const timeout = 2 * time.Second
	p := start(t, nil)
	players := []*nettest.Player{
		nettest.Join(t, p.url, game, client.Config{Timeout: timeout}),
		nettest.Join(t, p.url, game, client.Config{Timeout: timeout}),
	}
	players[0].Advance(200)
	if err := p.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	for _, player := range players {
		if e, ok := errors.AsType[*client.Error](player.Wait()); !ok || e.Code != client.Timeout || !strings.Contains(e.Reason, "not answered for 2s") {
			t.Errorf("a player got %v", player.Wait())
		}
	}
	last := players[0].Stats().Agreed
	if v := nettest.Verify(t, p.replay(t)); !v.Cut || v.LastTick < last-int64(game.TickRate) {
		t.Errorf("the match reached tick %d, and its replay has %+v", last, v)
	}
}

func TestAgonesAllocationFromReadyToShutdown(t *testing.T) {
	t.Parallel()
	sidecar := standin.Start(t)
	p := start(t, []string{fmt.Sprint("AGONES_SDK_HTTP_PORT=", sidecar.Port)}, "--agones", "--agones-linger", "0s")
	sidecar.Await("ready", func(s *standin.State) bool { return s.State == "Ready" && s.Pings > 0 })
	_, pin, _ := strings.Cut(strings.TrimSpace(p.url), "/pin=")
	sidecar.With(func(s *standin.State) {
		url := "lockstep://" + standin.Address + "/pin=" + pin
		if a := s.AtReady; a["agones.dev/sdk-lockstep-pin"] != pin || a["agones.dev/sdk-lockstep-url"] != url || !strings.HasPrefix(a["agones.dev/sdk-lockstep-browser-url"], url+"/cert=") {
			t.Errorf("when it became ready, the annotations were %v", a)
		}
		s.State = "Allocated"
	})
	nettest.Join(t, p.url, game, client.Config{Players: 1, Ticks: 90}).Finish(client.Completed)
	sidecar.Await("shutdown", func(s *standin.State) bool { return s.State == "Shutdown" })
	p.succeed(t)
	if v := nettest.Verify(t, p.replay(t)); v.Cut || v.LastTick != 90 {
		t.Errorf("got %+v", v)
	}
}

func TestAnnotatedURLJoinsThePublicHostAndTheAssignedPort(t *testing.T) {
	for _, c := range []struct{ public, assigned, want string }{
		{"", standin.Address, standin.Address},
		{"play.example", standin.Address, "play.example:7123"},
		{"play.example:1", standin.Address, "play.example:1"},
		{"play.example:1", "", "play.example:1"},
		{"play.example", "", ""},
		{"", "", ""},
	} {
		o := options{config: server.Config{PublicAddress: c.public}}
		got := o.annotations(nettest.Listen(t, o.config).Server, c.assigned)
		if (got == nil) != (c.want == "") || got != nil && !strings.HasPrefix(got["lockstep-url"], "lockstep://"+c.want+"/pin=") {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestBadFlagsGiveOneLine(t *testing.T) {
	t.Setenv("AGONES_SDK_HTTP_PORT", "")
	missing := filepath.Join(t.TempDir(), "missing")
	ctx, cancel := context.WithCancel(t.Context())
	cancel() // so that a server which starts after all stops at once
	for _, c := range [][]string{
		{"--open", "--listen", "192.0.2.1:0"},
		{"--policy", "--policy", "never"},
		{"--log-format", "--log-format", "xml"},
		{"--log-level", "--log-level", "loud"},
		{"--max-rooms must be above 0", "--max-rooms", "0"},
		{"--max-spectators must not", "--max-spectators", "-1"},
		{"--grace", "--grace", "-1s"},
		{"Players", "--players", "65"},
		{"no game linked", "--referee"},
		{"AGONES_SDK_HTTP_PORT", "--agones"},
		{"token key", "--token-key", missing},
		{"public key", "--token-public-key", missing},
		{"JWKS address: want", "--token-jwks", "keys", "--token-issuer", "studio", "--token-audience", "game"},
		{"result key", "--result-key", missing},
		{"need each other", "--result-url", "results"},
		{"TLS certificate", "--tls-cert", missing, "--tls-key", missing},
		{"--metrics", "--metrics", "nonsense"},
	} {
		var stdout, stderr strings.Builder
		status := cli.Run(ctx, command(nil), append([]string{"--listen", "127.0.0.1:0"}, c[1:]...), &stdout, &stderr)
		if status != 2 || stdout.Len() > 0 || strings.Count(stderr.String(), "\n") != 1 || !strings.Contains(stderr.String(), c[0]) {
			t.Errorf("%v: status %d, stdout %q, stderr %q", c[1:], status, &stdout, &stderr)
		}
	}
}

func TestManualAndDeploymentAgreeWithTheFlags(t *testing.T) {
	read := func(path string) string {
		b, err := os.ReadFile(filepath.Join("../../..", path))
		if err != nil {
			t.Fatal(err)
		}
		return string(b)
	}
	cmd, manual := command(nil), read("docs/servers.md")
	if err := cli.CheckHelp(cmd); err != nil {
		t.Error(err)
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !regexp.MustCompile("`--" + f.Name + "[ `]").MatchString(manual) {
			t.Errorf("docs/servers.md lacks --%s", f.Name)
		}
	})
	variables := regexp.MustCompile(`LOCKSTEP_[A-Z_]+`).FindAllString(manual+read("deploy/fleet.yaml")+read("deploy/Dockerfile")+read("deploy/compose.yaml"), -1)
	if len(variables) == 0 {
		t.Error("no variables found")
	}
	for _, name := range variables {
		if !strings.Contains(cmd.Flags().FlagUsages(), "[$"+name+"]") {
			t.Errorf("%s sets no flag", name)
		}
	}
	grace, _ := cmd.Flags().GetDuration("grace")
	for _, path := range []string{"deploy/fleet.yaml", "deploy/Dockerfile", "deploy/compose.yaml", "docs/servers.md"} {
		var allowed time.Duration
		if m := regexp.MustCompile(`(?:GracePeriodSeconds:|--stop-timeout|stop_grace_period:) (\d+)`).FindStringSubmatch(read(path)); m != nil {
			allowed, _ = time.ParseDuration(m[1] + "s")
		}
		if allowed <= grace {
			t.Errorf("%s kills the server after %v, within its drain of %v", path, allowed, grace)
		}
	}
	user := regexp.MustCompile(`USER \d+:(\d+)`).FindStringSubmatch(read("deploy/Dockerfile"))
	if fleet := read("deploy/fleet.yaml"); !strings.Contains(fleet, "fsGroup: "+user[1]) || !strings.Contains(fleet, "LOCKSTEP_ORIGIN") {
		t.Error("the Fleet lacks an origin, or the image's group for its volumes")
	}
}
