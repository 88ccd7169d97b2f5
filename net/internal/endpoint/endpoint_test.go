package endpoint

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	for address, good := range map[string]bool{
		"https://id.example/keys": true, "http://127.0.0.1:1/x": true, "http://[::1]/": true, "http://LocalHost:80": true,
		"http://id.example/hunter2": false, "http://localhost.example": false, "http://127.0.0.1@id.example": false,
		"id.example/hunter2": false, "ftp://127.0.0.1": false, "https:///x": false, "https://id.example/hunter2\n": false,
	} {
		if _, err := New(address, time.Second); (err == nil) != good || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestFailuresNameTheirCauseAndNotTheAddress(t *testing.T) {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case "/elsewhere":
			t.Error("a redirect was followed")
		case "/long":
			io.WriteString(w, "12345")
		case "/silent":
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	}))
	defer s.Close()
	for path, phrase := range map[string]string{"/moved": "redirect (307)", "/long": "more than 4 bytes", "/silent": "no answer within", "/x": "status 404"} {
		timeout := time.Minute
		if path == "/silent" {
			timeout = 10 * time.Millisecond
		}
		e, err := New(s.URL+path+"?key=hunter2", timeout)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := e.Get(t.Context(), 4); err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
