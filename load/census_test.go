package load

import (
	"strconv"
	"testing"
)

func TestFingerprintsCountEachIDOnce(t *testing.T) {
	seen, count := newFingerprints(), 0
	for i := range 30_000 {
		count = seen.add("id" + strconv.Itoa(i*7919%10_000))
	}
	if count != 10_000 {
		t.Errorf("counted %d ids, want 10000", count)
	}
}
