package client

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// headStart lets QUIC win although it loses its first packet. On a long path it
	// wins anyway, since it needs one round trip and a WebSocket three.
	headStart = 500 * time.Millisecond
	// shortStart is for a client that has needed TCP, and will most likely need it again.
	shortStart = 50 * time.Millisecond
	// When the transport that worked last has failed, the server is most likely down, and
	// a firewall that swallows the other must not hold up the next dial. So that one gets
	// only shortWait more, except on every third dial, in case it is just slow.
	shortWait    = 750 * time.Millisecond
	patientEvery = 3
)

// race dials QUIC, and TCP too if that fails or is slow.
type race struct {
	quic, tcp dialer

	mu     sync.Mutex
	last   Transport // that won, if any has
	failed int       // dials since
}

// begin returns the transport that won last, and whether to wait for both to the end.
func (r *race) begin() (last Transport, patient bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failed++
	return r.last, r.failed%patientEvery == 0
}

func (r *race) won(t Transport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last, r.failed = t, 0
}

// choose returns the dialer of a transport.
func choose(t Transport, quic, tcp dialer) dialer {
	switch t {
	case QUIC:
		return quic
	case TCP:
		return tcp
	}
	return &race{quic: quic, tcp: tcp}
}

// attempt is the outcome of a dial.
type attempt struct {
	conn link.Conn
	err  error
}

func try(ctx context.Context, d dialer) chan attempt {
	outcome := make(chan attempt, 1)
	go func() {
		conn, err := d.Dial(ctx)
		outcome <- attempt{conn, err}
	}()
	return outcome
}

func (r *race) Dial(ctx context.Context) (link.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	var quic, tcp chan attempt // each is nil unless it is under way
	defer func() {
		cancel()
		for _, loser := range []chan attempt{quic, tcp} {
			if loser == nil {
				continue
			}
			if a := <-loser; a.err == nil {
				a.conn.Close(wire.Left, "the other transport was quicker")
			}
		}
	}()

	last, patient := r.begin()
	wait := headStart
	if last == TCP {
		wait = shortStart
	}
	quic = try(ctx, r.quic)
	start := time.After(wait)
	var giveUp <-chan time.Time
	var quicErr, tcpErr error
	for quicErr == nil || tcpErr == nil {
		select {
		case <-start:
			tcp, start = try(ctx, r.tcp), nil
		case <-giveUp:
			cancel()
		case a := <-quic:
			quic, quicErr = nil, a.err
			if a.err == nil {
				r.won(QUIC)
				return a.conn, nil
			}
			if _, refused := errors.AsType[*wire.Error](a.err); refused || errors.Is(a.err, link.ErrWrongPin) {
				return nil, a.err // UDP gets through, and TCP would hear the same
			}
			if start != nil {
				start = time.After(0)
			}
			if last == QUIC && !patient {
				giveUp = time.After(shortWait)
			}
		case a := <-tcp:
			tcp, tcpErr = nil, a.err
			if a.err == nil {
				r.won(TCP)
				return a.conn, nil
			}
			if last == TCP && !patient {
				giveUp = time.After(shortWait)
			}
		}
	}
	// TCP's error is only text. Its port may well belong to a web server, whose key
	// says nothing about the game server's.
	return nil, fmt.Errorf("%w (over TCP: %v)", quicErr, tcpErr)
}
