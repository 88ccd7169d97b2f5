package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/quic-go/quic-go"
)

const relayProtocol = "relay"

func relayConfig() *quic.Config {
	return &quic.Config{EnableDatagrams: true, KeepAlivePeriod: time.Second, DisablePathMTUDiscovery: true}
}

// runRelay is the least that a server on quic-go can do: it reads every
// datagram, and one ticker sends every client a datagram of size bytes. It has no
// rooms, streams or checksums, and nothing protects it from a slow client.
func runRelay(metrics string, size int) error {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{DNSNames: []string{relayProtocol}, NotAfter: time.Now().Add(24 * time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return err
	}
	listener, err := quic.ListenAddr("127.0.0.1:0", &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}},
		NextProtos:   []string{relayProtocol},
	}, relayConfig())
	if err != nil {
		return err
	}
	counter := func(name string) prometheus.Counter {
		return promauto.NewCounter(prometheus.CounterOpts{Name: "lockstep_" + name + "_total"})
	}
	var (
		players             = promauto.NewGauge(prometheus.GaugeOpts{Name: "lockstep_players"})
		sent, sentBytes     = counter("sent_datagrams"), counter("sent_datagram_bytes")
		received, readBytes = counter("received_datagrams"), counter("received_datagram_bytes")
		mu                  sync.Mutex
		clients             = map[*quic.Conn]bool{}
	)
	go http.ListenAndServe(metrics, promhttp.Handler())
	go func() {
		datagram := make([]byte, size)
		for range time.Tick(time.Second / tickRate) {
			mu.Lock()
			for conn := range clients {
				conn.SendDatagram(datagram)
			}
			sent.Add(float64(len(clients)))
			sentBytes.Add(float64(len(clients) * size))
			mu.Unlock()
		}
	}()
	fmt.Printf("%s %x\n", listener.Addr(), der)
	for {
		conn, err := listener.Accept(context.Background())
		if err != nil {
			return err
		}
		go func() {
			mu.Lock()
			clients[conn] = true
			mu.Unlock()
			players.Inc()
			for {
				b, err := conn.ReceiveDatagram(context.Background())
				if err != nil {
					break
				}
				received.Inc()
				readBytes.Add(float64(len(b)))
			}
			players.Dec()
			mu.Lock()
			delete(clients, conn)
			mu.Unlock()
		}()
	}
}

// loadRelay is the relay's players: like the bots, each has its own socket and
// sends one datagram a tick, out of step with the others.
func loadRelay(ctx context.Context, greeting string, players, size int, duration time.Duration) error {
	address, digits, _ := strings.Cut(greeting, " ")
	der, _ := hex.DecodeString(digits)
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return err
	}
	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: relayProtocol, NextProtos: []string{relayProtocol}}
	trust.RootCAs.AddCert(certificate)
	relay, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return err
	}

	var wg sync.WaitGroup
	defer wg.Wait()
	dialed := make(chan struct{})
	start := sync.OnceFunc(func() { close(dialed) })
	defer start()
	for range players {
		socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: relay.IP})
		if err != nil {
			return err
		}
		conn, err := quic.Dial(ctx, socket, relay, trust, relayConfig())
		if err != nil {
			socket.Close()
			return err
		}
		wg.Go(func() {
			for _, err := conn.ReceiveDatagram(ctx); err == nil; _, err = conn.ReceiveDatagram(ctx) {
			}
		})
		wg.Go(func() {
			defer socket.Close()
			defer conn.CloseWithError(0, "")
			<-dialed
			time.Sleep(mathrand.N(time.Second / tickRate))
			datagram, end := make([]byte, size), time.Now().Add(duration)
			for now := range time.Tick(time.Second / tickRate) {
				if now.After(end) || ctx.Err() != nil || conn.SendDatagram(datagram) != nil {
					return
				}
			}
		})
	}
	start()
	wg.Wait()
	return ctx.Err()
}
