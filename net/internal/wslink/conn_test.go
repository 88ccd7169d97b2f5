package wslink

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// way is one direction of a virtual path. Like a proxy, it buffers all that it is given.
type way struct {
	delay time.Duration
	rate  int // bytes a second, or 0 for any number
	queue chan parcel

	mu   sync.Mutex
	free time.Time
}

type parcel struct {
	b   []byte // nil for the end
	due time.Time
}

func (w *way) put(b []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.free.Before(time.Now()) {
		w.free = time.Now()
	}
	if w.rate > 0 {
		w.free = w.free.Add(time.Duration(len(b)) * time.Second / time.Duration(w.rate))
	}
	w.queue <- parcel{bytes.Clone(b), w.free.Add(w.delay)}
}

func (w *way) stall(d time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.free = time.Now().Add(d)
}

type end struct {
	in, out *way
	aborted chan struct{}
	once    sync.Once
}

func (e *end) Read() ([]byte, error) {
	select {
	case p := <-e.in.queue:
		select {
		case <-time.After(time.Until(p.due)):
			if p.b != nil {
				return p.b, nil
			}
		case <-e.aborted:
		}
	case <-e.aborted:
	}
	return nil, io.EOF
}

func (e *end) Write(b []byte) error {
	if len(b) > MaxMessage {
		panic("a message is too large")
	}
	e.out.put(b)
	return nil
}
func (e *end) Close() { e.out.put(nil) }
func (e *end) Abort() { e.once.Do(func() { close(e.aborted) }) }

func ends(roundTrip time.Duration, rate int) (a, b *end) {
	newWay := func() *way { return &way{delay: roundTrip / 2, rate: rate, queue: make(chan parcel, 4096)} }
	a = &end{in: newWay(), out: newWay(), aborted: make(chan struct{})}
	return a, &end{in: a.out, out: a.in, aborted: make(chan struct{})}
}

func connect(t *testing.T, e *end) *Conn {
	c := New(e)
	t.Cleanup(func() { c.Close(wire.Done, "") })
	return c
}

// ages sends datagrams at 60 Hz for a time, and returns how old each was when it came.
func ages(from, to *Conn, span time.Duration) (ages []time.Duration) {
	var reader sync.WaitGroup
	start := time.Now()
	reader.Go(func() {
		for b, err := to.ReceiveDatagram(); err == nil && len(b) == 8; b, err = to.ReceiveDatagram() {
			ages = append(ages, time.Since(start)-time.Duration(binary.BigEndian.Uint64(b)))
		}
	})
	for ; time.Since(start) < span; time.Sleep(time.Second / 60) {
		from.SendDatagram(binary.BigEndian.AppendUint64(nil, uint64(time.Since(start))))
	}
	from.SendDatagram([]byte("end"))
	reader.Wait()
	return ages
}

func older(ages []time.Duration, than time.Duration) (n int) {
	for _, age := range ages {
		if age > than {
			n++
		}
	}
	return n
}

func TestDatagramsDoNotPileUpBehindAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := ends(80*time.Millisecond, 0)
		time.AfterFunc(time.Second, func() { a.out.stall(3 * time.Second) })
		got := ages(connect(t, a), connect(t, b), 6*time.Second)
		// 180 were made in the stall, and as many outside it.
		if stale := older(got, 100*time.Millisecond); stale == 0 || stale > 25 || len(got)-stale < 170 {
			t.Errorf("%d of %d datagrams were stale", stale, len(got))
		}
	})
}

func TestALongPathIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := ends(900*time.Millisecond, 0)
		// Until the first receipt, nothing tells the two apart.
		if got := ages(connect(t, a), connect(t, b), 10*time.Second); len(got) < 550 {
			t.Errorf("%d of 600 datagrams came", len(got))
		}
	})
}

func TestATransferFillsThePathAndLeavesRoomForDatagrams(t *testing.T) {
	for _, c := range []struct {
		rate, size  int
		within, age time.Duration
	}{
		// The path itself takes 40 ms. Behind the whole transfer it would be 4 s and 0.4 s.
		{250_000, 1 << 20, 5500 * time.Millisecond, 150 * time.Millisecond},
		{10_000_000, 4 << 20, 2500 * time.Millisecond, 70 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			a, b := ends(80*time.Millisecond, c.rate)
			from, to := connect(t, a), connect(t, b)
			sent, got := make([]byte, c.size), make([]byte, c.size)
			rand.NewChaCha8([32]byte{}).Read(sent)
			start, took := time.Now(), make(chan time.Duration, 1)
			go from.lanes[wire.Bulk].Write(sent)
			go func() {
				io.ReadFull(&to.lanes[wire.Bulk], got)
				took <- time.Since(start)
			}()
			if late := older(ages(from, to, c.within), c.age); late > 0 {
				t.Errorf("at %d B/s, %d datagrams took over %v", c.rate, late, c.age)
			}
			if took := <-took; took > c.within || !bytes.Equal(sent, got) {
				t.Errorf("at %d B/s the transfer took %v; intact: %v", c.rate, took, bytes.Equal(sent, got))
			}
		})
	}
}

func TestAQuietConnectionLastsAndASilentOneEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := ends(0, 0)
		near, far := connect(t, a), connect(t, b)
		time.Sleep(time.Minute)
		if near.Err() != nil || far.Err() != nil {
			t.Fatal(near.Err(), far.Err())
		}
		a.out.stall(time.Hour)
		start := time.Now()
		<-far.Done()
		if e, ok := errors.AsType[net.Error](far.Err()); !ok || !e.Timeout() || (time.Since(start)-link.IdleTimeout).Abs() > keepAlive {
			t.Errorf("after %v: %v", time.Since(start), far.Err())
		}
	})
}

func TestTheOtherSideLearnsWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := ends(0, 0)
		far, reason := connect(t, b), strings.Repeat("x", 400) // more than a WebSocket's own close holds
		connect(t, a).Close(wire.Full, reason)
		if e, ok := errors.AsType[*wire.Error](far.Err()); !ok || *e != (wire.Error{Code: wire.Full, Reason: reason}) {
			t.Error(far.Err())
		}
	})
}

func TestBadMessagesEndTheConnection(t *testing.T) {
	full := append(appendHead(nil, 0, maxPiece), make([]byte, maxPiece)...)
	for _, c := range []struct {
		message string
		times   int
		want    wire.Code
	}{
		{"\x00\x00", 1, wire.Protocol},
		{"\x00\x00\x02a", 1, wire.Protocol},
		{"\x04\x00\x01", 1, wire.Protocol},
		{"\x08\x00\x01a", 1, wire.Protocol},
		{"\x09\x00\x00", 1, wire.Protocol},
		{"\x03" + string(full[1:]), 1, wire.Protocol},
		{string(full), maxWindow/maxPiece + 1, wire.Limit},
	} {
		synctest.Test(t, func(t *testing.T) {
			a, b := ends(0, 0)
			far := connect(t, b)
			for range c.times {
				a.Write([]byte(c.message))
			}
			synctest.Wait()
			if f, ok := far.Err().(farewell); !ok || f.code != c.want {
				t.Errorf("%.10q: %v", c.message, far.Err())
			}
		})
	}
}

func TestTheFormatStaysAsItIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := ends(0, 0)
		c := connect(t, a)
		b.Write([]byte("\x01\x00\x02hi\x03\x00\x03abc"))
		io.ReadFull(&c.lanes[wire.Commands], make([]byte, 2))
		synctest.Wait()
		c.lanes[wire.Control].TryWriteAll([]byte("sum"))
		c.SendDatagram([]byte("in"))
		first, _ := b.Read()
		c.Close(wire.Left, "bye")
		last, _ := b.Read()
		if got := string(first) + "|" + string(last); got != "\x03\x00\x02in\x00\x00\x03sum\x05\x00\x02\x07\x00\x03|\x08\x00\x07\x00\x00\x00\x01bye" {
			t.Errorf("%q", got)
		}
	})
}
