package peer

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// Whole matches are played in package netsim.

type world struct{ X [2]int64 }

type input struct{ Move int32 }

var game = sim.Game[world, input]{Name: "trivial", Version: "1", TickRate: 50, Step: func(w *world, t *sim.Tick[input]) {
	for slot, p := range t.Players {
		w.X[slot] += int64(p.Input.Move)
	}
}}

const period = 20 * time.Millisecond

// pipe is a link that allocates nothing, and delays by a whole number of frames.
type pipe struct {
	frames [][]packet
	frame  int
}

type packet struct {
	lane wire.Lane // or wire.Lanes, for a datagram
	data []byte
}

func (p *pipe) Datagram(b []byte)       { p.Send(wire.Lanes, b) }
func (p *pipe) Backlog(wire.Lane) int   { return 0 }
func (p *pipe) Close(wire.Code, string) {}

func (p *pipe) Send(lane wire.Lane, b []byte) {
	q := &p.frames[p.frame]
	*q = slices.Grow(*q, 1)[:len(*q)+1]
	last := &(*q)[len(*q)-1]
	*last = packet{lane, append(slices.Grow(last.data[:0], 256), b...)}
}

// arrivals returns what was sent len(frames) frames ago. It is valid until the next Send.
func (p *pipe) arrivals() []packet {
	p.frame = (p.frame + 1) % len(p.frames)
	q := p.frames[p.frame]
	p.frames[p.frame] = q[:0]
	return q
}

// duel is two peers, 6 ticks ahead of their room.
type duel struct {
	room     *room.Room
	peers    [2]*Peer[world, input]
	members  [2]*room.Conn
	up, down [2]pipe
	now      time.Duration
	frames   int32
	spent    time.Duration // in the peers, if timed
	timed    bool
}

func newDuel(t testing.TB) *duel { return duelAfter(t, 400) }

func duelAfter(t testing.TB, frames int) *duel {
	d := &duel{}
	never := func(_, _ func()) {}
	for i := range d.peers {
		var err error
		c := Config{Go: never, Hooks: Hooks{Record: func(*match.Tick, uint64, bool) {}}}
		if d.peers[i], err = New(game, c); err != nil {
			t.Fatal(err)
		}
		d.up[i].frames, d.down[i].frames = make([][]packet, 4), make([][]packet, 3)
		d.peers[i].Connect(0, &d.up[i])
	}
	var err error
	if d.room, err = room.New(room.Config{Game: d.peers[0].Game(), Go: never}, 0); err != nil {
		t.Fatal(err)
	}
	for range frames {
		d.frame(t)
	}
	return d
}

func (d *duel) frame(t testing.TB) {
	d.now += period
	d.frames++
	var arrived [2][]packet
	for i := range d.peers {
		arrived[i] = d.down[i].arrivals()
	}
	var start time.Time
	if d.timed {
		start = time.Now()
	}
	for i, p := range d.peers {
		for _, packet := range arrived[i] {
			if packet.lane == wire.Lanes {
				p.Datagram(d.now, packet.data)
			} else {
				p.Message(d.now, packet.lane, packet.data)
			}
		}
		if _, err := p.Update(d.now, input{d.frames / 8}); err != nil {
			t.Fatal(err)
		}
	}
	if d.timed {
		d.spent += time.Since(start)
	}
	for i := range d.peers {
		for _, packet := range d.up[i].arrivals() {
			switch {
			case packet.lane == wire.Lanes:
				d.room.Datagram(d.now-period/2, d.members[i], packet.data)
			case d.members[i] != nil:
				d.room.Message(d.now-period/2, d.members[i], packet.lane, packet.data)
			default:
				hello, err := wire.ParseHello(packet.data)
				if err == nil {
					d.members[i], err = d.room.Join(d.now, &d.down[i], hello, room.Admission{Secret: wire.Secret{byte(i + 1)}})
				}
				if err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	d.room.Advance(d.now)
}

func (d *duel) check(t testing.TB) {
	s := d.peers[0].Stats()
	withheld := s.Tick - s.Confirmed - 6 // for the next batch
	if s.Depth != 6 || withheld < 0 || withheld > 2 || s.Rollbacks < s.Tick/10 || s.Agreed < s.Tick-30 || s.Tick < int64(d.frames)-100 || s.LateInputs > 0 {
		t.Errorf("this is not the match that was meant: %+v", s)
	}
}

func TestATickAllocatesNothingInTheClientOrTheRoom(t *testing.T) {
	d := newDuel(t)
	// The count is of the whole process, and the runtime allocates now and then.
	allocations := math.Inf(1)
	for range 5 {
		allocations = min(allocations, testing.AllocsPerRun(1, func() {
			for range 1200 {
				d.frame(t)
			}
		}))
	}
	if d.check(t); allocations > 0 {
		t.Errorf("%v allocations in 1,200 ticks", allocations)
	}
}

func TestARecordingGetsTheVerifiedWorldEveryThirtySeconds(t *testing.T) {
	d := newDuel(t)
	var recorded uint64
	var keyframes []int64
	d.peers[0].config.Hooks = Hooks{
		Record: func(_ *match.Tick, checksum uint64, _ bool) { recorded = checksum },
		Keyframe: func(tick int64, snapshot []byte) {
			var w world
			if err := sim.Decode(&w, snapshot); err != nil || sim.Checksum(&w) != recorded {
				t.Errorf("the keyframe of tick %d is another world than was recorded: %v", tick, err)
			}
			keyframes = append(keyframes, tick)
		},
	}
	for range 3000 {
		d.frame(t)
	}
	if d.check(t); !slices.Equal(keyframes, []int64{1500, 3000}) {
		t.Errorf("keyframes of ticks %v", keyframes)
	}
}

// The room may begin a rematch while its welcome on a new link is still on its way.
// The client would then ignore all commands of the new match.
func TestAWelcomeLeavesAFenceThatOvertookIt(t *testing.T) {
	d := duelAfter(t, 60)
	p, codec := d.peers[0], new(wire.Codec)
	for _, overtook := range []int64{1, 0} { // and a new link forgets it
		welcome := p.welcome
		p.Connect(d.now, &d.up[0])
		if overtook > 0 {
			p.Message(d.now, wire.Commands, codec.Encode(&wire.Fence{Lane: wire.Commands, Match: overtook}))
		}
		p.Message(d.now, wire.Control, codec.Encode(&welcome))
		if p.State() != Connected || p.fences[wire.Commands] != overtook {
			t.Errorf("state %v, fences %v, error %v", p.State(), p.fences, p.Err())
		}
	}
}

// BenchmarkTick reports one client's time for a tick: decoding, pacing,
// rollbacks on every eighth tick, snapshots, the checksum and encoding.
func BenchmarkTick(b *testing.B) {
	d := newDuel(b)
	d.timed = true
	b.ReportAllocs()
	for b.Loop() {
		d.frame(b)
	}
	d.check(b)
	b.ReportMetric(float64(d.spent.Nanoseconds())/float64(2*b.N), "client-ns/tick")
}

// Whatever the server sends, a client does not panic, and either plays on or
// says why it cannot.
//
// Fuzz with -fuzzminimizetime 10x, or nearly all the time goes to minimizing.
func FuzzServer(f *testing.F) {
	var codec wire.Codec
	for _, m := range []wire.Message{
		&wire.Ticks{First: 15, Records: []byte{0x81, 1, 1, 5, 1, 7}}, &wire.Command{ID: 7, Slot: 63}, &wire.Applied{Count: 1},
		&wire.Request{ID: 1, Tick: wire.Newest}, &wire.Offer{Size: 1}, &wire.Desync{Slots: []int{0}}, &wire.Result{Tick: 1 << 60},
		&wire.Roster{Speed: 100, Seats: make([]wire.Seat, 2)}, &wire.Seated{Slot: 1}, &wire.Start{}, &wire.Settings{Edition: 2}, &wire.Answer{Serial: 1, Refusal: "no"},
	} {
		f.Add(slices.Clone(codec.Encode(m)), append((&wire.Down{Seq: 999, Newest: 20, Position: wire.At(1e6), Fresh: 1}).Append(nil), 0))
	}
	f.Fuzz(func(t *testing.T, message, datagram []byte) {
		d := duelAfter(t, 60) // no longer than it takes to be well under way
		p := d.peers[0]
		if p.Stats().Verified < 5 {
			t.Fatalf("no match is running: %+v", p.Stats())
		}
		p.Datagram(d.now, datagram)
		for lane := range wire.Lane(wire.Lanes) {
			if _, err := codec.Decode(lane, message); err == nil {
				p.Message(d.now, lane, message)
			}
		}
		for range 5 {
			d.now += period
			if frame, err := p.Update(d.now, input{}); err == nil && (frame.Current == nil || frame.Blend < 0 || frame.Blend > 1) {
				t.Errorf("%+v", frame)
			}
		}
	})
}
