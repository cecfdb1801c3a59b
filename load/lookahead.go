package load

import (
	"cmp"
	"hash/maphash"

	"github.com/overfit/overfit/load/internal/grid"
)

// lookAhead counts ahead, once each, when the candidates or the ids have grown so
// many that holding them up to their limit would take hundreds of megabytes.
func (r *rowReader) lookAhead() error {
	const manyCandidates = 1 << 16
	manyIDBytes := 32 << 20
	if r.ids.slots != nil { // unordered ids take an index as well
		manyIDBytes = 8 << 20
	}
	switch expected := r.table.Expected; {
	case r.names.len() >= manyCandidates && !r.candidatesCounted:
		r.candidatesCounted = true
		var names index
		for number := range r.names.len() {
			names.find(r.names.at(number))
		}
		return r.countAhead(r.keys[len(r.item):], errCandidates, func(row *grid.Row) (past, more bool) {
			names.find(r.candidateKey(row))
			return names.len() > maxCandidates, true
		})
	case r.ids.bytes+4*r.ids.len() >= manyIDBytes && !r.itemsCounted && r.item != nil && (expected == 0 || expected > MaxItems*4/5):
		if r.itemsCounted = true; r.ids.slots != nil {
			seen := newFingerprints()
			for number := range r.ids.len() {
				seen.add(r.ids.at(number), MaxItems)
			}
			return r.countAhead(r.item, errItems, func(row *grid.Row) (past, more bool) {
				return seen.add(r.idOf(row), MaxItems), true
			})
		}
		// Ids that ascend are distinct, which takes no memory to see.
		count, greatest := r.ids.len(), []byte(r.ids.at(r.ids.len()-1))
		return r.countAhead(r.item, errItems, func(row *grid.Row) (past, more bool) {
			id := r.idOf(row)
			order := cmp.Or(len(id)-len(greatest), cmp.Compare(id, string(greatest)))
			if order > 0 {
				count, greatest = count+1, append(greatest[:0], id...)
			}
			return count > MaxItems, order >= 0
		})
	}
	return nil
}

// fingerprints counts distinct ids in four bytes each. Two ids are taken for one
// about once in a hundred full tables, and then the limit is met a row later.
type fingerprints struct {
	seed    maphash.Seed
	slots   []uint32
	waiting []uint64 // hashes that are not in the slots yet
	count   int
	touched uint32
}

func newFingerprints() *fingerprints {
	slots := make([]uint32, MaxItems*3/2)
	clear(slots) // a fresh page that is read before it is written faults twice
	return &fingerprints{seed: maphash.MakeSeed(), slots: slots}
}

// add reports whether there are more ids than the limit.
func (f *fingerprints) add(id string, limit int) bool {
	if f.waiting = append(f.waiting, maphash.String(f.seed, id)); len(f.waiting) < 256 && f.count+len(f.waiting) <= limit {
		return false
	}
	home := func(hash uint64) int { return int(hash >> 32 * uint64(len(f.slots)) >> 32) }
	// Loads that nothing waits for miss the cache all at once, and not in turn.
	for _, hash := range f.waiting {
		f.touched += f.slots[home(hash)]
	}
	for _, hash := range f.waiting {
		at, mark := home(hash), max(1, uint32(hash))
		for f.slots[at] != mark && f.slots[at] != 0 {
			if at++; at == len(f.slots) {
				at = 0
			}
		}
		if f.slots[at] == 0 {
			f.slots[at] = mark
			f.count++
		}
	}
	f.waiting = f.waiting[:0]
	return f.count > limit
}

// countAhead shows count the rows to come that have the keys, and are no totals.
func (r *rowReader) countAhead(keys []*field, limit error, count func(*grid.Row) (past, more bool)) error {
	var refusal error
	err := r.table.LookAhead(func(row *grid.Row) bool {
		for _, f := range keys {
			if f.at >= len(row.Cells) || row.Cells[f.at] == "" || isSummary(row.Cells[f.at]) != noSummary {
				return true
			}
		}
		past, more := count(row)
		if past {
			refusal = r.at(row, limit)
		}
		return more && !past
	})
	return cmp.Or(refusal, err)
}
