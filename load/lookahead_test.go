package load

import (
	"strconv"
	"testing"
)

func TestFingerprintsCountEachIDOnce(t *testing.T) {
	const distinct = 10_000
	seen := newFingerprints()
	for i := range 3 * distinct {
		if seen.add("id"+strconv.Itoa(i*7919%distinct), distinct) {
			t.Fatalf("past the limit at id %d", i)
		}
	}
	if !seen.add("one more", distinct) {
		t.Errorf("counted %d ids, want %d", seen.count, distinct+1)
	}
}
