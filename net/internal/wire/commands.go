package wire

import (
	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// Submit is a player's next command.
type Submit struct {
	Data   []byte
	Player int // which of the local players, with the feature Couch
}

func (*Submit) head() head              { return head{kindSubmit, Commands, 1} }
func (m *Submit) pack(w *pack.Writer)   { w.Bytes(m.Data) }
func (m *Submit) unpack(r *pack.Reader) { m.Data = r.Bytes("command", MaxCommand) }

func (*Submit) gained() int                 { return 1 }
func (m *Submit) packGained(w *pack.Writer) { w.Int(m.Player) }
func (m *Submit) unpackGained(r *pack.Reader, _ int) {
	m.Player = r.Int("player", 0, MaxLocalPlayers-1)
}

// Command hands out a command, which a record will name by its ID.
type Command struct {
	ID   int64
	Slot int
	Tick int64 // 0 while it has none
	Data []byte
	// Profile says that Data is the packed profile of a player who joins on that tick.
	// It needs the feature Profiles.
	Profile bool
}

func (*Command) head() head { return head{kindCommand, Commands, 4} }

func (m *Command) pack(w *pack.Writer) {
	w.Int64(m.ID)
	w.Int(m.Slot)
	w.Int64(m.Tick)
	w.Bytes(m.Data)
}

func (m *Command) unpack(r *pack.Reader) {
	m.ID, m.Slot, m.Tick, m.Data = count(r), r.Int("slot", 0, match.MaxSlots-1), tick(r), r.Bytes("command", MaxCommand)
}

func (*Command) gained() int                          { return 1 }
func (m *Command) packGained(w *pack.Writer)          { w.Bool(m.Profile) }
func (m *Command) unpackGained(r *pack.Reader, _ int) { m.Profile = r.Bool() }

// Have acknowledges commands that have no tick yet.
type Have struct{ IDs []int64 }

func (*Have) head() head { return head{kindHave, Control, 1} }

func (m *Have) pack(w *pack.Writer) {
	w.Array(len(m.IDs))
	for _, id := range m.IDs {
		w.Int64(id)
	}
}

func (m *Have) unpack(r *pack.Reader) {
	for range r.Array("ids", MaxBatch) {
		m.IDs = append(m.IDs, count(r))
	}
}

// Applied tells a player how many of its commands have a tick.
type Applied struct{ Count int64 }

func (*Applied) head() head              { return head{kindApplied, Control, 1} }
func (m *Applied) pack(w *pack.Writer)   { w.Int64(m.Count) }
func (m *Applied) unpack(r *pack.Reader) { m.Count = count(r) }

// Withdraw says that a command will never get a tick: its sender has left.
type Withdraw struct{ ID int64 }

func (*Withdraw) head() head              { return head{kindWithdraw, Commands, 1} }
func (m *Withdraw) pack(w *pack.Writer)   { w.Int64(m.ID) }
func (m *Withdraw) unpack(r *pack.Reader) { m.ID = count(r) }

// Reset tells a client that has loaded a snapshot to forget the commands it
// holds. Those that it needs follow.
type Reset struct{}

func (*Reset) head() head          { return head{kindReset, Commands, 0} }
func (*Reset) pack(*pack.Writer)   {}
func (*Reset) unpack(*pack.Reader) {}
