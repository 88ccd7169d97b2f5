package wire

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
)

// These are the examples of docs/protocol.md.
const (
	goldenUp     = "03 0102 0064 02  006b 02 01 05  03 09 00 01"
	goldenDown   = "04 0201 0102 08 2a 001e 0065 10 0a 09 01 03"
	goldenRecord = "e1 01 09 05 01  01  01 02 00 00 00  01 ac02"
)

func TestGoldenUp(t *testing.T) {
	var inputs Inputs
	for tick := range int64(3) {
		*inputs.At(103 + tick) = Input{0, 0, 0, 1}
		*inputs.At(106 + tick) = Input{5}
	}
	up := Up{Seq: 258, Active: true, Ack: 100, Missing: 102}
	if got := inputs.AppendRun(up.Append(nil), 4, 103, 107, Redundancy); !bytes.Equal(got, unhex(goldenUp)) {
		t.Errorf("%x", got)
	}
	var parsed Up
	if rest, ok := parsed.Parse(unhex(goldenUp), 90); !ok || parsed != up || len(rest) != 9 {
		t.Errorf("%+v", parsed)
	}
}

func TestGoldenDown(t *testing.T) {
	down := Down{Seq: 513, Echo: 258, Hold: 8 * time.Millisecond, Received: 42, Position: At(101) + Tick/4, Shift: 30,
		Newest: 101, InputAck: 106, Agreed: 92, Fresh: 1, Resend: 98}
	if got := down.Append(nil); !bytes.Equal(got, unhex(goldenDown)) {
		t.Errorf("%x", got)
	}
	var parsed Down
	if rest, ok := parsed.Parse(unhex(goldenDown), 90); !ok || parsed != down || len(rest) != 0 {
		t.Errorf("%+v", parsed)
	}
}

func TestGoldenRecord(t *testing.T) {
	s := Shape{Slots: 2, InputSize: 4}
	before := s.Zero()
	before.Present = 1
	want := match.Tick{Number: 1, Present: 3, Replaced: 1, Joined: 2, Paused: true, Inputs: []byte{0, 0, 0, 0, 5, 0, 0, 1}}
	if got := s.AppendRecord(nil, &before, &want, Notes{IDs: []int64{300}}); !bytes.Equal(got, unhex(goldenRecord)) {
		t.Errorf("%x", got)
	}
	var notes Notes
	if n := s.Apply(&before, &notes, unhex(goldenRecord)); n != 14 || !reflect.DeepEqual(before, want) || !slices.Equal(notes.IDs, []int64{300}) {
		t.Errorf("%d bytes: %+v, %v", n, before, notes)
	}
}

func TestTicksComeBackWholeAroundEveryLimit(t *testing.T) {
	for _, limit := range []int64{1 << 15, 1 << 16, 1 << 31, 1 << 32} {
		for tick := limit - 3; tick < limit+3; tick++ {
			for _, near := range []int64{tick - 30000, tick, tick + 30000} {
				var up Up
				var down Down
				var run Run
				rest, _ := up.Parse(new(Inputs).AppendRun((&Up{Ack: tick}).Append(nil), 1, tick-1, tick, 9), near)
				run.Start(rest, 1, near)
				down.Parse((&Down{Newest: tick, Position: At(tick), InputAck: tick + 1, Agreed: tick - 1}).Append(nil), near)
				if !run.Next() || run.Newest != tick || up.Ack != tick || down.Newest != tick || down.Position != At(tick) || down.InputAck != tick+1 {
					t.Fatalf("tick %d near %d: %+v, %+v, %+v", tick, near, up, run, down)
				}
			}
		}
	}
	if !Newer(0, 65535) || Newer(65535, 0) || Newer(7, 7) {
		t.Error("sequence numbers do not wrap")
	}
}

func TestRunsAndRecordsOfRandomInputs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		s := Shape{Slots: 1 + r.IntN(match.MaxSlots), InputSize: r.IntN(match.MaxInputSize + 1)}
		sent, got, before := s.Zero(), s.Zero(), s.Zero()
		var inputs Inputs
		var notes Notes
		for tick := int64(1); tick <= 20; tick++ {
			before.Set(&sent)
			for range r.IntN(1+len(sent.Inputs)) * r.IntN(2) {
				sent.Inputs[r.IntN(len(sent.Inputs))] = byte(r.Uint32())
			}
			sent.Number, sent.Replaced = tick, r.Uint64()*r.Uint64N(2)
			record := s.AppendRecord(nil, &before, &sent, Notes{})
			if s.Apply(&got, &notes, append(record, 0xff)) != len(record) || !reflect.DeepEqual(got, sent) {
				t.Fatalf("%+v: sent %+v, got %+v", s, sent, got)
			}
			if s.Apply(&before, &notes, record[:r.IntN(len(record))]) != 0 {
				t.Fatalf("%+v: a cut record was taken", s)
			}
			copy(inputs.At(tick)[:], s.Input(&sent, 0))
		}
		b := inputs.AppendRun(nil, s.InputSize, 1, 20, Redundancy)
		var run Run
		for run.Start(b, s.InputSize, 0); run.Next(); {
			if run.Input != *inputs.At(run.Newest) || run.Input != *inputs.At(run.Oldest) {
				t.Fatalf("%+v: %+v", s, run)
			}
		}
		if !run.OK() || run.Oldest > 18 || len(b) > Redundancy || s.InputSize <= 4 && run.Oldest != 1 {
			t.Fatalf("%+v: %d bytes reach back to tick %d", s, len(b), run.Oldest)
		}
	}
}

func FuzzDatagram(f *testing.F) {
	for _, seed := range []string{goldenUp, goldenDown + goldenRecord, goldenRecord, "02 0000 0000 ffffffffffffffffff01"} {
		f.Add(unhex(seed), uint8(1), uint8(4))
	}
	f.Fuzz(func(t *testing.T, b []byte, slots, size uint8) {
		s := Shape{Slots: int(slots)%match.MaxSlots + 1, InputSize: int(size) % (match.MaxInputSize + 1)}
		var up, upAgain Up
		if rest, ok := up.Parse(b, 1000); ok {
			if upAgain.Parse(up.Append(nil), 1000); upAgain != up {
				t.Errorf("%+v came back as %+v", up, upAgain)
			}
			var run Run
			for run.Start(rest, s.InputSize, 1000); run.Next(); {
				if run.Oldest > run.Newest {
					t.Errorf("%+v", run)
				}
			}
		}
		var down, downAgain Down
		if _, ok := down.Parse(b, 1000); ok {
			if downAgain.Parse(down.Append(nil), 1000); downAgain != down {
				t.Errorf("%+v came back as %+v", down, downAgain)
			}
		}
		tick := s.Zero()
		if n := s.Apply(&tick, new(Notes), b); n < 0 || n > len(b) {
			t.Errorf("a record of %d bytes in %d", n, len(b))
		}
	})
}
