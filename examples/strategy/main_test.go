package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
)

// wantOneWorld plays from one tick to another.
func wantOneWorld(t *testing.T, o options, from, to int) {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), &out, o); err != nil {
		t.Fatal(err)
	}
	t.Log(&out)
	line := regexp.MustCompile(fmt.Sprintf(`slot \d: ticks (\d+) to %d, [1-9]\d* orders, \d+ losses, 1[6-9]\d units in the world, checksum (\w+)`, to))
	rows := line.FindAllStringSubmatch(out.String(), -1)
	if len(rows) != players {
		t.Fatalf("%d players gave orders in a full world", len(rows))
	}
	latest := 0
	for _, row := range rows {
		first, _ := strconv.Atoi(row[1])
		if row[2] != rows[0][2] || first < from {
			t.Errorf("checksum %s from tick %d, want %s from tick %d", row[2], first, rows[0][2], from)
		}
		latest = max(latest, first)
	}
	if latest < from+lateJoin/2 {
		t.Errorf("the last player started at tick %d", latest)
	}
}

func TestEightPlayersEndOnOneWorldAndGoOnFromItsSave(t *testing.T) {
	if testing.Short() {
		t.Skip("plays in real time")
	}
	t.Parallel()
	save, picture := filepath.Join(t.TempDir(), "battle.save"), filepath.Join(t.TempDir(), "battle.png")
	wantOneWorld(t, options{ticks: 105, speed: 4, army: 20, save: save}, 0, 105)
	wantOneWorld(t, options{ticks: 105, speed: 4, army: 1, load: save, picture: picture}, 105, 210)

	file, _ := os.ReadFile(picture)
	img, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	seen := map[int]bool{}
	for i, side := 0, img.Bounds().Dx(); i < side*side; i++ {
		seen[palette.Index(img.At(i%side, i/side))] = true
	}
	if delete(seen, flash); len(seen) != 2+players {
		t.Errorf("the picture has the colours %v, want grass, rock and every army", seen)
	}

	saved, _ := os.ReadFile(save)
	if _, err := client.Local(editedRules(t).game(), client.Config{Load: bytes.NewReader(saved)}); !strings.Contains(fmt.Sprint(err), "another unit table") {
		t.Errorf("loading with other rules: %v", err)
	}
}

func editedRules(t *testing.T) *rules {
	return mustRules(t, bytes.Replace(unitsJSON, []byte(`"speed": 8`), []byte(`"speed": 9`), 1))
}

func TestAnEditedUnitTableIsRefused(t *testing.T) {
	srv, err := server.Listen(server.Config{Address: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Close()
	honest, err := client.Dial(t.Context(), srv.URL(), mustRules(t, unitsJSON).game(), client.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer honest.Close()

	_, err = client.Dial(t.Context(), srv.URL(), editedRules(t).game(), client.Config{})
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Code != client.OtherGame || !strings.Contains(e.Reason, "data") {
		t.Errorf("got %v", err)
	}
}
