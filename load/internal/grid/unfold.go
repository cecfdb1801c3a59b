package grid

import (
	"encoding/json"
	"strconv"
	"strings"
	"unsafe"
)

// A Hint is what the name of a column says about it.
type Hint uint8

// A name may give several hints, or none.
const (
	HintItem      Hint = 1 << iota // an item's id or text
	HintCandidate                  // a candidate's name
	HintScore                      // a score or a loss
	HintClass                      // a label or a prediction
	HintOther                      // something else that is known

	hintVerdict // a score that is 0 or 1, and so is no mean
	hintValue   // a number or a switch under an unknown name

	hintKey    = HintItem | HintCandidate
	hintResult = HintScore | HintClass | hintValue
)

// hints sums up the members of an object, and those within them to some depth.
func hints(object string, depth int, options Options) (all Hint) {
	for _, m := range members(object) {
		hint := options.Hint(m.key)
		switch _, kind := Parse(Unquote(m.value)); {
		case m.value[0] == '[':
		case m.value[0] == '{':
			if all |= hint & hintKey; depth > 0 && hint&^hintResult == 0 {
				all |= hints(m.value, depth-1, options) &^ HintItem
			}
		case hint == 0 && kind >= Number:
			all |= hintValue
		case kind == Text:
			all |= hint &^ HintScore
		case hint&HintScore != 0 && isVerdict(m.value):
			all |= hint | hintVerdict
		default:
			all |= hint
		}
	}
	return all
}

func isVerdict(value string) bool {
	_, kind := Parse(Unquote(value))
	return kind >= Truth || value == "0" || value == "1"
}

// holdsRows reports whether a list of objects holds the rows, and is no detail of
// a record that is a row itself. The hints are those of the record, the list's name and an element.
func holdsRows(outer, name, inner Hint) bool {
	named := name&^HintOther != 0 // as results, samples or models are
	switch {
	case inner&hintResult == 0:
		return false
	case outer&hintResult == 0:
		return true
	case outer&HintItem != 0:
		return named && inner&^outer&HintCandidate != 0
	}
	return outer&hintVerdict == 0 && (named || outer&(HintCandidate|HintScore) != 0)
}

// holdsScores is holdsRows for a list of plain values. The scores of an item are
// its repeats, and those of a candidate are one per item.
func holdsScores(outer, name Hint, first string) bool {
	if _, kind := Parse(Unquote(first)); kind < Number || name&HintScore == 0 {
		return false
	}
	if outer&HintItem != 0 { // beside a label, numbers may be the chances of its classes
		return outer&(HintScore|hintValue) == 0 && (outer&HintClass == 0 || isVerdict(first))
	}
	return outer&hintVerdict == 0 && outer&(HintCandidate|HintScore) != 0
}

// A fold is a list within each record that holds the rows, as the results do in
// {"model": "a", "results": [{"id": 1, "score": 1}]}.
type fold struct {
	key    string
	placed bool            // its elements are plain scores, and their places are the items
	inner  map[string]bool // the keys of its elements
}

// maxFolds is how deep lists are followed, as from models to tasks to items.
const maxFolds = 3

// findFolds returns the lists that lead from a record to its rows, the outermost
// first, and what a row then holds.
func findFolds(record string, depth int, options Options) ([]fold, Hint) {
	outer := hints(record, 2, options)
	for _, list := range members(record) {
		asked, picked := options.leadsInto(list.key)
		if depth == 0 || list.value[0] != '[' || picked {
			continue
		}
		f, name := fold{key: list.key, inner: map[string]bool{}}, options.Hint(strings.TrimSuffix(list.key, "s"))
		first, deeper, inner := surveyList(list.value, depth-1, options)
		if holdsScores(outer, name, first) && (outer&HintItem != 0 || !options.Joined) {
			f.placed, inner = outer&HintItem == 0, HintScore|HintItem
		} else if !asked && !holdsRows(outer, name, inner) {
			continue
		}
		for _, m := range members(first) {
			f.inner[m.key] = true
		}
		return append([]fold{f}, deeper...), outer&^(HintScore|hintVerdict) | inner
	}
	return nil, outer
}

// surveyList is findFolds for the elements of a list. It goes by the first that
// has a result, since a failed call may have left none, and returns that too.
func surveyList(list string, depth int, options Options) (element string, folds []fold, has Hint) {
	const enough = 20
	s := scanner{text: list, ended: true}
	for k, more := 0, s.open(']'); more && k < enough && has&hintResult == 0; k, more = k+1, s.another(']') {
		if element = s.value(); element[0] != '{' {
			return element, nil, 0
		}
		folds, has = findFolds(element, depth, options)
	}
	return element, folds, has
}

// leadsInto reports whether the user named a column within a list, and whether by the number of an element.
func (o Options) leadsInto(key string) (asked, picked bool) {
	for _, path := range o.Paths {
		if rest, ok := strings.CutPrefix(path, key+"."); ok && rest != "" {
			asked, picked = true, picked || rest[0]-'0' <= 9
		}
	}
	return asked, picked
}

// common returns the members of an object that each of its rows repeats. Its own
// scores are not among them, since they sum up the list.
func common(object string, taken map[string]bool, depth int, options Options) string {
	const longest = 1 << 12 // a large object would be read again for each row
	var kept strings.Builder
	for _, m := range members(object) {
		isObject := m.value[0] == '{'
		if m.value[0] == '[' || isObject && (len(m.value) > longest || depth == 0) || options.Hint(m.key)&HintScore != 0 {
			continue
		}
		if isObject {
			m.value = "{" + common(m.value, nil, depth-1, options) + "}"
		}
		if taken[m.key] {
			m.key = "parent." + m.key
		}
		kept.WriteString(quoteKey(m.key) + m.value + ",")
	}
	return kept.String()
}

func quoteKey(key string) string {
	quoted, _ := json.Marshal(key) // any string can be written
	return string(quoted) + ":"
}

// unfold turns a stream of records into one with a record per element of their
// lists. A record without the list is passed on, and so shows as a row without scores.
func (f *fold) unfold(next scanFunc, options Options) scanFunc {
	var repeated string
	var list scanner
	var row []byte
	more, place := false, 0
	nested, _ := options.leadsInto(f.key)
	return func(parse func(*scanner)) error {
		if !more {
			var record string
			if err := next(func(s *scanner) { record = s.value() }); err != nil {
				return err
			}
			repeated, place = common(record, f.inner, 2, options), 0
			for _, m := range members(record) {
				if m.key == f.key && m.value[0] == '[' {
					list = scanner{text: m.value, ended: true}
					more = list.open(']')
				}
			}
		}
		row = append(append(row[:0], '{'), repeated...)
		if more {
			switch element := list.value(); {
			case nested:
				row = append(append(row, quoteKey(f.key)...), element...)
			case element[0] == '{':
				row = append(row, element[1:len(element)-1]...)
			case f.placed:
				row = append(strconv.AppendInt(append(row, `"item":`...), int64(place+1), 10), ',')
				fallthrough
			default:
				row = append(append(row, `"score":`...), element...)
			}
			more, place = list.another(']'), place+1
		}
		row = append(row, '}')
		s := scanner{text: unsafe.String(&row[0], len(row)), ended: true}
		parse(&s)
		return s.err
	}
}
