package probe

import (
	"strings"
	"testing"

	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
)

// These lines are protocol 1, which every later release must take and give.
func TestProtocol1(t *testing.T) {
	const requests = `{"do":"step"}
{"do":"start","game":"pairs","setup":"kwUDxAA=","a key of a later version":1}
{"do":"step","tick":"kwHEAwEAAJkHAAcAAADCwpA=","trace":true}
{"do":"world","moment":5}
{"do":"world","moment":6}
{"do":"fly"}
{"do":"step","tick":"AAAA"}
`
	var out strings.Builder
	rt.Check(t, Serve(strings.NewReader(requests), &out, rt.Bind(t, rt.Game)))
	rt.Contains(t, out.String(), "\nlockstep-probe "+`{"protocol":1,"platform":"`, `","games":["`,
		`{"error":"no match is running"}`,
		`{"checksum":"13629810031834558680"}`,
		`{"checksum":"3488409114775989731","systems":[{"name":"spawn","checksum":"13629810031834558680"},{"name":"count",`, `{"name":"Step","checksum":"3488409114775989731"}]}`,
		`{"snapshot":"`, `{"error":"there is no moment 6"}`, `{"error":"unknown request \"fly\""}`, `{"error":`)
}
