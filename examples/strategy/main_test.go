package main

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
)

func TestEightPlayersEndOnOneWorldThoughOneJoinsLate(t *testing.T) {
	if testing.Short() {
		t.Skip("plays in real time")
	}
	var out strings.Builder
	if err := run(t.Context(), &out, 10*tickRate); err != nil {
		t.Fatal(err)
	}
	t.Log(&out)
	line := regexp.MustCompile(`slot \d: ticks (\d+) to 150, [1-9]\d* orders, \d+ losses, 10000 units in the world, checksum (\w+)`)
	rows := line.FindAllStringSubmatch(out.String(), -1)
	if len(rows) != players {
		t.Fatalf("%d players gave orders in a full world", len(rows))
	}
	for _, row := range rows {
		if row[2] != rows[0][2] {
			t.Errorf("checksums %s and %s", row[2], rows[0][2])
		}
	}
	if first := rows[players-1][1]; len(first) < 2 {
		t.Errorf("the last player started at tick %s", first)
	}
}

func TestAnEditedUnitTableIsRefused(t *testing.T) {
	srv, err := server.Listen(server.Config{Address: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Close()
	honest, err := client.Dial(t.Context(), srv.URL(), mustGame(t, unitsJSON), client.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer honest.Close()

	edited := bytes.Replace(unitsJSON, []byte(`"speed": 2.4`), []byte(`"speed": 2.5`), 1)
	_, err = client.Dial(t.Context(), srv.URL(), mustGame(t, edited), client.Config{})
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Code != client.OtherGame || !strings.Contains(e.Reason, "data") {
		t.Errorf("got %v", err)
	}
}
