package pack

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"testing"
)

func writeSample(w *Writer) {
	w.Array(6)
	w.Uint64(math.MaxUint64)
	w.Int64(math.MinInt64)
	w.Int(-1)
	w.Bool(true)
	w.Bytes([]byte("abc"))
	w.Bytes(nil)
}

func readSample(r *Reader) bool {
	r.Fields("sample", 6)
	return r.Uint64() == math.MaxUint64 && r.Int64("a", math.MinInt64, 0) == math.MinInt64 && r.Int("b", -2, 5) == -1 &&
		r.Bool() && string(r.Bytes("c", 3)) == "abc" && r.Bytes("d", 0) == nil && r.End() == nil
}

func TestRoundTripAllocatesNothing(t *testing.T) {
	var w Writer
	var r Reader
	allocs := testing.AllocsPerRun(10, func() {
		w.Reset(w.Data()[:0])
		writeSample(&w)
		r.Reset(w.Data())
		if !readSample(&r) {
			t.Fatalf("read other values than were written: %v", r.Err())
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	var w Writer
	writeSample(&w)
	for n := range w.Data() {
		r := NewReader(w.Data()[:n])
		if readSample(r) || !errors.Is(r.Err(), ErrCut) {
			t.Errorf("cut at %d: %v", n, r.Err())
		}
	}
}

func TestRefusals(t *testing.T) {
	ones := bytes.Repeat([]byte{0xff}, 8)
	for _, c := range []struct {
		data []byte
		read func(*Reader)
		want string
	}{
		{[]byte{0xdd, 0xff, 0xff, 0xff, 0xff}, func(r *Reader) { r.Array("x", 9) }, "4294967295 items"},
		{[]byte{0xc6, 0x80, 0, 0, 0}, func(r *Reader) { r.Bytes("x", math.MaxInt32) }, "2147483648 bytes"},
		{[]byte{0xa2, 'a', 'b'}, func(r *Reader) { r.String("x", 1) }, "over the limit of 1"},
		{[]byte{0xa1, 'a'}, func(r *Reader) { r.Bytes("x", 1) }, "where bytes"},
		{[]byte{0xc0}, func(r *Reader) { r.Uint64() }, "where an integer"},
		{[]byte{0xff}, func(r *Reader) { r.Uint64() }, "-1 is negative"},
		{append([]byte{0xcf}, ones...), func(r *Reader) { r.Int("x", -1, 1) }, "18446744073709551615"},
		{[]byte{0xcf, 0, 0, 0, 1, 0, 0, 0, 0}, func(r *Reader) { r.Int("x", 0, 1) }, "4294967296"},
		{[]byte{0x91, 0}, func(r *Reader) { r.Fields("x", 2) }, "1 fields, not 2"},
		{[]byte{1, 2}, func(r *Reader) { r.Uint64() }, "1 bytes follow"},
	} {
		r := NewReader(c.data)
		c.read(r)
		if err := r.End(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%x: got %v, want %q", c.data, err, c.want)
		}
	}
}
