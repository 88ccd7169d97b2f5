package browser_test

import (
	"flag"
	"testing"
)

var allFirefox = flag.Bool("firefox", false, "repeat the long tests in Firefox")

func TestMain(m *testing.M) {
	flag.Set("test.parallel", "3") // the tests mostly wait for the clock
	m.Run()
	stopChromium()
}

// repeatsInFirefox skips a test that Chromium has been through, unless the flag asks for it.
func repeatsInFirefox(t *testing.T) {
	if !*allFirefox {
		t.Skip("takes long; ask for it with -firefox")
	}
}
