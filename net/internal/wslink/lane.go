package wslink

import (
	"bytes"
	"errors"
	"net"
)

// lane is one stream. Its buffers are under its connection's lock.
type lane struct {
	conn    *Conn
	channel int

	in      bytes.Buffer
	arrived chan struct{}
	out     []byte // at most a piece
	left    chan struct{}
}

func (l *lane) Read(b []byte) (int, error) {
	c := l.conn
	for len(b) > 0 {
		c.mu.Lock()
		n, _ := l.in.Read(b)
		if l.in.Len() == 0 && l.in.Cap() > 2*maxPiece {
			l.in = bytes.Buffer{}
		}
		c.owed[l.channel] += n
		if c.owed[l.channel] >= promptReceipt {
			signal(c.due)
		}
		c.mu.Unlock()
		if n > 0 {
			return n, nil
		}
		select {
		case <-l.arrived:
		case <-c.Done():
			return 0, net.ErrClosed
		}
	}
	return 0, nil
}

// Write returns when all but a piece of b is on its way.
func (l *lane) Write(b []byte) (written int, err error) {
	c := l.conn
	for {
		c.mu.Lock()
		n := min(len(b)-written, maxPiece-len(l.out))
		l.out = append(l.out, b[written:written+n]...)
		c.mu.Unlock()
		signal(c.due)
		written += n
		if written == len(b) {
			return written, nil
		}
		select {
		case <-l.left:
		case <-c.Done():
			return written, net.ErrClosed
		}
	}
}

var errNoRoom = errors.New("the lane is busy")

// TryWriteAll has b go with the next datagram, or does nothing.
func (l *lane) TryWriteAll(b []byte) error {
	l.conn.mu.Lock()
	defer l.conn.mu.Unlock()
	if len(l.out)+len(b) > maxPiece {
		return errNoRoom
	}
	l.out = append(l.out, b...)
	return nil
}
