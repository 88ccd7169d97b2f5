package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/lockstep/lockstep/net/server/servercmd"
)

// roleVariable makes this program one of its own children.
const roleVariable = "CAPACITY_ROLE"

// A subject makes the command of a process to measure. That serves its metrics at
// the given address, and prints a line that its clients can dial.
type subject func(metrics string) (*exec.Cmd, error)

// child is this program in a role.
func child(role string, args ...string) subject {
	return func(metrics string) (*exec.Cmd, error) {
		self, err := os.Executable()
		cmd := exec.Command(self, append([]string{metrics}, args...)...)
		cmd.Env = append(os.Environ(), roleVariable+"="+role)
		return cmd, err
	}
}

func serverFlags(metrics string) []string {
	return []string{"--listen", "127.0.0.1:0", "--metrics", metrics, "--log-level", "error", "--max-connections-per-address", "4096"}
}

// runChild serves until it is killed, or its parent is gone.
func runChild(role string) {
	go func() {
		io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	if role == "server" {
		os.Args = append([]string{"server"}, serverFlags(os.Args[1])...)
		servercmd.Main()
	}
	os.Setenv("QUIC_GO_DISABLE_GSO", "true") // as the server does
	size, _ := strconv.Atoi(os.Args[2])
	fmt.Fprintln(os.Stderr, "relay:", runRelay(os.Args[1], size))
	os.Exit(2)
}

// usage is what a process used while all its players were there.
type usage struct {
	Cores   float64 `json:"cores"`
	Memory  float64 `json:"peak_resident_bytes_per_player"` // of the whole process
	RateIn  float64 `json:"datagrams_in_per_player_second"`
	RateOut float64 `json:"datagrams_out_per_player_second"`
	SizeIn  float64 `json:"datagram_in_bytes"`
	SizeOut float64 `json:"datagram_out_bytes"`
}

// measure starts a process, loads it, and reads its metrics.
func measure(ctx context.Context, command subject, players int, load func(context.Context, string) error) (usage, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return usage{}, err
	}
	metrics := free.Addr().String()
	free.Close()

	cmd, err := command(metrics)
	if err != nil {
		return usage{}, err
	}
	cmd.Stderr = os.Stderr
	_, err1 := cmd.StdinPipe() // open for as long as this process lives
	stdout, err2 := cmd.StdoutPipe()
	if err := errors.Join(err1, err2, cmd.Start()); err != nil {
		return usage{}, err
	}
	defer cmd.Wait()
	defer cmd.Process.Kill()
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return usage{}, fmt.Errorf("it did not start: %w", err)
	}

	loaded := make(chan error, 1)
	go func() { loaded <- load(ctx, strings.TrimSpace(url)) }()
	var full []sample
	var peak float64
	for {
		select {
		case err := <-loaded:
			if err != nil {
				return usage{}, err
			}
			return summarise(full, peak, float64(players))
		case <-time.After(time.Second):
		}
		if s, err := scrape(metrics); err == nil {
			peak = max(peak, s.values["process_resident_memory_bytes"])
			if s.values["lockstep_players"] == float64(players) {
				full = append(full, s)
			}
		}
	}
}

func summarise(full []sample, peak, players float64) (usage, error) {
	// The first sample may come before the last match has started.
	if len(full) < 3 {
		return usage{}, errors.New("the players were never all there for long enough to measure")
	}
	first, last := full[1], full[len(full)-1]
	rate := func(name string) float64 {
		return (last.values[name] - first.values[name]) / last.at.Sub(first.at).Seconds()
	}
	in, out := rate("lockstep_received_datagrams_total"), rate("lockstep_sent_datagrams_total")
	u := usage{
		Cores: rate("process_cpu_seconds_total"), Memory: peak / players,
		RateIn: in / players, SizeIn: rate("lockstep_received_datagram_bytes_total") / in,
		RateOut: out / players, SizeOut: rate("lockstep_sent_datagram_bytes_total") / out,
	}
	if u.Cores == 0 || peak == 0 || in == 0 || out == 0 {
		return usage{}, errors.New("its metrics show no CPU time, memory or datagrams")
	}
	return u, nil
}

type sample struct {
	at     time.Time
	values map[string]float64
}

var scraper = &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableCompression: true}}

func scrape(address string) (sample, error) {
	resp, err := scraper.Get("http://" + address + "/metrics")
	if err != nil {
		return sample{}, err
	}
	defer resp.Body.Close()
	s := sample{time.Now(), map[string]float64{}}
	lines := bufio.NewScanner(resp.Body)
	for lines.Scan() {
		name, number, _ := strings.Cut(lines.Text(), " ")
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			s.values[name] = value
		}
	}
	return s, lines.Err()
}
