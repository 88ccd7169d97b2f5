package quiclink

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"golang.org/x/time/rate"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	directALPN = "lockstep-direct/1"

	// maxUnanswered is how many packets go to an address before it has shown that it knows the key.
	maxUnanswered = 8
	// firstKnock is the time to the second knock. It doubles, so the last is after 6.35 s.
	firstKnock = 50 * time.Millisecond
	// retryAfter is the least time from the end of one connection to the knocks for the next.
	retryAfter = time.Second
	// maxPacketRate is what is read from one player in a second: a hint and an
	// acknowledgement on each frame of a very fast game.
	maxPacketRate = 1000
)

// path is the way to one other player. Both ends knock, which opens their own routers to the
// other. Once the end that dials hears a knock, it opens a QUIC connection, in which both
// prove that they have the room's key for this path.
type path struct {
	transport *quic.Transport
	contact   wire.Contact
	to        *net.UDPAddr
	stop      context.CancelFunc

	ours, theirs []byte // the knocks
	key          func() ed25519.PrivateKey

	answered            atomic.Bool
	unanswered          atomic.Int64 // packets
	packets, handshakes *rate.Limiter

	knocked  chan struct{}
	accepted chan *quic.Conn
	hints    chan []byte // the latest, until it is sent
}

func newPath(t *quic.Transport, c wire.Contact, to netip.AddrPort, stop context.CancelFunc) *path {
	return &path{
		transport: t, contact: c, to: net.UDPAddrFromAddrPort(to), stop: stop,
		ours: knock(c.Key, c.Dial), theirs: knock(c.Key, !c.Dial),
		key:     sync.OnceValue(func() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(c.Key[:]) }),
		packets: rate.NewLimiter(maxPacketRate, maxPacketRate), handshakes: rate.NewLimiter(rate.Every(retryAfter), 3),
		knocked: make(chan struct{}, 1), accepted: make(chan *quic.Conn, 1), hints: make(chan []byte, 1),
	}
}

// knock returns the packet of one end. No QUIC packet starts with a zero.
func knock(key wire.PathKey, dials bool) []byte {
	label := "lockstep accept"
	if dials {
		label = "lockstep dial"
	}
	sum := sha256.Sum256(append([]byte(label), key[:]...))
	return append([]byte{0}, sum[:16]...)
}

// maySend counts a packet that is to go out.
func (p *path) maySend() bool { return p.answered.Load() || p.unanswered.Add(1) <= maxUnanswered }

// receive looks at a packet from the path's address, and reports whether it is for QUIC.
func (p *path) receive(b []byte) bool {
	if !p.packets.Allow() {
		return false
	}
	if subtle.ConstantTimeCompare(b, p.theirs) == 0 {
		return p.answered.Load()
	}
	p.answered.Store(true)
	select {
	case p.knocked <- struct{}{}:
	default:
	}
	return false
}

// tls returns the settings of either end. Both have the same key pair, made from the path's key.
func (p *path) tls() (*tls.Config, error) {
	template := &x509.Certificate{}
	der, err := x509.CreateCertificate(rand.Reader, template, template, p.key().Public(), p.key())
	return &tls.Config{
		MinVersion: tls.VersionTLS13, NextProtos: []string{directALPN}, SessionTicketsDisabled: true,
		CurvePreferences: []tls.CurveID{tls.X25519}, // so that the hello is one packet
		Certificates:     []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: p.key()}},
		// There is no chain to check. The handshake's signatures are checked all the same.
		InsecureSkipVerify: true, ClientAuth: tls.RequireAnyClientCert, VerifyConnection: p.verify,
	}, err
}

func (p *path) verify(s tls.ConnectionState) error {
	if len(s.PeerCertificates) == 0 || !p.key().Public().(ed25519.PublicKey).Equal(s.PeerCertificates[0].PublicKey) {
		return errUnasked
	}
	return nil
}

// take reports whether the path has a use for a connection that was accepted from its address.
func (p *path) take(conn *quic.Conn) bool {
	if p.verify(conn.ConnectionState().TLS) != nil {
		return false
	}
	select {
	case p.accepted <- conn:
		return true
	default:
		return false
	}
}

// run keeps the path open for as long as it can, until ctx ends.
func (p *path) run(ctx context.Context, hear func(key wire.PathKey, b []byte)) {
	for ctx.Err() == nil {
		if conn := p.open(ctx); conn != nil {
			p.carry(ctx, conn, hear)
		}
		p.answered.Store(false)
		p.unanswered.Store(0)
		select {
		case <-p.knocked: // it is old
		default:
		}
		select {
		case <-ctx.Done():
		case <-time.After(retryAfter):
		}
	}
}

// open returns a connection, or nil if a dial has failed or ctx has ended. When its
// knocks are spent, it waits in silence for those of the other end.
func (p *path) open(ctx context.Context) *quic.Conn {
	next := time.After(0)
	for knocks := 0; ; {
		select {
		case <-ctx.Done():
			return nil
		case conn := <-p.accepted:
			return conn
		case <-next:
			next = time.After(firstKnock << knocks)
			knocks++
			if knocks == maxUnanswered {
				next = nil
			}
			p.knock()
		case <-p.knocked:
			p.knock() // the other's router may have dropped all earlier ones
			if p.contact.Dial {
				return p.dial(ctx)
			}
		}
	}
}

func (p *path) knock() { _, _ = p.transport.WriteTo(p.ours, p.to) } // an error is a lost packet

func (p *path) dial(ctx context.Context) *quic.Conn {
	settings, err := p.tls()
	if err != nil {
		return nil
	}
	conn, _ := p.transport.Dial(ctx, p.to, settings, Config())
	return conn
}

// carry passes hints both ways until the connection or ctx ends.
func (p *path) carry(ctx context.Context, conn *quic.Conn, hear func(key wire.PathKey, b []byte)) {
	defer context.AfterFunc(ctx, func() { conn.CloseWithError(0, "") })()
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for {
			select {
			case <-conn.Context().Done():
				return
			case b := <-p.hints:
				_ = conn.SendDatagram(b) // an error is a lost hint
			}
		}
	})
	datagrams := rate.NewLimiter(maxPacketRate, maxPacketRate) // one packet can hold hundreds
	for {
		b, err := conn.ReceiveDatagram(context.Background())
		if err != nil {
			return
		}
		if len(b) <= wire.MaxDatagram && datagrams.Allow() {
			hear(p.contact.Key, b)
		}
	}
}
