package wire

import "encoding/binary"

// cursor reads the packed bytes of a datagram. Past the end it reads zeros and
// turns bad, so that a parser checks once.
type cursor struct {
	rest []byte
	bad  bool
}

func (c *cursor) byte() byte {
	if len(c.rest) == 0 {
		c.bad = true
		return 0
	}
	b := c.rest[0]
	c.rest = c.rest[1:]
	return b
}

func (c *cursor) uint16() uint16 { return uint16(c.byte())<<8 | uint16(c.byte()) }

func (c *cursor) uvarint() uint64 {
	v, n := binary.Uvarint(c.rest)
	if n <= 0 {
		c.bad = true
		return 0
	}
	c.rest = c.rest[n:]
	return v
}

// distance reads a number of ticks that is small enough for any arithmetic.
func (c *cursor) distance() int64 {
	v := c.uvarint()
	if v >= 1<<32 {
		c.bad = true
		return 0
	}
	return int64(v)
}

// offset reads a signed distance.
func (c *cursor) offset() int64 {
	v := c.distance()
	return v>>1 ^ -(v & 1)
}

// tick reads the low 16 bits of the tick that is nearest to near.
func (c *cursor) tick(near int64) int64 { return near + int64(int16(c.uint16()-uint16(near))) }

// appendDelta appends what turns the input old into next: for each group of 8
// bytes, a mask of those that differ, and their new values.
func appendDelta(dst, old, next []byte) []byte {
	mask := 0
	for i, b := range next {
		if i%8 == 0 {
			mask, dst = len(dst), append(dst, 0)
		}
		if b != old[i] {
			dst[mask] |= 1 << (i % 8)
			dst = append(dst, b)
		}
	}
	return dst
}

// delta applies what appendDelta wrote.
func (c *cursor) delta(input []byte) {
	var mask byte
	for i := range input {
		if i%8 == 0 {
			mask = c.byte()
		}
		if mask&1 != 0 {
			input[i] = c.byte()
		}
		mask >>= 1
	}
	c.bad = c.bad || mask != 0
}

func flag(on bool, bit byte) byte {
	if on {
		return bit
	}
	return 0
}
