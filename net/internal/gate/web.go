package gate

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/quic-go/quicvarint"
	"github.com/quic-go/webtransport-go"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/quiclink"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// linger is how long a browser gets to read why it was turned away. The reason
// travels on a stream, and closing the QUIC connection would discard it.
const linger = 500 * time.Millisecond

// Origin returns an allowed origin in the form in which browsers send it.
func Origin(text string) (string, error) {
	if text == "*" {
		return text, nil
	}
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err != nil || u.Scheme == "" || u.Host == "" || strings.Contains(u.Host, "*") || u.String() != u.Scheme+"://"+u.Host {
		return "", fmt.Errorf("bad origin %q: want one like https://play.example.com, or *", text)
	}
	usual := map[string]string{"http": ":80", "https": ":443"}
	return strings.TrimSuffix(u.String(), usual[u.Scheme]), nil
}

// checkOrigin refuses a page that is not allowed. Only browsers send an origin, and
// only they can be made to connect by a page that the player does not trust.
func (g *Gate) checkOrigin(r *http.Request) *wire.Error {
	origin := r.Header.Get("Origin")
	if origin == "" || slices.Contains(g.config.Origins, "*") || slices.Contains(g.config.Origins, origin) {
		return nil
	}
	return wire.Errorf(wire.Denied, "the origin %.100q is not allowed", origin)
}

// attempt is the outcome of a connection's request for a session.
type attempt struct {
	session *webtransport.Session
	request *http3.Stream
	refusal *wire.Error
}

// attempts is the context key of the channel that takes a connection's attempt.
type attempts struct{}

func (g *Gate) newWebServer() *webtransport.Server {
	// Safari refuses a server that does not announce these three limits. QUIC's
	// own are the ones that bind.
	const unlimited = 1 << 60
	return &webtransport.Server{
		Config: &webtransport.Config{MaxIncomingStreams: unlimited, MaxIncomingUniStreams: unlimited, MaxIncomingData: unlimited},
		H3: &http3.Server{
			Handler:        http.HandlerFunc(g.upgrade),
			MaxHeaderBytes: 16 << 10,
		},
		CheckOrigin: func(*http.Request) bool { return true }, // upgrade has done it
	}
}

func (g *Gate) upgrade(w http.ResponseWriter, r *http.Request) {
	var a attempt
	switch a.refusal = g.checkOrigin(r); {
	case r.URL.Path != link.WebTransportPath:
		a.refusal = wire.Errorf(wire.Protocol, "no such path")
		w.WriteHeader(http.StatusNotFound)
	case a.refusal != nil:
		w.WriteHeader(http.StatusForbidden)
	default:
		var err error
		if a.session, err = g.web.Upgrade(w, r); err != nil {
			a.refusal = wire.Errorf(wire.Protocol, "not a WebTransport request")
			w.WriteHeader(http.StatusBadRequest)
		} else {
			a.request = w.(http3.HTTPStreamer).HTTPStream()
		}
	}
	select {
	case r.Context().Value(attempts{}).(chan attempt) <- a:
	default: // one session is all that a connection gets
		if a.session != nil {
			a.session.CloseWithError(webtransport.SessionErrorCode(wire.Protocol), "a second session")
		}
	}
}

// awaitSession speaks HTTP/3 on a connection until it has a session. If that
// fails, the connection is closed, and a *wire.Error is a refusal.
func (g *Gate) awaitSession(q *quic.Conn, deadline time.Time) (link.Conn, error) {
	g.served.Go(func() {
		if g.web.ServeQUICConn(q) != nil {
			hangUp(q, 0)
		}
	})
	select {
	case a := <-q.Context().Value(attempts{}).(chan attempt):
		if a.refusal != nil {
			hangUp(q, linger)
			return nil, a.refusal
		}
		return session{a.session, q, a.request}, nil
	case <-time.After(time.Until(deadline)):
		// Nobody was refused: Firefox opens a spare connection, and never uses it.
		hangUp(q, 0)
		return nil, context.DeadlineExceeded
	case <-q.Context().Done():
		return nil, context.Cause(q.Context())
	}
}

// hangUp closes an HTTP/3 connection, unless the other side does so in time.
func hangUp(q *quic.Conn, after time.Duration) {
	select {
	case <-q.Context().Done():
	case <-time.After(after):
	}
	q.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "")
}

// session is a link.Conn over WebTransport.
type session struct {
	web     *webtransport.Session
	quic    *quic.Conn
	request *http3.Stream // that opened it; nil on a client
}

// Session returns a link.Conn over a session that runs on q.
func Session(web *webtransport.Session, q *quic.Conn) link.Conn { return session{web: web, quic: q} }

func (s session) OpenStream(ctx context.Context) (io.ReadWriter, error) {
	return s.web.OpenStreamSync(ctx)
}

func (s session) AcceptStream(ctx context.Context) (io.ReadWriter, error) {
	return s.web.AcceptStream(ctx)
}

func (s session) SendDatagram(b []byte) error { return s.web.SendDatagram(b) }

func (s session) ReceiveDatagram() ([]byte, error) { return s.web.ReceiveDatagram(s.web.Context()) }

func (s session) Capacity() float64 { return quiclink.Conn{QUIC: s.quic}.Capacity() }

func (s session) Close(code wire.Code, reason string) {
	// Closing the session waits for the peer to make room on its stream.
	stuck := time.AfterFunc(linger, func() { hangUp(s.quic, 0) })
	defer stuck.Stop()
	if s.request != nil && s.sayWhy(code, wire.Reason(reason)) == nil {
		<-s.Done() // the browser has answered, or stuck has hung up
	}
	s.web.CloseWithError(webtransport.SessionErrorCode(code), reason)
	hangUp(s.quic, linger)
}

// sayWhy sends the capsule that closes a session. CloseWithError would too, but
// with a STOP_SENDING ahead of it, after which browsers read no further and
// report a lost connection.
func (s session) sayWhy(code wire.Code, reason string) error {
	const closeSession = 0x2843
	capsule := quicvarint.Append(quicvarint.Append(nil, closeSession), uint64(4+len(reason)))
	capsule = append(binary.BigEndian.AppendUint32(capsule, uint32(code)), reason...)
	if err := s.request.TryWriteAll(capsule); err != nil {
		return err
	}
	return s.request.Close()
}

func (s session) Done() <-chan struct{} { return s.web.Context().Done() }

func (s session) Err() error {
	// A session that has ended tells why to whoever asks it for a stream.
	_, err := s.web.OpenUniStream()
	if closed, ok := errors.AsType[*webtransport.SessionError](err); ok && closed.Remote {
		return link.Closed(wire.Code(closed.ErrorCode), closed.Message)
	}
	// If the connection under it was lost, the session keeps only the text of the
	// cause. The connection has the cause itself, a moment later.
	select {
	case <-s.quic.Context().Done():
		return context.Cause(s.quic.Context())
	case <-time.After(100 * time.Millisecond):
		return err
	}
}
