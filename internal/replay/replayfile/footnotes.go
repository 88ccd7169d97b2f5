package replayfile

import (
	"bytes"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
)

// Footnotes are extras that only inform. They lie in a skippable zstd frame at the
// end of a payload, which a reader of format 1 takes for padding, so they need no
// later version. The frame ends with its size and a mark, by which it is found.
const (
	footnoteMagic = 0x184d2a51
	footnoteMark  = "LSFN"

	footnoteBuilds    = "builds"
	footnoteBisection = "bisection"

	maxBuilds = match.MaxSlots + 1
)

// appendFootnotes adds the frame to a payload, unless there are no footnotes.
func appendFootnotes(payload, footnotes []byte) []byte {
	if len(footnotes) == 0 {
		return payload
	}
	body := squeeze.Compress(nil, footnotes)
	body = append(le.AppendUint32(body, uint32(len(body))), footnoteMark...)
	return append(le.AppendUint32(le.AppendUint32(payload, footnoteMagic), uint32(len(body))), body...)
}

// footnoteFrame returns the compressed footnotes of a payload, or nil.
func footnoteFrame(payload []byte) []byte {
	const around = 8 // bytes on either side of them
	if len(payload) < 2*around || !bytes.HasSuffix(payload, []byte(footnoteMark)) {
		return nil
	}
	end := len(payload) - around
	size := le.Uint32(payload[end:])
	if int64(size) > int64(end-around) {
		return nil
	}
	start := end - int(size)
	if le.Uint32(payload[start-around:]) != footnoteMagic || le.Uint32(payload[start-4:]) != size+around {
		return nil
	}
	return payload[start:end]
}

// footnotes reads those of the current chunk, as unpackExtras does.
func (c *chunkReader) footnotes(read func(name string, value *pack.Reader) bool) error {
	frame := footnoteFrame(c.payload.Bytes())
	if frame == nil {
		return nil
	}
	limit := min(int64(contentLimits[c.head.kind]), int64(c.head.size)*maxExpansion)
	content, err := squeeze.Expand(nil, frame, int(limit))
	if err == nil {
		err = unpackFootnotes(content, read)
	}
	if err != nil {
		return c.damaged("%w", err)
	}
	return nil
}

func unpackFootnotes(content []byte, read func(name string, value *pack.Reader) bool) error {
	r := pack.NewReader(content)
	unpackExtras(r, read)
	return r.End()
}

// footnote returns the footnotes of a chunk that has just this one.
func footnote(name string, write func(w *pack.Writer)) []byte {
	x := extras{optional: true}
	x.add(name, write)
	var w pack.Writer
	x.pack(&w)
	return w.Data()
}

func (h *Header) footnotes() []byte {
	builds := h.Builds[:min(len(h.Builds), maxBuilds)]
	if len(builds) == 0 {
		return nil
	}
	return footnote(footnoteBuilds, func(w *pack.Writer) {
		w.Array(len(builds))
		for i := range builds {
			builds[i].Pack(w)
		}
	})
}

func (h *Header) readFootnote(name string, r *pack.Reader) bool {
	if name != footnoteBuilds {
		return false
	}
	h.Builds = make([]match.Platform, r.Array("builds", maxBuilds))
	for i := range h.Builds {
		h.Builds[i].Unpack(r)
	}
	return true
}
