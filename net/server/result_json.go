package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	"github.com/lockstep/lockstep/net/internal/webhook"
)

// resultJSON is a result as it is saved and posted. It is not Result's own
// encoding, which programs that marshal a Result already depend on.
type resultJSON struct {
	Match     string  `json:"match"`
	Term      int64   `json:"term"`
	Room      string  `json:"room"`
	Outcome   Outcome `json:"outcome"`
	Reason    string  `json:"reason"`
	Origin    Origin  `json:"origin"`
	FirstTick int64   `json:"first_tick"`
	Ticks     int64   `json:"ticks"`
	Agreed    int64   `json:"agreed"`
	// Checksum is hex, since many readers round a number of 64 bits.
	Checksum  string          `json:"checksum"`
	Players   []playerJSON    `json:"players"`
	World     json.RawMessage `json:"world"`
	Basis     Basis           `json:"basis"`
	Witnesses int             `json:"witnesses"`
	Desyncs   []desyncJSON    `json:"desyncs"`
	Replay    string          `json:"replay"`
}

type playerJSON struct {
	Slot   int    `json:"slot"`
	ID     string `json:"id"`
	Joined int64  `json:"joined"`
	Left   int64  `json:"left"`
	Reason string `json:"reason"`
}

type desyncJSON struct {
	Tick   int64  `json:"tick"`
	Slots  []int  `json:"slots"`
	Report string `json:"report"`
}

// encode returns one line, in which a list is never null.
func (r *Result) encode() ([]byte, error) {
	j := resultJSON{
		Match: r.Match, Term: r.Term, Room: r.Room, Outcome: r.Outcome, Reason: r.Reason, Origin: r.Origin, FirstTick: r.FirstTick,
		Ticks: r.Ticks, Agreed: r.Agreed, Checksum: fmt.Sprintf("%016x", r.Checksum),
		Players: []playerJSON{}, World: r.World, Basis: r.Basis, Witnesses: r.Witnesses,
		Desyncs: []desyncJSON{}, Replay: fileName(r.Replay),
	}
	for _, p := range r.Players {
		j.Players = append(j.Players, playerJSON(p))
	}
	for _, d := range r.Desyncs {
		j.Desyncs = append(j.Desyncs, desyncJSON{d.Tick, append([]int{}, d.Slots...), fileName(d.Report)})
	}
	body, err := json.Marshal(j)
	return append(body, '\n'), err
}

// fileName drops the folder, which means nothing on another machine.
func fileName(path string) string {
	_, name := filepath.Split(path)
	return name
}

func decodeResult(body []byte) (Result, error) {
	var j resultJSON
	if err := json.Unmarshal(body, &j); err != nil {
		return Result{}, fmt.Errorf("the body is not a result: %w", err)
	}
	checksum, err := strconv.ParseUint(j.Checksum, 16, 64)
	if err != nil || j.Match == "" {
		return Result{}, errors.New("the body is not a result: it needs a match and a checksum")
	}
	r := Result{
		Match: j.Match, Term: j.Term, Room: j.Room, Outcome: j.Outcome, Reason: j.Reason, Origin: j.Origin, FirstTick: j.FirstTick,
		Ticks: j.Ticks, Agreed: j.Agreed, Checksum: checksum,
		Basis: j.Basis, Witnesses: j.Witnesses, Replay: j.Replay,
	}
	if string(j.World) != "null" {
		r.World = j.World
	}
	for _, p := range j.Players {
		r.Players = append(r.Players, PlayerResult(p))
	}
	for _, d := range j.Desyncs {
		r.Desyncs = append(r.Desyncs, Desync(d))
	}
	return r, nil
}

// ReadResult is for the handler at [Config.ResultURL]. It returns the result in a
// request that was signed with key, the server's [Config.ResultKey], within 5
// minutes of this machine's clock. It reads at most 16 MiB.
//
// A result may come more than once, with the same Match. It has no Snapshot and no
// RecordError, and its replay and reports are file names without a folder.
func ReadResult(r *http.Request, key []byte) (Result, error) {
	if err := checkKey("result", key); err != nil {
		return Result{}, err
	}
	body, err := webhook.Verify(r, key, time.Now())
	if err != nil {
		return Result{}, err
	}
	return decodeResult(body)
}
