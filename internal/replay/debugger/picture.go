package debugger

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/replay/trace"
	"github.com/lockstep/lockstep/internal/world/sketch"
)

// maxShapes is about as many as a canvas draws in a tenth of a second.
const maxShapes = 30_000

type pictureQuery struct {
	trace.Moment
	Side   int
	Colour string
	Within *[4]float64 // the least x and y, and the greatest, of the shapes to send
	Grids  []string    // the hashes of those that the page has
}

// pictureHead follows its own length, and is padded to a multiple of 4 bytes. After it
// come the spots and the shapes as float32s, and the cells of each grid that is Sent.
// A shape is its entity's index and generation, its style, its radius, the number of its
// points, and those.
type pictureHead struct {
	Spots   int        `json:"spots"`
	Shapes  int        `json:"shapes"`  // in numbers
	Crowded bool       `json:"crowded"` // shapes were left out
	Up      bool       `json:"up"`
	Grids   []gridHead `json:"grids"`
}

type gridHead struct {
	Width  int32  `json:"width"`
	Height int32  `json:"height"`
	Hash   string `json:"hash"`
	Sent   bool   `json:"sent"`
}

func appendFloats(b []byte, floats ...float32) []byte {
	for _, f := range floats {
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(f))
	}
	return b
}

func (s *server) picture(ctx context.Context, w http.ResponseWriter, q *pictureQuery) error {
	var head pictureHead
	var body []byte
	err := s.show(ctx, []int{q.Side}, q.Moment, func(frames []*trace.Frame) error {
		spots := spotsOf(frames[0].After, q.Colour)
		head.Spots, body = len(spots), make([]byte, 0, 32*len(spots))
		for _, s := range spots {
			body = appendFloats(body, s.x, s.y, s.heading, s.radius, s.colour, s.index, s.generation, s.parent)
		}
		body = head.appendSketch(body, s.stages[q.Side], q)
		return nil
	})
	if err != nil {
		return err
	}
	text, _ := json.Marshal(head) // it holds nothing that can fail
	text = append(text, "   "[:-len(text)&3]...)
	w.Header().Set("Content-Type", "application/octet-stream")
	// Nobody is left to hear of an error.
	_, _ = w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...))
	_, _ = w.Write(body)
	return nil
}

func (h *pictureHead) appendSketch(body []byte, stage *trace.Stage, q *pictureQuery) []byte {
	const far = 1 << 30
	within := [4]float64{-far, -far, far, far}
	if q.Within != nil {
		within = *q.Within
	}
	bound := func(i int) fixed.Real { return fixed.Real(min(max(within[i], -far), far) * 0x1p32) }
	start, count := len(body), 0
	drawn := sketch.Sketch{Lo: fixed.Vector2{X: bound(0), Y: bound(1)}, Hi: fixed.Vector2{X: bound(2), Y: bound(3)}}
	drawn.Shape = func(s sketch.Shape) {
		count++
		if count > maxShapes {
			return
		}
		body = appendFloats(body, float32(int32(s.Entity.Index())), float32(s.Entity.Generation()), float32(s.Style), float32(s.Radius.Float64()), float32(len(s.Points)))
		for _, p := range s.Points {
			body = appendFloats(body, float32(p.X.Float64()), float32(p.Y.Float64()))
		}
	}
	stage.Sketch(&drawn)
	h.Shapes, h.Crowded, h.Up = (len(body)-start)/4, count > maxShapes, drawn.Up
	for _, g := range drawn.Grids {
		grid := gridHead{Width: g.Width, Height: g.Height, Hash: fmt.Sprintf("%d-%x", g.Width, xxhash.Sum64(g.Costs))}
		if grid.Sent = !slices.Contains(q.Grids, grid.Hash); grid.Sent {
			body = append(body, g.Costs...)
		}
		h.Grids = append(h.Grids, grid)
	}
	return body
}
