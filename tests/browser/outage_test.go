package browser_test

import (
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/tool/webdemo"
)

// detour sends every WebTransport to another address, and notes how each fared.
const detour = `
	window.dials = [];
	window.WebTransport = class extends WebTransport {
		constructor(url, options) {
			super(Object.assign(new URL(url), {host: %q}), options);
			const dial = {at: Math.round(performance.now())};
			dials.push(dial);
			const note = ok => () => Object.assign(dial, {ok, took: Math.round(performance.now()) - dial.at});
			this.ready.then(note(true), note(false));
		}
	}`

// forward passes packets between a loopback address and a server, each sender's through
// a socket of its own. After stop the port is closed, and the system answers with ICMP errors.
func forward(t *testing.T, address string, server net.Addr) (bound string, stop func()) {
	entry, err := net.ListenPacket("udp", address)
	check(t, err)
	var copiers sync.WaitGroup
	copiers.Go(func() {
		exits := map[string]net.Conn{}
		for p := make([]byte, 2048); ; {
			n, from, err := entry.ReadFrom(p)
			if err != nil {
				return
			}
			exit := exits[from.String()]
			if exit == nil {
				if exit, err = net.Dial("udp", server.String()); err != nil {
					t.Error(err)
					return
				}
				defer exit.Close()
				exits[from.String()] = exit
				copiers.Go(func() { copyBack(exit, entry, from) })
			}
			exit.Write(p[:n])
		}
	})
	stop = func() {
		entry.Close()
		copiers.Wait()
	}
	t.Cleanup(stop)
	return entry.LocalAddr().String(), stop
}

func copyBack(exit net.Conn, entry net.PacketConn, to net.Addr) {
	for p := make([]byte, 2048); ; {
		n, err := exit.Read(p)
		if err != nil {
			return
		}
		entry.WriteTo(p[:n], to)
	}
}

// Every dial fails at once here, and Chromium holds each failure against the page.
func TestPageResumesAfterAnOutageWithICMPErrors(t *testing.T) {
	t.Parallel()
	r := newRig(t, webdemo.Config{Bots: 1})
	server := r.demo.Host.Server.Addr()
	address, stop := forward(t, "127.0.0.1:0", server)
	r.beforeLoad(fmt.Sprintf(detour, address))
	r.open(r.demo.URL())
	slot := r.untilPlaying()

	stop()
	time.Sleep(12 * time.Second)
	forward(t, address, server)
	now := r.untilPlaying()
	failed := eval[int](r, "dials.filter(dial => !dial.ok).length")
	// Twice as many must stay within what Chromium forgives, for a second outage.
	if now != slot || failed > 4 {
		t.Errorf("the page went from slot %d to %d, by the dials %s", slot, now, eval[string](r, "JSON.stringify(dials)"))
	}
}

// slowFrames makes each frame take 150 ms, and notes the number of each datagram
// that reaches the browser.
const slowFrames = `
	const request = requestAnimationFrame;
	window.requestAnimationFrame = draw => request(now => {
		draw(now);
		for (const end = performance.now() + 150; performance.now() < end;);
	});
	window.numbers = [];
	window.WebTransport = class extends WebTransport {
		constructor(url, options) {
			super(url, options);
			const writer = this.datagrams.writable.getWriter();
			this.datagrams.writable.getWriter = () => ({write(b) {
				numbers.push(b[1] << 8 | b[2]);
				return writer.write(b);
			}});
		}
	}`

// A datagram that the page itself drops would show in Stats.Loss.
func TestSlowPageSendsTheDatagramsThatItMakes(t *testing.T) {
	t.Parallel()
	r := newRig(t, webdemo.Config{Bots: 1})
	r.beforeLoad(slowFrames)
	r.open(r.demo.URL())
	var numbers []int
	r.until("datagrams", func() bool {
		numbers = eval[[]int](r, "numbers")
		return len(numbers) >= 80
	})
	if made := numbers[len(numbers)-1] - numbers[0] + 1; len(numbers) < made*9/10 {
		t.Errorf("only %d of %d were sent, and the page shows a loss of %s", len(numbers), made, r.text("#loss"))
	}
}
