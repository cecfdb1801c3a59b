package grid

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/overfit/overfit/internal/text"
)

// A fold is a list within each record that holds the rows, as the results do in
// {"model": "a", "results": [{"id": 1, "score": 1}]}.
type fold struct {
	key    string
	placed bool            // its elements have no ids, and their places are the items
	named  bool            // or their places are those of a list of candidates
	inner  map[string]bool // the keys of its elements
	doubt  error           // it may as well be a detail
}

// maxFolds is how deep lists are followed, as from models to tasks to items.
const maxFolds = 3

// findFolds returns the lists that lead from a record to its rows, the outermost
// first, and what a row then holds.
func findFolds(record string, depth int, options Options) ([]fold, Hint) {
	outer, all := hints(record, 2, options), members(record)
	for _, list := range all {
		asked, picked := options.leadsInto(list.key)
		if depth == 0 || list.value[0] != '[' || picked || options.Hint(list.key) == HintIgnored {
			continue
		}
		f, name := fold{key: list.key, inner: map[string]bool{}}, options.listHint(list.key)
		first, deeper, inner := surveyList(list.value, depth-1, options)
		for _, m := range members(first) {
			f.inner[m.key] = true
		}
		scoreAsked := slices.ContainsFunc(all, func(m member) bool {
			return m.value[0] != '[' && slices.Contains(options.Paths, m.key) && options.Hint(m.key)&HintScore != 0 && !f.inner[m.key]
		})
		if scoreAsked {
			continue
		}
		entries := countUpTo(list.value, manyEntries)
		switch use := useOf(outer, name, inner, entries); {
		case holdsScores(outer, name, first) && (outer&HintItem != 0 || !options.Joined):
			f.placed, inner = outer&HintItem == 0, HintScore|HintItem
			f.named = !f.placed && outer&HintCandidate == 0 && len(options.candidatesOf(all)) == len(members(list.value))
		case asked:
		case use == detailList:
			continue
		case use == rowList:
			f.placed = entries >= manyEntries && !options.Joined && deeper == nil && outer&HintItem == 0 && inner&(hintKey|HintEither|HintOther|hintText) == 0
		case use == doubtfulList:
			f.doubt = fmt.Errorf("a record has a score of its own, and scores in its list %.40q: pass --ignore %[1]q "+
				"if a record is an item, or --score %s if each entry is one", list.key, strings.Join(scorePaths(list.key, first, options), " or "))
		}
		return append([]fold{f}, deeper...), outer&^(HintScore|HintTotal|hintVerdict|hintShare) | inner
	}
	return nil, outer
}

func countUpTo(list string, most int) (entries int) {
	s := scanner{text: list, ended: true}
	for more := s.open(']'); more && entries < most; more = s.another(']') {
		s.value()
		entries++
	}
	return entries
}

// listHint is the hint of a name in the plural.
func (o Options) listHint(key string) Hint { return o.Hint(strings.TrimSuffix(key, "s")) }

// scorePaths quotes the paths of the scores within an object, for a message.
func scorePaths(path, object string, options Options) []string {
	const longest = 60
	var paths []string
	var visit func(path, object string)
	visit = func(path, object string) {
		for _, m := range members(object) {
			if inner := path + "." + m.key; len(inner) > longest || len(paths) == few {
				continue
			} else if m.value[0] == '{' {
				visit(inner, m.value)
			} else if options.Hint(m.key)&HintScore != 0 {
				paths = append(paths, strconv.Quote(inner))
			}
		}
	}
	if visit(path, object); paths == nil {
		return []string{fmt.Sprintf("%.40q and the key of its scores", path+".")}
	}
	return paths
}

// candidatesOf returns the names that a record lists, or else its document. Within
// a record, "candidates" are as often the answers of one model.
func (o Options) candidatesOf(record []member) []member {
	if own := candidateList(slices.DeleteFunc(slices.Clone(record), func(m member) bool { return m.key == "candidates" }), o); own != nil {
		return own
	}
	return o.candidates
}

// candidateList returns the entries of a list such as "models": ["a", "b"], if there is one.
func candidateList(all []member, options Options) []member {
	for _, m := range all {
		if shape(m.value) == "[" && options.listHint(m.key)&HintCandidate != 0 && options.Hint(m.key) != HintIgnored {
			return members(m.value)
		}
	}
	return nil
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
	var candidates []member // of the plain scores of an item, which are otherwise repeats
	more, place := false, 0
	nested, _ := options.leadsInto(f.key)
	return func(parse func(*scanner)) error {
		if !more {
			var record string
			if err := next(func(s *scanner) { record = s.value() }); err != nil || f.doubt != nil {
				return cmp.Or(err, f.doubt)
			}
			all := members(record)
			if f.named {
				candidates = options.candidatesOf(all)
			}
			repeated, place = common(record, f.inner, 2, options), 0
			for _, m := range all {
				if m.key == f.key && m.value[0] == '[' {
					list = scanner{text: m.value, ended: true}
					more = list.open(']')
				}
			}
		}
		row = append(append(row[:0], '{'), repeated...)
		if more {
			if f.placed {
				row = append(strconv.AppendInt(append(row, `"item":`...), int64(place+1), 10), ',')
			}
			switch element := list.value(); {
			case nested:
				row = append(append(row, quoteKey(f.key)...), element...)
			case element[0] == '{':
				row = append(row, element[1:len(element)-1]...)
			default:
				if place < len(candidates) {
					row = append(append(append(row, `"candidate":`...), candidates[place].value...), ',')
				} else if f.named {
					return fmt.Errorf("a list %.40q has more scores than the %s: give one to each", f.key, text.Count(len(candidates), "candidate"))
				}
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
