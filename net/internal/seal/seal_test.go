package seal

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

var (
	stamp = Key("key").For("m")
	now   = time.Unix(5e9, 0) // past what 32 bits can count
)

func TestOnlyTheSameKeyMatchAndKindOpenASeal(t *testing.T) {
	plain := []byte("a player's secret")
	sealed := stamp.Seal(OfCharter, plain)
	if got, err := Key("key").For("m").Open(OfCharter, sealed); err != nil || !bytes.Equal(got, plain) || bytes.Contains(sealed, plain) {
		t.Errorf("%q opens as %q, %v", sealed, got, err)
	}
	refuse := func(what string, s Stamp, kind Kind, sealed []byte) {
		if _, err := s.Open(kind, sealed); err != errForged {
			t.Errorf("%s: %v", what, err)
		}
	}
	refuse("another key", Key("yek").For("m"), OfCharter, sealed)
	refuse("another match", Key("key").For("n"), OfCharter, sealed)
	refuse("another kind", stamp, ofPass, sealed)
	for i := range sealed {
		altered := slices.Clone(sealed)
		altered[i] ^= 1
		refuse("altered", stamp, OfCharter, altered)
		refuse("cut short", stamp, OfCharter, sealed[:i])
	}
}

// extended returns what a later release might seal.
func extended(kind Kind, sealed []byte) []byte {
	plain, _ := stamp.Open(kind, sealed)
	return stamp.Seal(kind, append(plain, 1, 2, 3))
}

func TestAPromiseComesBackWhole(t *testing.T) {
	want := Promise{Term: 3, Founder: 1 << 63, Room: strings.Repeat("r", wire.MaxRoomName)}
	for _, sealed := range [][]byte{stamp.SealPromise(want), extended(ofPromise, stamp.SealPromise(want))} {
		if got, err := stamp.OpenPromise(sealed); got != want || err != nil {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestTheLargestPassComesBackWholeUntilItExpires(t *testing.T) {
	const most, year = match.MaxTick, 365 * 24 * time.Hour
	want := &Pass{
		Term: most, Serial: most - 1, Expires: now, Charter: [32]byte{1}, Tick: most - 2, Chain: wire.Chain{2},
		Anchor:   Anchor{Tick: most - 3, Checksum: 1 << 63, Digest: bytes.Repeat([]byte{3}, 32)},
		Accounts: slices.Repeat([]Account{{Commands: most, Pauses: 1 << 30, Repairs: 1 << 29, Paused: year, Stalled: 2 * year}}, match.MaxSlots),
	}
	sealed := stamp.SealPass(want)
	for _, sealed := range [][]byte{sealed, extended(ofPass, sealed)} {
		if got, err := stamp.OpenPass(sealed, now); err != nil || !reflect.DeepEqual(got, want) || len(sealed) > wire.MaxPass {
			t.Errorf("%d bytes open as %+v, %v", len(sealed), got, err)
		}
	}
	if _, err := stamp.OpenPass(sealed, now.Add(time.Second)); err == nil || !strings.Contains(err.Error(), "expired") {
		t.Errorf("a second too late: %v", err)
	}
}
