package learn

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/overfit/overfit/matrix"
)

// A trial is how one model or rule did on one split.
type trial struct {
	errors, trainErrors int
	vector              [16]byte // a digest of the items on which it errs
}

// A judge tries models and rules on one split.
type judge struct {
	data  *Data
	train matrix.Bits
	bytes []byte
}

func newJudge(data *Data, train []int) *judge {
	j := &judge{data: data, train: matrix.NewBits(len(data.Rows))}
	for _, i := range train {
		j.train.Add(i)
	}
	return j
}

func (j *judge) model(model Model) ([]trial, error) {
	predicted, wrong := model.Predict(j.data.Rows), matrix.NewBits(len(j.data.Rows))
	if len(predicted) != len(j.data.Rows) {
		return nil, fmt.Errorf("a model gave %d predictions for %d rows", len(predicted), len(j.data.Rows))
	}
	for i, class := range predicted {
		if class != j.data.Labels[i] {
			wrong.Add(i)
		}
	}
	return []trial{j.try(wrong)}, nil
}

func (j *judge) rules(committee Committee, class int) (trials []trial) {
	own, wrong := matrix.NewBits(len(j.data.Rows)), matrix.NewBits(len(j.data.Rows))
	for i, label := range j.data.Labels {
		if label == class {
			own.Add(i)
		}
	}
	for covered := range committee.Covers(class, j.data.Rows) {
		for k := range wrong {
			wrong[k] = covered[k] ^ own[k]
		}
		trials = append(trials, j.try(wrong))
	}
	return trials
}

func (j *judge) try(wrong matrix.Bits) trial {
	t := trial{errors: wrong.Count()}
	j.bytes = j.bytes[:0]
	for k, word := range wrong {
		t.trainErrors += bits.OnesCount64(word & j.train[k])
		j.bytes = binary.LittleEndian.AppendUint64(j.bytes, word)
	}
	digest := sha256.Sum256(j.bytes)
	copy(t.vector[:], digest[:])
	return t
}
