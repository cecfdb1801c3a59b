package exact

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/overfit/overfit/internal/memory"
	"github.com/overfit/overfit/matrix"
	"github.com/overfit/overfit/split"
)

// A SystemFile is a system as JSON. An error vector has 1 for an error, items
// are numbered from 1, and a weight is a number or a fraction in a string.
// Only the candidates and their errors are required.
//
//	{"train": 2, "ties": "pessimistic", "candidates": [
//	  {"name": "a0", "errors": "0000", "terms": [{"generating": [1], "destroying": [], "weight": 1}]},
//	  {"name": "a1", "errors": "1000", "terms": [{"destroying": [1]}]}]}
type SystemFile struct {
	System
	Train int // 0 where the file names no train size
}

type systemJSON struct {
	Schema     int    `json:"schema"`
	Train      *int   `json:"train"`
	Ties       string `json:"ties"`
	Candidates []struct {
		Name   string     `json:"name"`
		Errors string     `json:"errors"`
		Terms  []termJSON `json:"terms"`
	} `json:"candidates"`
}

type termJSON struct {
	Generating []int           `json:"generating"`
	Destroying []int           `json:"destroying"`
	Weight     json.RawMessage `json:"weight"`
}

// ReadSystem reads a system. It does not check the terms: see [System.Check].
func ReadSystem(r io.Reader) (SystemFile, error) {
	most := int64(memory.MostBytes() / 6) // the terms take several times their text
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), most+1))
	if err != nil {
		return SystemFile{}, err
	}
	if int64(len(data)) > most {
		return SystemFile{}, fmt.Errorf("it is over the limit of %d MB for a file of terms: keep fewer candidates or terms", most/1e6)
	}
	var in systemJSON
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil {
		return SystemFile{}, explainJSON(err, data)
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return SystemFile{}, errors.New("text follows the end of the JSON object: keep one object in the file")
	}
	return in.file()
}

func explainJSON(err error, data []byte) error {
	const shape = `write {"candidates": [{"errors": "0110", "terms": [{"generating": [1], "destroying": [2, 3], "weight": 1}]}]}`
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON (%v): %s", line(syntax.Offset), err, shape)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %q cannot hold this %s: %s", line(wrong.Offset), wrong.Field, wrong.Value, shape)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is empty or cut short: %s", shape)
	}
	return fmt.Errorf("%s: %s", strings.TrimPrefix(err.Error(), "json: "), shape)
}

// The pattern keeps out what big.Rat would also take: other bases, and
// exponents that fill the memory.
var weightPattern = regexp.MustCompile(`^[-+]?(?:\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?|(?:0|[1-9]\d*)/[1-9]\d*)$`)

func (in systemJSON) file() (file SystemFile, err error) {
	if in.Ties != "" {
		ties, err := split.ParseTies(in.Ties)
		if err != nil {
			return file, err
		}
		file.Ties = &ties
	}
	var vectors []string
	for a, candidate := range in.Candidates {
		if candidate.Errors == "" {
			return file, fmt.Errorf(`candidate %d has no "errors": give a string such as "0110", with 1 for an error`, a+1)
		}
		vectors = append(vectors, candidate.Errors)
		for i, given := range candidate.Terms {
			term := Term{Candidate: a, Generating: shifted(given.Generating, -1), Destroying: shifted(given.Destroying, -1)}
			if given.Weight != nil {
				weight := strings.Trim(string(given.Weight), `"`)
				if !weightPattern.MatchString(weight) {
					return file, fmt.Errorf(`candidate %d, term %d: %.40q is no weight: give a number, or a fraction such as "1/3"`, a+1, i+1, weight)
				}
				term.Weight, _ = new(big.Rat).SetString(weight)
			}
			file.Terms = append(file.Terms, term)
		}
	}
	unnamed, err := matrix.FromErrors(vectors...)
	if err != nil {
		return file, err
	}
	if in.Train != nil {
		file.Train = *in.Train
		if err := (split.Sizes{Items: unnamed.Items(), Train: file.Train}).Check(); err != nil {
			return file, err
		}
	}
	spec := matrix.Spec{Items: unnamed.Items()}
	for a, candidate := range in.Candidates {
		column := unnamed.Column(a)
		if candidate.Name != "" {
			column.Name = candidate.Name
		}
		spec.Columns = append(spec.Columns, column)
	}
	file.Table, err = matrix.New(spec)
	return file, err
}

func shifted(items []int, by int) []int {
	out := make([]int, len(items))
	for i, item := range items {
		out[i] = item + by
	}
	return out
}

// Write writes the JSON that [ReadSystem] reads, with one term on a line.
func (f SystemFile) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	out.WriteString("{\n  \"schema\": 1,\n")
	if f.Train != 0 {
		fmt.Fprintf(out, "  \"train\": %d,\n", f.Train)
	}
	if f.Ties != nil {
		fmt.Fprintf(out, "  \"ties\": %q,\n", *f.Ties)
	}
	terms := make([][]Term, f.Table.Candidates())
	for _, term := range f.Terms {
		terms[term.Candidate] = append(terms[term.Candidate], term)
	}
	out.WriteString(`  "candidates": [`)
	marks := make([]byte, f.Table.Items())
	comma := func(i int) string { return ","[:min(i, 1)] }
	for a := range terms {
		for item := range marks {
			marks[item] = '1' - byte(f.Table.Score(item, a))
		}
		name, _ := json.Marshal(f.Table.Name(a)) // a string always encodes
		fmt.Fprintf(out, "%s\n    {\"name\": %s, \"errors\": \"%s\", \"terms\": [", comma(a), name, marks)
		for i, term := range terms[a] {
			weight := "1"
			if term.Weight != nil {
				if weight = term.Weight.RatString(); !term.Weight.IsInt() {
					weight = strconv.Quote(weight)
				}
			}
			line, _ := json.Marshal(termJSON{shifted(term.Generating, 1), shifted(term.Destroying, 1), json.RawMessage(weight)})
			fmt.Fprintf(out, "%s\n      %s", comma(i), line)
		}
		out.WriteString("]}")
	}
	out.WriteString("\n  ]\n}\n")
	return out.Flush()
}
