package room

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// market is a supply and donors that answer as a test tells them to.
type market struct {
	*testing.T
	supply
	now     time.Duration
	donors  []donor
	asked   []int // slots, in order
	finding finding
}

func newMarket(t *testing.T, donors int) *market {
	m := &market{T: t, supply: supply{limit: 1000, turn: -1}, now: time.Second, finding: good}
	for slot := range donors {
		m.donors = append(m.donors, donor{slot, &requests{}, func(wire.Message) { m.asked = append(m.asked, slot) }, 40, true})
	}
	return m
}

func (m *market) pass(d time.Duration) {
	m.now += d
	m.expire(m.now)
	if m.stock == nil && m.refusal == "" {
		m.want(m.now, retryForPlayers, 50)
	}
	if m.searching {
		m.canvass(m.now, m.donors, func(*request) finding { return m.finding })
	}
}

func (m *market) offer(slot int, offer wire.Offer) {
	m.Helper()
	rs := m.donors[slot].requests
	offer.ID = rs.pending[0].id
	if err := rs.takeOffer(m.now, &offer); err != nil {
		m.Fatal(err)
	}
}

func (m *market) chunk(slot, size int) {
	m.Helper()
	if err := m.donors[slot].requests.takeChunk(m.now, &wire.Chunk{Data: make([]byte, size)}); err != nil {
		m.Fatal(err)
	}
}

func TestASnapshotIsStockedOnceItsTickIsSettledAndKeptForAWhile(t *testing.T) {
	m := newMarket(t, 2)
	m.pass(0)
	m.offer(0, wire.Offer{Size: 10, Tick: 55})
	m.chunk(0, 10)
	m.finding = unsettled
	if m.pass(5 * time.Second); m.stock != nil || m.floor() != 40 || len(m.asked) != 1 {
		t.Fatalf("asked %v: %+v", m.asked, m.supply)
	}
	m.finding = good
	if m.pass(0); m.stock == nil || m.floor() != 55 {
		t.Fatalf("%+v", m.supply)
	}
	if m.expire(m.now + shelfLife + 1); m.floor() != math.MaxInt64 {
		t.Errorf("%+v", m.supply)
	}
}

func TestOnlyTheBestOfTheSlowDonorsIsKeptBesideTheNewest(t *testing.T) {
	m := newMarket(t, 4)
	pace := []int{5, 10, 4, 0} // bytes a second, of 1,000
	for m.pass(0); len(m.asked) < 4 && m.now < time.Minute; m.pass(time.Second) {
		for _, slot := range m.asked {
			if !m.donors[slot].requests.inbox.Busy() {
				m.offer(slot, wire.Offer{Size: 1000})
			}
			m.chunk(slot, pace[slot])
		}
	}
	if len(m.asks) != 2 || m.asks[0].slot != 1 || m.asks[1].slot != 3 || m.now > 15*time.Second || m.progress(m.now).Size != 1000 {
		t.Errorf("after %v it has asked %v, and keeps %+v", m.now, m.asked, m.asks)
	}
}

func TestOnlyAllDonorsTogetherCanRefuse(t *testing.T) {
	m := newMarket(t, 2)
	m.donors[1].ready = false
	m.pass(0)
	m.offer(0, wire.Offer{Oversize: 5000})
	if m.pass(0); m.refusal != "" || m.searching {
		t.Fatalf("on the word of one: %+v", m.supply)
	}
	m.donors[1].ready = true
	if m.pass(retryForPlayers); m.searching {
		t.Error("the pause did not double")
	}
	m.pass(retryForPlayers)
	m.offer(1, wire.Offer{})
	m.pass(0)
	m.offer(0, wire.Offer{Oversize: 5000})
	if m.pass(0); !strings.Contains(m.refusal, "has 5000 bytes, over the server's limit of 1000") {
		t.Errorf("%+v", m.supply)
	}
}
