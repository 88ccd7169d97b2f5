// Package seal makes what a client carries from one server of a fleet to another. The
// client can neither read nor change it, so the servers need to share only a key.
package seal

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Key is a fleet's secret.
type Key []byte

// Derive returns a key for one purpose.
func (k Key) Derive(purpose string) []byte {
	derived, _ := hkdf.Key(sha256.New, k, nil, "lockstep fleet "+purpose, 32) // the length is valid
	return derived
}

// Stamp seals for one match. Each has a key of its own, so that no key wears out its nonces,
// and nothing of one match counts in another.
type Stamp struct {
	Match string
	aead  cipher.AEAD
}

// For returns the stamp of the match with an id.
func (k Key) For(match string) Stamp {
	block, _ := aes.NewCipher(k.Derive("match " + match)) // the key has a valid length
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return Stamp{match, aead}
}

// Kind keeps one sealed thing from passing for another.
type Kind string

// The kinds.
const (
	ofPromise Kind = "promise"
	ofPass    Kind = "pass"
	OfCharter Kind = "charter"
)

// Seal encrypts and signs.
func (s Stamp) Seal(kind Kind, plain []byte) []byte {
	return s.aead.Seal(nil, nil, plain, []byte(kind))
}

// errForged is the error for anything that this fleet has not sealed.
var errForged = errors.New("the pass is forged, or is of another fleet")

// Open is the reverse of Seal.
func (s Stamp) Open(kind Kind, sealed []byte) ([]byte, error) {
	plain, err := s.aead.Open(nil, nil, sealed, []byte(kind))
	if err != nil {
		return nil, errForged
	}
	return plain, nil
}

// Promise binds a client to a term of its match. It gets one with each welcome, and shows the
// latest in each hello, so no room of an earlier term can count on it again.
type Promise struct {
	Term    int64
	Founder uint64 // tells apart two servers that have each tried to begin the term
	Room    string
}

// SealPromise returns the sealed form of p.
func (s Stamp) SealPromise(p Promise) []byte {
	var w pack.Writer
	w.Int64(p.Term)
	w.Uint64(p.Founder)
	w.String(p.Room)
	return s.Seal(ofPromise, w.Data())
}

// OpenPromise is the reverse. Like OpenPass, it ignores what a later release has appended.
func (s Stamp) OpenPromise(sealed []byte) (Promise, error) {
	plain, err := s.Open(ofPromise, sealed)
	if err != nil {
		return Promise{}, err
	}
	r := pack.NewReader(plain)
	return Promise{number(r), r.Uint64(), r.String("room", wire.MaxRoomName)}, r.Err()
}

// Lifetime is for how long a pass is good.
const Lifetime = 30 * time.Second

// Pass is what changes from second to second in a match. With the charter that it names and
// the ticks that it vouches for, it is all that another server needs.
type Pass struct {
	Term, Serial int64
	Expires      time.Time
	Charter      [sha256.Size]byte // of its sealed bytes

	Tick   int64
	Chain  wire.Chain // of the ticks up to that one
	Anchor Anchor

	Accounts []Account // of the charter's machines
}

// Anchor is a world that the players keep, from which a referee or a replay can begin.
type Anchor struct {
	Tick     int64
	Checksum uint64
	Digest   []byte // the SHA-256 of its snapshot, if a referee has had that
}

// Account is what a machine has used up.
type Account struct {
	Commands        int64 // that have a tick
	Pauses, Repairs int
	Paused, Stalled time.Duration
}

// SealPass returns the sealed form of p.
func (s Stamp) SealPass(p *Pass) []byte {
	var w pack.Writer
	for _, n := range [...]int64{p.Term, p.Serial, p.Expires.Unix(), p.Tick, p.Anchor.Tick} {
		w.Int64(n)
	}
	w.Uint64(p.Anchor.Checksum)
	w.Bytes(p.Anchor.Digest)
	w.Bytes(p.Charter[:])
	w.Bytes(p.Chain[:])
	w.Array(len(p.Accounts))
	for _, a := range p.Accounts {
		for _, n := range [...]int64{a.Commands, int64(a.Pauses), int64(a.Repairs), a.Paused.Milliseconds(), a.Stalled.Milliseconds()} {
			w.Int64(n)
		}
	}
	return s.Seal(ofPass, w.Data())
}

// OpenPass is the reverse, and refuses a pass that has expired.
func (s Stamp) OpenPass(sealed []byte, now time.Time) (*Pass, error) {
	plain, err := s.Open(ofPass, sealed)
	if err != nil {
		return nil, err
	}
	r := pack.NewReader(plain)
	p := &Pass{Term: number(r), Serial: number(r), Expires: time.Unix(number(r), 0), Tick: number(r)}
	p.Anchor = Anchor{number(r), r.Uint64(), bytes.Clone(r.Bytes("digest", sha256.Size))}
	copy(p.Charter[:], r.Bytes("charter", sha256.Size))
	copy(p.Chain[:], r.Bytes("chain", sha256.Size))
	for range r.Array("accounts", match.MaxSlots) {
		p.Accounts = append(p.Accounts, Account{number(r), int(number(r)), int(number(r)), milliseconds(r), milliseconds(r)})
	}
	if now.After(p.Expires) {
		return nil, errors.New("the pass has expired, or the servers' clocks differ")
	}
	return p, r.Err()
}

func number(r *pack.Reader) int64 { return r.Int64("number", 0, match.MaxTick) }

func milliseconds(r *pack.Reader) time.Duration { return time.Duration(number(r)) * time.Millisecond }
