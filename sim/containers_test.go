package sim_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type errand struct{ X, Y int8 }

type realm struct {
	Errands  ecs.Lists[errand]
	Towns    ecs.Map[errand, [1]ecs.Text]
	Seen     ecs.Map[ecs.Text, struct{}]
	Title    ecs.Text
	Entities ecs.Entities
}

func newRealm() *realm {
	w := &realm{Title: ecs.NewText("Zoë\x1b[2J\"😀")}
	a, b := w.Entities.Spawn(), w.Entities.Spawn()
	w.Errands.Append(a, errand{1, 2})
	w.Errands.Append(b, errand{3, 4})
	w.Errands.Append(b, errand{5, 6})
	w.Towns.Put(errand{7, 7}, [1]ecs.Text{ecs.NewText("Ford")})
	w.Towns.Put(errand{8, 7}, [1]ecs.Text{ecs.NewText("Mill")})
	w.Seen.Put(ecs.NewText("fog"), struct{}{})
	return w
}

// dumpOf reads a snapshot as a tool does that has only a file.
func dumpOf[W any](snapshot []byte) (text, asJSON string, err error) {
	plan, _ := state.For[W]()
	stored, err := inspect.Open(schema.Schema{World: plan.Node, Input: schema.Scalar(schema.Bool)}.Marshal())
	if err != nil {
		return "", "", err
	}
	read, err := stored.World(snapshot)
	if err != nil {
		return "", "", err
	}
	var lines, value strings.Builder
	err = errors.Join(read.WriteText(&lines), read.WriteJSON(&value))
	return lines.String(), value.String(), err
}

func TestADumpShowsListsMapsAndTexts(t *testing.T) {
	text, asJSON, err := dumpOf[realm](sim.Encode(newRealm()))
	if want := `Errands: length 2
Errands[entity 0:0]: length 1
Errands[entity 0:0][0]: {X:1 Y:2}
Errands[entity 1:0]: length 2
Errands[entity 1:0][0]: {X:3 Y:4}
Errands[entity 1:0][1]: {X:5 Y:6}
Towns: length 2
Towns[{X:7 Y:7}]: ["Ford"]
Towns[{X:8 Y:7}]: ["Mill"]
Seen: length 1
Seen["fog"]: {}
Title: "Zoë\x1b[2J\"😀"
`; err != nil || !strings.HasPrefix(text, want) {
		t.Errorf("%v, and\n%s", err, text)
	}
	var got struct {
		Errands []struct {
			Entity ecs.Entity
			Items  []errand
		}
		Towns []struct {
			Key   errand
			Value [1]ecs.Text
		}
		Title ecs.Text
	}
	err = json.Unmarshal([]byte(asJSON), &got)
	want := "{[{entity 0:0 [{1 2}]} {entity 1:0 [{3 4} {5 6}]}] [{{7 7} [Ford]} {{8 7} [Mill]}] " + newRealm().Title.String() + "}"
	if err != nil || fmt.Sprint(got) != want || utf8.RuneCountInString(asJSON) != len(asJSON) {
		t.Errorf("%v, and %s", err, asJSON)
	}
}

func TestADiffNamesTheOwnerAndTheKey(t *testing.T) {
	a, b := newRealm(), newRealm()
	b.Errands.Truncate(ecs.FromBits(1), 0)
	b.Errands.Set(ecs.FromBits(2), 1, errand{5, 9})
	b.Towns.Delete(errand{7, 7})
	b.Towns.Put(errand{8, 7}, [1]ecs.Text{ecs.NewText("Mall")})
	var got []string
	for _, d := range sim.Diff(a, b) {
		got = append(got, fmt.Sprint(d, ", ", d.Entity))
	}
	if want := []string{
		"Errands[entity 0:0] length: 1 != 0, entity 0:0",
		"Errands[entity 0:0][0]: {X:1 Y:2} != missing, entity 0:0",
		"Errands[entity 1:0][1].Y: 6 != 9, entity 1:0",
		`Towns[{X:8 Y:7}][0]: "Mill" != "Mall", no entity`,
		`Towns[{X:7 Y:7}]: ["Ford"] != missing, no entity`,
	}; !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}

	b = newRealm()
	b.Errands.Append(ecs.FromBits(1), errand{})
	b.Errands.Truncate(ecs.FromBits(1), 1)
	if diffs := sim.Diff(a, b); len(diffs) == 0 || diffs[0].Path != "Errands.Spans[entity 0:0].Start" {
		t.Errorf("the same items in another place give %v", diffs)
	}
}

func TestDecodeRefusesBrokenListsMapsAndTexts(t *testing.T) {
	good := body(sim.Encode(newRealm()))
	span := func(start, length, capacity int32) string {
		b, _ := binary.Append(nil, binary.LittleEndian, [3]int32{start, length, capacity})
		return string(b)
	}
	for _, c := range []struct{ old, with, want string }{
		{span(2, 2, 2), span(0, 2, 2), "Errands: two lists share item 0"},
		{span(2, 2, 2), span(3, 2, 2), "Errands: a list has length 2 and capacity 2 at item 3 of 4"},
		{span(2, 2, 2), span(-1, 1, 1), "Errands: a list has"},
		{span(2, 2, 2), span(2, 0, 2), "Errands: a list has"},
		{span(2, 2, 2), span(2, 2, 1), "Errands: a list has"},
		{span(2, 2, 2), span(2, 2, 1<<31-1), "Errands: a list has"},
		{"\x08\x07Mill", "\x07\x07Mill", "Towns: entries 0 and 1 have the same key"},
		{"Mill", "M\x00ll", "a text has a byte that is 0 or not UTF-8"},
		{"fog", "fo\xc3", "a text has"},
		{"Zoë", "Zo\xff\xff", "Title: a text has"},
	} {
		snapshot := sealed[realm](bytes.Replace(good, []byte(c.old), []byte(c.with), 1))
		if err := sim.Decode(new(realm), snapshot); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// What is accepted is canonical and safe to play on, and a diff sees whatever a checksum does.
func FuzzDecodeContainers(f *testing.F) {
	play := func(w *realm) {
		r := sim.NewRand(1)
		for range 300 {
			owners := append(w.Errands.AppendOwners(nil), w.Entities.Spawn())
			e, place := owners[r.IntN(len(owners))], errand{int8(r.IntN(4)), int8(r.IntN(9))}
			w.Errands.Insert(e, r.IntN(w.Errands.Len(e)+1), place)
			if n := w.Errands.Len(e); n > 0 && r.IntN(2) == 0 {
				w.Errands.Delete(e, r.IntN(n))
			}
			sim.Despawn(w, owners[r.IntN(len(owners))])
			if !w.Towns.Delete(place) {
				w.Towns.Put(place, [1]ecs.Text{w.Title})
			}
		}
	}
	w := newRealm()
	f.Add(body(sim.Encode(w)))
	play(w)
	f.Add(body(sim.Encode(w)))
	f.Fuzz(func(t *testing.T, body []byte) {
		snapshot := sealed[realm](body)
		_, asJSON, err := dumpOf[realm](snapshot)
		if err == nil && !json.Valid([]byte(asJSON)) {
			t.Fatalf("the dump is %s", asJSON)
		}
		var w realm
		if sim.Decode(&w, snapshot) != nil {
			return
		}
		if err != nil || !bytes.Equal(sim.Encode(&w), snapshot) || w.Title != ecs.NewText(w.Title.String()) {
			t.Fatalf("the decoded world is not the snapshot, or %v", err)
		}
		if seed := newRealm(); (len(sim.Diff(&w, seed)) == 0) != (sim.Checksum(&w) == sim.Checksum(seed)) {
			t.Fatal("the diff and the checksum disagree")
		}
		play(&w)
		if err := sim.Decode(new(realm), sim.Encode(&w)); err != nil {
			t.Fatal(err)
		}
	})
}
