package wire

import "testing"

func TestOnlyChecksumsArePatient(t *testing.T) {
	var c Codec
	for kind, blank := range blanks {
		if got := Patient(c.Encode(blank())); got != (kind == kindChecksums) {
			t.Errorf("kind %d: got %v", kind, got)
		}
	}
}
