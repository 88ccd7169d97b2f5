package migrate

import (
	"bytes"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// Only the engine can give a field a form. Package bind tests the rules with the
// types of games.
func TestFormsMayChangeUnlessTheyMoveThePoint(t *testing.T) {
	node := func(kind schema.Kind, tag string) *schema.Node {
		if tag == "" {
			return schema.Scalar(kind)
		}
		n, err := form.Tagged(schema.Scalar(kind), tag)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	for _, c := range []struct{ from, to, refusal string }{
		{"", "q8", ""}, {"q8", "", ""}, {"q8", "q8", ""}, {"bits", "", ""},
		{"q8", "q12", "World is int32 with 12 bits of fraction, and was saved as int16 with 8 bits of fraction"},
	} {
		from := node(schema.Int16, c.from)
		source, err := Open(from, schema.AppendTrailer(append(schema.AppendHeader(nil, from.Fingerprint()), 3, 0x80)))
		if err != nil {
			t.Fatal(err)
		}
		got, err := source.Read(node(schema.Int32, c.to))
		if c.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%+v: %v", c, err)
			}
		} else if err != nil || !bytes.Equal(schema.Body(got), []byte{3, 0x80, 0xff, 0xff}) {
			t.Errorf("%+v: got %x, %v", c, got, err)
		}
	}
}
