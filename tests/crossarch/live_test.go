//go:build crossarch

package crossarch_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/tool/needs"
)

// build returns the path of one of the engine's commands, built for arch.
func build(t *testing.T, name, arch string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name+"-"+arch)
	cmd := exec.CommandContext(t.Context(), "go", "build", "-o", path, "../../cmd/"+name)
	cmd.Env = append(os.Environ(), "GOARCH="+arch, "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return path
}

// serve starts a server that lives as long as ctx, and returns its URL.
func serve(ctx context.Context, t *testing.T, program string) string {
	t.Helper()
	cmd := exec.CommandContext(ctx, program, "--listen", "127.0.0.1:0")
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { cmd.Wait() })
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("the server printed no URL: %v", err)
	}
	return strings.TrimSpace(url)
}

func TestLiveMatchOfThreeArchitectures(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs linux/amd64")
	}
	const ticks = 600
	qemu := needs.Qemu(t, "aarch64")
	server := build(t, "server", "amd64")
	bots := []*struct {
		arch           string
		command        []string
		cmd            *exec.Cmd
		stdout, stderr bytes.Buffer
	}{
		{arch: "amd64", command: []string{build(t, "client", "amd64")}},
		{arch: "386", command: []string{build(t, "client", "386")}},
		{arch: "arm64", command: []string{qemu, build(t, "client", "arm64")}},
	}

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	url := serve(ctx, t, server)
	for _, bot := range bots {
		command := func(args ...string) *exec.Cmd {
			return exec.CommandContext(ctx, bot.command[0], append(bot.command[1:], args...)...)
		}
		if out, err := command("--version").Output(); err != nil || !bytes.Contains(out, []byte("linux/"+bot.arch)) {
			t.Fatalf("the %s client is %q: %v", bot.arch, out, err)
		}
		bot.cmd = command("bot", url, "--players", fmt.Sprint(len(bots)), "--ticks", fmt.Sprint(ticks), "--json")
		bot.cmd.Dir, bot.cmd.Stdout, bot.cmd.Stderr = t.TempDir(), &bot.stdout, &bot.stderr
		if err := bot.cmd.Start(); err != nil {
			t.Fatal(err)
		}
	}

	slots, checksums, rollbacks := map[int]bool{}, map[string]bool{}, 0
	for _, bot := range bots {
		var summary struct {
			Ticks, Desyncs int
			Clients        []struct {
				Slot, Rollbacks int
				Checksum        string
			}
		}
		err := bot.cmd.Wait()
		if err == nil {
			err = json.Unmarshal(bot.stdout.Bytes(), &summary)
		}
		if err != nil || summary.Ticks != ticks || summary.Desyncs != 0 || len(summary.Clients) != 1 {
			t.Errorf("the %s bot: %v\n%s%s", bot.arch, err, &bot.stdout, &bot.stderr)
			continue
		}
		client := summary.Clients[0]
		t.Logf("%s: %+v", bot.arch, client)
		slots[client.Slot], checksums[client.Checksum] = true, true
		rollbacks += client.Rollbacks
	}
	if len(slots) != len(bots) || len(checksums) != 1 || checksums[""] || rollbacks == 0 {
		t.Errorf("want three slots, one checksum and some rollbacks; got %v, %v and %d", slots, checksums, rollbacks)
	}
}
