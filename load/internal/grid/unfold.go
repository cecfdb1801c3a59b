package grid

import (
	"cmp"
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

	hintKey    = HintItem | HintCandidate
	hintResult = HintScore | HintClass
)

// hints sums up the members of an object, and those within them to some depth. A value under an
// unknown name counts as a score.
func hints(object string, depth int, options Options) (all Hint) {
	for _, m := range members(object) {
		hint := options.Hint(m.key)
		_, kind := Parse(Unquote(m.value))
		switch {
		case m.value[0] == '[':
		case m.value[0] == '{':
			if all |= hint & hintKey; depth > 0 && hint&^hintResult == 0 {
				all |= hints(m.value, depth-1, options) & hintResult
			}
		case hint == 0 && kind >= Number:
			all |= HintScore
		case kind == Text:
			all |= hint &^ HintScore
		default:
			all |= hint
		}
	}
	return all
}

// A fold is a list within each record that holds the rows, as the results do in
// {"model": "a", "results": [{"id": 1, "score": 1}]}.
type fold struct {
	key    string
	placed bool // its elements are plain scores, and their places are the items
	// renamed gives a record's keys their names in its rows: none for its own scores, which
	// sum up the list, and a longer one for those that the elements have too.
	renamed map[string]string
}

// maxFolds is how deep lists are followed, as from models to tasks to items.
const maxFolds = 3

// findFolds returns the lists that lead from a record to its rows, the outermost
// first, and what a row then holds.
func findFolds(record string, depth int, options Options) ([]fold, Hint) {
	all, outer := members(record), hints(record, 2, options)
	for _, list := range all {
		if depth == 0 || list.value[0] != '[' {
			continue
		}
		f, named := fold{key: list.key}, options.Hint(strings.TrimSuffix(list.key, "s"))
		first, deeper, inner := surveyList(list.value, depth-1, options)
		if _, kind := Parse(Unquote(first)); kind >= Number && named&HintScore != 0 {
			// The scores of an item are its repeats, and those of a candidate are one per item.
			if f.placed, inner = outer&HintItem == 0, HintScore; f.placed {
				inner |= HintItem
			}
		}
		// A record with a result of its own is a row, unless the list is named for results and tells more.
		tellsMore := named&^HintOther != 0 && inner&hintKey&^outer != 0 && outer&hintKey != hintKey
		asked, picked := options.leadsInto(list.key)
		if picked || f.placed && (options.Joined || outer&HintCandidate == 0) || !asked && (inner&hintResult == 0 || outer&hintResult != 0 && !tellsMore) {
			continue
		}
		f.renamed = map[string]string{}
		for _, m := range members(first) {
			f.renamed[m.key] = "parent." + m.key
		}
		for _, m := range all {
			if options.Hint(m.key)&HintScore != 0 {
				f.renamed[m.key] = ""
			}
		}
		return append([]fold{f}, deeper...), outer&^HintScore | inner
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

// split returns the members of a record that each of its rows repeats, and the list.
func (f *fold) split(record string) (common, list string) {
	const longest = 1 << 12 // a large object would be read again for each row
	var kept strings.Builder
	for _, m := range members(record) {
		name, renamed := f.renamed[m.key]
		switch {
		case m.key == f.key && m.value[0] == '[':
			list = m.value
		case m.value[0] == '[' || m.value[0] == '{' && len(m.value) > longest || renamed && name == "":
		default:
			kept.WriteString(quoteKey(cmp.Or(name, m.key)) + m.value + ",")
		}
	}
	return kept.String(), list
}

func quoteKey(key string) string {
	quoted, _ := json.Marshal(key) // any string can be written
	return string(quoted) + ":"
}

// unfold turns a stream of records into one with a record per element of their
// lists. A record without the list is passed on, and so shows as a row without scores.
func (f *fold) unfold(next scanFunc, options Options) scanFunc {
	var common string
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
			list, place = scanner{ended: true}, 0
			common, list.text = f.split(record)
			more = list.text != "" && list.open(']')
		}
		row = append(append(row[:0], '{'), common...)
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
