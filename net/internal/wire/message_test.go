package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
)

func unhex(s string) []byte {
	b, err := hex.DecodeString(strings.Join(strings.Fields(s), ""))
	if err != nil {
		panic(err)
	}
	return b
}

const secretHex = "c410 0102 0000 0000 0000 0000 0000 0000 0000"

// The bytes are written out from docs/protocol.md and the MessagePack
// specification. They never change.
type golden struct {
	message Message
	hex     string
}

var goldenMessages = []golden{
	{&Hello{
		V1:       true,
		Game:     match.Game{Name: "g", Version: "1", TickRate: 60, Fingerprint: 0x1234, DataHash: 2, ChecksumVersion: 1, InputSize: 4, Schema: []byte{9}},
		Platform: match.Platform{OS: "o", Arch: "a", GoVersion: "v", Build: "b"},
		Room:     "r", Token: "t", Spectate: true, Delay: time.Second, Wish: Wish{2, 4, 600, 7, []byte{8}},
		Secret: Secret{1, 2}, Confirmed: 20, Checked: 10,
	}, "9d 00 01  98 a167 a131 3c cd1234 02 01 04 c40109  94 a16f a161 a176 a162  a172 a174 c3 cd03e8 c2  95 02 04 cd0258 07 c40108" + secretHex + "14 0a"},
	{&Welcome{
		Slot: 1, Secret: Secret{1, 2}, Setup: match.Setup{Seed: 7, Slots: 4, Settings: []byte{8}}, Ticks: 600, Newest: 30, Snapshot: true,
		Received: 3, Applied: 2, Tolerance: 2, MaxAhead: 120, MaxCommand: 1 << 16, CommandBudget: 1 << 18, MaxSnapshot: 1 << 26, Timeout: 5 * time.Second,
	}, "9f 01 01" + secretHex + "93 07 04 c40108  cd0258 1e c3 03 02 02 78 ce00010000 ce00040000 ce04000000 cd1388"},
	{&Checksums{First: 7, Sums: []uint64{0xfedcba9876543210, 1}, Over: 8}, "94 02 07 92 cffedcba9876543210 01 08"},
	{&Ticks{First: 300, Records: []byte{0, 0}}, "93 03 cd012c c4020000"},
	{&Pause{On: true}, "92 04 c3"},
	{&Request{ID: 5, Tick: Newest}, "93 05 05 ff"},
	{&Loaded{ID: 5, OK: true, Seq: 200}, "94 06 05 c3 ccc8"},
	{&Desync{Tick: 200, Slots: []int{2}, Verdict: match.ByMajority}, "94 07 ccc8 9102 02"},
	{&Result{Outcome: Undecided, Tick: 9, Agreed: 8, Checksum: 3, Desyncs: []Desync{{Tick: 10, Slots: []int{0, 1}}}, Reason: "x"}, "97 08 01 09 08 03 91 930a92000100 a178"},
	{&Goodbye{}, "92 09 a0"},
	{&Submit{Data: []byte("go")}, "92 0a c402676f"},
	{&Command{ID: 6, Slot: 1, Tick: 0, Data: []byte("go")}, "95 0b 06 01 00 c402676f"},
	{&Have{IDs: []int64{6}}, "92 0c 9106"},
	{&Applied{Count: 1}, "92 0d 01"},
	{&Withdraw{ID: 6}, "92 0e 06"},
	{&Reset{}, "91 0f"},
	{&Offer{ID: 5, Size: 2, Tick: 40, Checksum: 3, Base: []byte{0}}, "97 10 05 c2 02 28 03 c40100"},
	{&Chunk{Data: []byte{1, 2}}, "92 11 c4020102"},
}

// Version 2 writes the messages that are not listed here as version 1 does.
var goldenMessagesV2 = []golden{
	{&Hello{
		Game: match.Game{Name: "g", Version: "1", TickRate: 60}, Secret: Secret{1, 2},
		Features: Answers | Rosters, Uses: Couch, Profiles: []string{"a", ""}, Match: 3,
		Wish: Wish{Slots: 1}, Saved: Saved{Tick: 9, Checksum: 5, Held: 1, Paused: true, Tags: []Tag{{1, 2}}}, Wanted: 1,
		Term: Term{"m", 2, []byte{7}}, Pass: []byte{8}, Lost: true,
	}, "dc0019 00 02  98 a167 a131 3c 00 00 00 00 c400  94 a0 a0 a0 a0  a0 a0 c2 00 c2  95 00 01 00 00 c400" + secretHex +
		"00 00  92 a7616e7377657273 a7726f7374657273  91 a5636f756368  c2  92 c40161 c400  03  96 09 05 01 00 c3 91" + secretHex + "01 c2  93 a16d 02 c40107  c40108 c400 c3"},
	{&Welcome{Secret: Secret{1, 2}, Setup: match.Setup{Slots: 2}, MaxAhead: 2, Features: Rosters, Slots: 3, Match: 4, Edition: 5, Lobby: true, Linger: true, First: 9},
		"dc0019 01 00" + secretHex + "93 00 02 c400  00 00 c2 00 00 00 02 00 00 00 00  91 a7726f7374657273  03 04 05 c3 c2 c3 09  93 a0 00 c400 c2"},
	{&Request{ID: 5, Tick: 9, Fields: true}, "94 05 05 09 c3"},
	{&Submit{Data: []byte("go"), Player: 1}, "93 0a c402676f 01"},
	{&Command{ID: 6, Slot: 1, Tick: 9, Data: []byte("go"), Profile: true}, "96 0b 06 01 09 c402676f c3"},
	{&Offer{ID: 5, Tick: 40, Oversize: 300}, "99 10 05 c2 00 28 00 c400 cd012c c400"},
	{&Roster{Phase: Paused, Tick: 9, Departed: 2, Host: -1, Speed: 50, Seats: []Seat{{Playing, true, false, 30}, {State: Free}}, Rematch: true},
		"98 12 03 09 02 ff 32  92 9404c3c21e 9400c2c200 c3"},
	{&Answer{Serial: 3, Refusal: "no"}, "93 13 03 a26e6f"},
	{&Ask{Serial: 3, For: ToSay, Number: 6, Text: "hi"}, "95 14 03 07 06 c4026869"},
	{&Said{Slot: 1, Text: "hi"}, "93 15 01 c4026869"},
	{&Settings{Edition: 2, Data: []byte{8}}, "93 16 02 c40108"},
	{&Prepared{Edition: 2, Hash: 7}, "93 17 02 07"},
	{&Seated{Slot: 1, Profile: match.Profile{ID: "i", Claimed: "c"}, Tag: Tag{1, 2}}, "94 18 01 93 a169 a0 a163" + secretHex},
	{&Start{DataHash: 7}, "93 19 90 07"},
	{&Fence{Match: 2}, "92 1a 02"},
	{&Contacts{List: []Contact{{Slots: 6, Address: Address{[16]byte{1, 2}, 4433}, Key: PathKey{7}, Dial: true}}},
		"92 46 91 95 06" + secretHex + "cd1151 c420 07" + strings.Repeat("00", 31) + "c3"},
	{&Charter{Edition: 2, Sealed: []byte{7}, Successors: []string{"u"}}, "94 1b 02 c40107 91 a175"},
	{&Pass{Sealed: []byte{7}, Leave: true, Tick: 9, Chain: Chain{1}, Keep: 3, Anchor: 5}, "97 1c c40107 c3 09 c420 01" + strings.Repeat("00", 31) + "03 05"},
	{&Holds{Edition: 2}, "92 1d 02"},
	{&Muster{Request: 1, Here: 2, Needed: 3}, "94 1e 01 02 03"},
	{&Fetching{Done: 1, Size: 2}, "93 40 01 02"},
	{&Ping{Milliseconds: 30}, "92 41 1e"},
}

func TestGoldenMessages(t *testing.T) {
	checkGolden(t, &Codec{V1: true}, goldenMessages)
	v2 := slices.Clone(goldenMessagesV2)
	for kind, g := range goldenMessages {
		if g.message.head().kind != kind {
			t.Errorf("%T is not kind %d", g.message, kind)
		}
		if _, grew := g.message.(grown); !grew {
			v2 = append(v2, g)
		}
	}
	checkGolden(t, &Codec{}, v2)
	if len(goldenMessages) != kindsV1 || len(v2) != len(blanks) {
		t.Errorf("%d of %d kinds have a golden message, and %d of %d in version 2", len(goldenMessages), kindsV1, len(v2), len(blanks))
	}
}

func checkGolden(t *testing.T, c *Codec, messages []golden) {
	for _, g := range messages {
		want, lane := unhex(g.hex), g.message.head().lane
		if got := c.Encode(g.message); !bytes.Equal(got, want) {
			t.Errorf("%T is\n%x, not\n%x", g.message, got, want)
		}
		if m, err := c.Decode(lane, want); err != nil || !reflect.DeepEqual(m, g.message) {
			t.Errorf("%T decodes to %+v: %v", g.message, m, err)
		}
		if _, err := c.Decode((lane+1)%Lanes, want); (err == nil) != (g.message.head().kind == kindFence) {
			t.Errorf("%T was taken on another lane", g.message)
		}
		if _, err := c.Decode(lane, append(want, 0)); err == nil {
			t.Errorf("%T was taken with a byte after it", g.message)
		}
		for n := range want {
			if _, err := c.Decode(lane, want[:n]); err == nil || err.Code != Protocol {
				t.Errorf("%T cut at %d: %v", g.message, n, err)
			}
		}
	}
}

func TestVersion2ReadsWhatALaterReleaseMaySend(t *testing.T) {
	for hex, want := range map[string]Message{
		"94 0d 01 81a16b93010203 c0": &Applied{Count: 1},    // two more fields, of any type
		"95 05 01 02 c3 a178":        &Request{1, 2, true},  // one after those it has gained
		"93 05 01 02":                &Request{1, 2, false}, // and none of those
		"93 cd1234 c0 c0":            &Unknown{},
	} {
		if m, err := new(Codec).Decode(Control, unhex(hex)); err != nil || !reflect.DeepEqual(m, want) {
			t.Errorf("%s is %+v: %v", hex, m, err)
		}
		if _, err := (&Codec{V1: true}).Decode(Control, unhex(hex)); (err == nil) != (hex == "93 05 01 02") {
			t.Errorf("%s in version 1: %v", hex, err)
		}
	}
	if _, err := new(Codec).Decode(Control, unhex("91 3f")); err == nil {
		t.Error("an unknown message that is not optional was taken")
	}
	hello := strings.Replace(goldenMessagesV2[0].hex, "a7616e7377657273", "a56c61746572", 1) // "later" for "answers"
	if h, err := ParseHello(unhex(hello)); err != nil || h.Features != Rosters {
		t.Errorf("with an unknown feature: %+v, %v", h, err)
	}
}

func TestVersion1IsSentNothingOptional(t *testing.T) {
	var link queueLink
	if (&Codec{V1: true}).Send(&link, &Fetching{}); len(link.queue) > 0 {
		t.Errorf("%x", link.queue)
	}
}

func TestAHelloOfAnotherVersionIsNamedWhateverItsFields(t *testing.T) {
	_, err := ParseHello(unhex("93 00 03 c0"))
	var refusal *Error
	if !errors.As(err, &refusal) || refusal.Code != BadVersion || !strings.Contains(refusal.Reason, "version 3") {
		t.Error(err)
	}
	if _, err := ParseHello(unhex("92 04 c3")); err == nil {
		t.Error("a pause passed for a hello")
	}
}

func TestReasonsStayOnOneLine(t *testing.T) {
	m, err := new(Codec).Decode(Control, unhex("92 09 a5 1b5b6d0a41"))
	if err != nil || m.(*Goodbye).Fault != `\x1b[m` {
		t.Errorf("%q: %v", m, err)
	}
}

func TestFrames(t *testing.T) {
	long := bytes.Repeat([]byte("abc"), 10000)
	stream := AppendFrame(AppendFrame(nil, long), nil)
	r := bytes.NewReader(stream)
	for _, want := range [][]byte{long, nil} {
		if got, err := ReadFrame(r, nil, len(long)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d bytes: %v", len(got), err)
		}
	}
	if _, err := ReadFrame(r, nil, 1); err != io.EOF {
		t.Errorf("at the end: %v", err)
	}
	for _, n := range []int{2, 4, 4 + 4096, 9000} {
		if _, err := ReadFrame(bytes.NewReader(stream[:n]), nil, len(long)); err != io.ErrUnexpectedEOF {
			t.Errorf("cut at %d: %v", n, err)
		}
	}
	var refusal *Error
	if _, err := ReadFrame(bytes.NewReader(unhex("ffffffff")), nil, MaxFrame); !errors.As(err, &refusal) || refusal.Code != Limit {
		t.Errorf("a length of 4 GiB: %v", err)
	}
}

// queueLink is a link whose queue drains when the test says so.
type queueLink struct {
	Link
	queue   [][]byte
	backlog int
}

func (l *queueLink) Backlog(Lane) int { return l.backlog }

func (l *queueLink) Send(_ Lane, b []byte) {
	l.queue, l.backlog = append(l.queue, bytes.Clone(b)), l.backlog+len(b)
}

func TestTransfersKeepTheQueueShortAndArriveWhole(t *testing.T) {
	var out Outbox
	var in Inbox
	var c Codec
	want := [][]byte{bytes.Repeat([]byte("snapshot"), 100000), {1}}
	out.Add(Offer{ID: 1}, want[0])
	out.Add(Offer{ID: 2}, nil)
	out.Add(Offer{ID: 3}, want[1])
	var got [][]byte
	for !out.Empty() {
		var link queueLink
		if out.Feed(&c, &link); link.backlog > bulkBacklog+MaxChunk+FrameSlack {
			t.Fatalf("%d bytes were queued", link.backlog)
		}
		for _, b := range link.queue {
			m, err := c.Decode(Bulk, b)
			var whole []byte
			switch m := m.(type) {
			case *Offer:
				err = in.Open(m, len(want[0]))
			case *Chunk:
				whole, err = in.Add(m)
			}
			if err != nil {
				t.Fatal(err)
			} else if whole != nil {
				got = append(got, whole)
			}
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%d transfers arrived, or other bytes", len(got))
	}
	if err := in.Open(&Offer{Size: 11}, 10); err == nil || err.Code != Limit {
		t.Errorf("over the limit: %v", err)
	}
}

func FuzzMessage(f *testing.F) {
	for _, g := range slices.Concat(goldenMessages, goldenMessagesV2) {
		f.Add(unhex(g.hex), uint8(g.message.head().lane))
	}
	f.Add(unhex("94 02 01 ddffffffff"), uint8(0))
	f.Add(unhex("92 0a c680000000"), uint8(1))
	f.Fuzz(func(t *testing.T, b []byte, lane uint8) {
		var first, second Codec
		m, err := first.Decode(Lane(lane), b)
		if err != nil {
			return
		}
		if h, ok := m.(*Hello); ok {
			first.V1 = h.V1
		}
		if again, err := second.Decode(Lane(lane), first.Encode(m)); err != nil || !reflect.DeepEqual(m, again) {
			t.Errorf("%+v came back as %+v: %v", m, again, err)
		}
	})
}
