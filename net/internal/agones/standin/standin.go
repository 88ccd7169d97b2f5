// Package standin imitates the documented REST API of the Agones sidecar, for
// tests. It is stricter than the real one: any other request is an error.
package standin

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// Address is the host:port that the stand-in says it assigned. The host is
// reserved for documentation, and nothing may connect to it.
const Address = "192.0.2.1:7123"

// State is what the stand-in has been told.
type State struct {
	Down        bool // answer every request with an error, like a sidecar that is starting
	Unscheduled bool // show no address, as before the controller has found the pod's node
	Lagging     bool // queue annotations, and do not apply them yet
	State       string
	Pings       int
	Refused     int
	Annotations map[string]string
	// AtReady is Annotations at the moment when the server became ready.
	AtReady map[string]string

	queued map[string]string
}

// Sidecar is a running stand-in.
type Sidecar struct {
	Port int

	t     testing.TB
	mu    sync.Mutex
	state State
}

// Start serves on a free loopback port until the test ends.
func Start(t testing.TB) *Sidecar {
	s := &Sidecar{t: t, state: State{State: "Scheduled", Annotations: map[string]string{}, queued: map[string]string{}}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.Port = server.Listener.Addr().(*net.TCPAddr).Port
	return s
}

// With calls f with exclusive access to the state.
func (s *Sidecar) With(f func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f(&s.state)
}

// Await fails the test unless the condition comes true within 30 s.
func (s *Sidecar) Await(what string, condition func(*State) bool) {
	s.t.Helper()
	for start, met := time.Now(), false; ; time.Sleep(2 * time.Millisecond) {
		s.With(func(st *State) { met = condition(st) })
		if met {
			return
		}
		if time.Since(start) > 30*time.Second {
			s.t.Fatalf("the sidecar never saw %s", what)
		}
	}
}

func (s *Sidecar) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	st := &s.state
	if st.Down {
		st.Refused++
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	var pair struct{ Key, Value string }
	switch request := r.Method + " " + r.URL.Path + " " + string(body); {
	case request == "GET /gameserver ":
		st.show(w)
		return
	case request == "POST /ready {}":
		st.State, st.AtReady = "Ready", maps.Clone(st.Annotations)
	case request == "POST /health {}":
		st.Pings++
	case request == "POST /shutdown {}":
		st.State = "Shutdown"
	case r.Method == http.MethodPut && r.URL.Path == "/metadata/annotation" && json.Unmarshal(body, &pair) == nil:
		st.queued["agones.dev/sdk-"+pair.Key] = pair.Value
	default:
		s.t.Errorf("the sidecar has no such call: %s", request)
		w.WriteHeader(http.StatusNotFound)
	}
	io.WriteString(w, "{}")
}

// show writes the GameServer. Like the real sidecar, it applies an annotation
// only some time after it has accepted it.
func (st *State) show(w io.Writer) {
	if !st.Lagging {
		maps.Copy(st.Annotations, st.queued)
	}
	annotations, _ := json.Marshal(st.Annotations)
	host, port, _ := net.SplitHostPort(Address)
	ports := `[{"name":"default","port":` + port + `}]`
	if st.Unscheduled {
		host, ports = "", "[]"
	}
	fmt.Fprintf(w, `{"object_meta":{"name":"test","annotations":%s},"status":{"state":%q,"address":%q,"ports":%s}}`, annotations, st.State, host, ports)
}
