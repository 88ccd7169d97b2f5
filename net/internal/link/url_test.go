package link

import (
	"strings"
	"testing"
)

func TestURLRoundTrips(t *testing.T) {
	hash := strings.Repeat("0f", 32)
	for _, text := range []string{
		"lockstep://play.example:4433",
		"lockstep://[::1]:1/pin=" + hash,
		"lockstep://127.0.0.1:65535/pin=" + hash + "/cert=" + hash + "/cert=" + hash,
	} {
		if u, err := ParseURL(text + "\r\n"); err != nil || u.String() != text {
			t.Errorf("%s became %v, %v", text, u, err)
		}
	}
}

func TestBadURLNamesTheCause(t *testing.T) {
	hash := strings.Repeat("0f", 32)
	for text, want := range map[string]string{
		"":                            "want lockstep://",
		"127.0.0.1:1":                 "want lockstep://",
		"https://a:1":                 "want lockstep://",
		"lockstep://a:1?pin=" + hash:  "want lockstep://",
		"lockstep://a\n:1":            "want lockstep://",
		"lockstep://a":                "port",
		"lockstep://a:65536":          "port",
		"lockstep://a:1/pin=":         "64 hexadecimal",
		"lockstep://a:1/pin=0" + hash: "64 hexadecimal",
		"lockstep://a:1/room":         "unexpected",
		"lockstep://a:1/pin=" + hash + "/pin=" + hash: "unexpected",
	} {
		if _, err := ParseURL(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWithPort(t *testing.T) {
	for address, want := range map[string]string{
		"play.example": "play.example:7", "192.0.2.1": "192.0.2.1:7", "2001:db8::1": "[2001:db8::1]:7", "[2001:db8::1]": "[2001:db8::1]:7",
		"play.example:1": "play.example:1", "[2001:db8::1]:1": "[2001:db8::1]:1", "4433": "4433", "": "",
	} {
		if got := WithPort(address, "7"); got != want {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
}
