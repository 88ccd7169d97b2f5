// Package pack reads and writes the subset of MessagePack that messages and
// files use: arrays, integers, bools, strings and bytes.
//
// The library's reflective decoder lets a few bytes ask for gigabytes, and
// truncates integers silently. A [Reader] checks every length against the
// bytes that are left and every number against its range. Neither it nor a
// [Writer] allocates in steady state, so keep one and reset it.
package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// ErrCut is the error of a value that ends early.
var ErrCut = errors.New("data ends in the middle of a value")

// Reader decodes untrusted bytes. The first error sticks: later calls return
// the lowest allowed value, so a caller checks once, with [Reader.End] or
// [Reader.Err]. A Reader must not be copied after Reset.
type Reader struct {
	data []byte
	src  bytes.Reader
	dec  msgpack.Decoder
	err  error
}

// NewReader returns a Reader of data.
func NewReader(data []byte) *Reader {
	r := new(Reader)
	r.Reset(data)
	return r
}

// Reset starts over on data.
func (r *Reader) Reset(data []byte) {
	r.data, r.err = data, nil
	r.src.Reset(data)
	r.dec.Reset(&r.src)
}

// Left returns the number of unread bytes.
func (r *Reader) Left() int { return r.src.Len() }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// End returns the first error, or an error if bytes are left.
func (r *Reader) End() error {
	if r.Left() > 0 {
		r.Failf("%d bytes follow the last value", r.Left())
	}
	return r.err
}

// Failf records an error of the caller's, unless there is an earlier one.
func (r *Reader) Failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// next reports whether a value of the wanted kind follows, and its type code.
func (r *Reader) next(kind string, is func(code byte) bool) (byte, bool) {
	if r.err != nil {
		return 0, false
	}
	if r.Left() == 0 {
		r.err = ErrCut
		return 0, false
	}
	code := r.data[len(r.data)-r.Left()]
	if !is(code) {
		r.Failf("found type code %#02x where %s belongs", code, kind)
		return 0, false
	}
	return code, true
}

// ok records a failure of the decoder. Once next has checked the type code,
// only the end of the data can cause one.
func (r *Reader) ok(err error) bool {
	if err != nil {
		r.err = ErrCut
	}
	return err == nil
}

func isUnsigned(c byte) bool {
	return c <= msgpcode.PosFixedNumHigh || c >= msgpcode.Uint8 && c <= msgpcode.Uint64
}

func isInteger(c byte) bool {
	return msgpcode.IsFixedNum(c) || c >= msgpcode.Uint8 && c <= msgpcode.Int64
}

func isBool(c byte) bool { return c == msgpcode.True || c == msgpcode.False }

func isArray(c byte) bool {
	return msgpcode.IsFixedArray(c) || c == msgpcode.Array16 || c == msgpcode.Array32
}

// integer returns the bits of an integer of any width, and its sign.
func (r *Reader) integer() (bits uint64, negative bool) {
	code, found := r.next("an integer", isInteger)
	if !found {
		return 0, false
	}
	bits, err := r.dec.DecodeUint64()
	if !r.ok(err) {
		return 0, false
	}
	return bits, !isUnsigned(code) && bits > math.MaxInt64
}

// Uint64 reads an integer that is not negative.
func (r *Reader) Uint64() uint64 {
	bits, negative := r.integer()
	if negative {
		r.Failf("%d is negative", int64(bits))
		return 0
	}
	return bits
}

// Int64 reads an integer from lo to hi. what names it in an error.
func (r *Reader) Int64(what string, lo, hi int64) int64 {
	bits, negative := r.integer()
	n := int64(bits)
	switch {
	case r.err != nil:
	case n < 0 && !negative:
		r.Failf("%s is %d, not from %d to %d", what, bits, lo, hi)
	case n < lo || n > hi:
		r.Failf("%s is %d, not from %d to %d", what, n, lo, hi)
	default:
		return n
	}
	return lo
}

// Int is Int64 for an int.
func (r *Reader) Int(what string, lo, hi int) int {
	return int(r.Int64(what, int64(lo), int64(hi)))
}

// Bool reads a bool.
func (r *Reader) Bool() bool {
	if _, found := r.next("a bool", isBool); !found {
		return false
	}
	v, err := r.dec.DecodeBool()
	return r.ok(err) && v
}

// length checks a decoded length, which is negative where int has 32 bits and
// the length has more than 31.
func (r *Reader) length(what, unit string, n, limit int) int {
	switch {
	case n < 0 || n > limit:
		r.Failf("%s: %d %s, over the limit of %d", what, uint32(n), unit, limit)
	case n > r.Left():
		r.err = ErrCut
	default:
		return n
	}
	return 0
}

// Array reads the head of an array of at most limit items and returns their
// number, which is never more than the bytes left.
func (r *Reader) Array(what string, limit int) int {
	if _, found := r.next("an array", isArray); !found {
		return 0
	}
	n, err := r.dec.DecodeArrayLen()
	if !r.ok(err) {
		return 0
	}
	return r.length(what, "items", n, limit)
}

// Fields reads the head of an array of exactly n items.
func (r *Reader) Fields(what string, n int) {
	if got := r.Array(what, math.MaxInt32); r.err == nil && got != n {
		r.Failf("%s has %d fields, not %d", what, got, n)
	}
}

// Bytes reads at most limit bytes. The result is part of the Reader's data,
// and nil if it is empty.
func (r *Reader) Bytes(what string, limit int) []byte {
	return r.raw(what, "bytes", msgpcode.IsBin, limit)
}

// String reads a string of at most limit bytes. It may hold any bytes.
func (r *Reader) String(what string, limit int) string {
	return string(r.raw(what, "a string", msgpcode.IsString, limit))
}

func (r *Reader) raw(what, kind string, is func(byte) bool, limit int) []byte {
	if _, found := r.next(kind, is); !found {
		return nil
	}
	n, err := r.dec.DecodeBytesLen()
	if !r.ok(err) || r.length(what, "bytes", n, limit) == 0 {
		return nil
	}
	end, _ := r.src.Seek(int64(n), io.SeekCurrent) // forward, within the data
	return r.data[int(end)-n : end : end]
}
