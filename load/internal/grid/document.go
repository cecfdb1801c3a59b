package grid

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/overfit/overfit/internal/text"
)

// maxStored bounds the cells of a table that has to be held as text.
const maxStored = 20_000_000

var errStored = fmt.Errorf("a table in one JSON value is limited to %s cells: write JSON Lines or CSV", text.Number(maxStored))

// few is the most objects that stand beside a table, as its settings and totals do.
const few = 8

// A member is a key and its value, or a position and its element.
type member struct{ key, value string }

// members lists those of a checked object or array.
func members(value string) (all []member) {
	s := scanner{text: value, ended: true}
	switch s.peek() {
	case '{':
		for more := s.open('}'); more; more = s.another('}') {
			all = append(all, member{Unquote(s.key()), s.value()})
		}
	case '[':
		for more := s.open(']'); more; more = s.another(']') {
			all = append(all, member{strconv.Itoa(len(all)), s.value()})
		}
	}
	return all
}

// shape returns the brackets that open a value and its first member, such as
// "[{" for an array of objects, "{" for an object of plain values, or "".
func shape(value string) string {
	s := scanner{text: value, ended: true}
	switch {
	case value[0] != '{' && value[0] != '[':
		return ""
	case !s.open(value[0] + 2): // in ASCII, a closing bracket is two on from its opening one
		return value[:1]
	case value[0] == '{':
		s.key()
	}
	if inner := s.peek(); inner == '{' || inner == '[' {
		return value[:1] + string(inner)
	}
	return value[:1]
}

// documentSource finds the table in a file that is one JSON value. It returns
// nil if the value is itself the only record.
func documentSource(document string, options Options) (*Source, error) {
	all := members(document)
	if len(all) == 0 {
		return nil, ErrEmpty
	}
	if document[0] == '[' {
		return byColumns([]member{{"", document}}, false)
	}
	byShape, named := map[string][]member{}, map[string]string{}
	for _, m := range all {
		byShape[shape(m.value)] = append(byShape[shape(m.value)], m)
		if m.key == "columns" || m.key == "index" || m.key == "data" {
			named[m.key] = m.value
		}
	}
	isName := func(m member) bool { return options.IsName(m.key) }
	lists, maps := byShape["[{"], slices.Concat(byShape["{"], byShape["{{"], byShape["{["])
	// Beside the results there may be lists of models or of errors, and an object of settings.
	if results := slices.DeleteFunc(slices.Clone(lists), func(m member) bool { return !holdsResults(m.value, options) }); len(results) == 1 {
		lists = results
	}
	holder, alike := findHolder(maps, options)
	switch {
	case named["columns"] != "" && named["data"] != "":
		return splitFrame(named), nil
	case len(lists) == 0 && isNamedMatrix(byShape["[["], byShape["["], options):
		return namedMatrix(members(byShape["[["][0].value), all, options)
	case len(lists) == 1:
		options.candidates = candidateList(all, options)
		source := nested(lists, 0, options)
		if source.Note == "" && len(byShape["["])+len(byShape["[{"]) > 1 {
			source.Note = fmt.Sprintf("Only the list %.40q was read", lists[0].key)
		}
		return source, nil
	case len(lists) == len(all):
		return nested(lists, containerKeys, options), nil
	case len(lists) > 1:
		return nil, errors.New("it holds several lists of records, and other values too: save the list of results alone")
	case alike && len(maps) == len(all):
		return nested([]member{{"", document}}, recordKeys, options), nil
	case holder != "" && !alike && len(all) > 1 && len(maps) <= few:
		return documentSource(holder, options)
	case len(byShape["{["]) == 1 && options.listHint(byShape["{["][0].key)&(hintResult|HintCandidate) != 0 && len(byShape["["]) > 0:
		return byColumns(slices.Concat(byShape["["], members(byShape["{["][0].value)), false)
	case len(byShape["["]) > 0 && len(byShape["["]) >= len(byShape[""]):
		return byColumns(byShape["["], false)
	case len(maps) == 1 && len(all) > 1 && !slices.ContainsFunc(all, isName):
		return documentSource(maps[0].value, options)
	case len(maps) < len(all) && slices.ContainsFunc(all, isName):
		return nil, nil
	case len(maps) < len(all):
		return byColumns([]member{{"score", document}}, true)
	}
	inner := members(all[0].value)
	switch {
	case slices.ContainsFunc(all, isName) && len(byShape["{{"]) == 0:
		return byColumns(all, true)
	case slices.ContainsFunc(inner, isName) && !LooksLikeItem(all[0].key) && mostlyItems(inner): // beside their totals
		return nested([]member{{"", document}}, recordKeys|namingKeys, options), nil
	case slices.ContainsFunc(inner, isName) || len(inner) > 0 && LooksLikeItem(all[0].key) && !LooksLikeItem(inner[0].key):
		return nested([]member{{"", document}}, recordKeys, options), nil
	case len(all) == 1 && len(byShape["{{"]) == 1 && !slices.ContainsFunc(members(inner[0].value), isName):
		return documentSource(all[0].value, options)
	case len(byShape["{{"]) > 0:
		return nested(all, containerKeys|recordKeys, options), nil
	}
	// Nothing says which keys are items, and there are mostly more items than candidates.
	if len(inner) > 0 && len(all) > len(inner) && !LooksLikeItem(inner[0].key) {
		source := nested([]member{{"", document}}, recordKeys, options)
		source.Note = "The outer keys are the rows (--transpose if they are candidates)"
		return source, nil
	}
	source, err := byColumns(all, true)
	if err == nil {
		source.Note = "The outer keys are the columns (--transpose if they are items)"
	}
	return source, err
}

// holdsResults reports whether a value is a list of records that have a result and say whose it is.
func holdsResults(value string, options Options) bool {
	if value[0] != '[' {
		return false
	}
	_, _, has := surveyList(value, maxFolds, options)
	return has&hintResult != 0 && has&hintKey != 0
}

// findHolder looks for a list of results in the first few objects. It returns the
// object that has one, and whether another object has that key too.
func findHolder(maps []member, options Options) (holder string, alike bool) {
	maps = maps[:min(len(maps), few)]
	for k, m := range maps {
		if !strings.Contains(m.value, "[") {
			continue
		}
		if folds, has := findFolds(m.value, maxFolds, options); folds != nil && has&hintKey != 0 {
			return m.value, slices.ContainsFunc(slices.Concat(maps[:k], maps[k+1:]), func(other member) bool {
				return slices.ContainsFunc(members(other.value), func(inner member) bool { return inner.key == folds[0].key })
			})
		}
	}
	return "", false
}

// LooksLikeItem reports whether a name is a numbered item, such as 17 or q17.
func LooksLikeItem(name string) bool {
	stem := strings.TrimRight(name, "0123456789")
	switch strings.ToLower(strings.TrimRight(stem, " _-/#.")) {
	case "", "q", "i", "id", "item", "question", "task", "test", "case", "ex", "example", "sample", "problem", "doc":
		return stem != name
	}
	return stem != name && (strings.HasSuffix(stem, "/") || strings.Contains(stem, "__") && strings.HasSuffix(stem, "-"))
}

func mostlyItems(all []member) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(all), func(m member) bool { return LooksLikeItem(m.key) })) < len(all)
}

// The keys that may lead a row.
const (
	containerKeys = 1 << iota
	recordKeys
	namingKeys // those of the records are known to be no items
)

// nested yields the records inside each of the containers. The key of the
// container, or of the record, may lead the row as the candidate or the item,
// whichever the record lacks.
func nested(containers []member, keys int, options Options) *Source {
	byContainer, byRecord := keys&containerKeys != 0, keys&recordKeys != 0
	r := &records{line: new(int)}
	var folds []fold
	var has Hint
	if first := containers[0].value; first[0] == '[' {
		_, folds, has = surveyList(first, maxFolds, options)
	} else if inside := members(first); len(inside) > 0 && inside[0].value[0] == '{' {
		folds, has = findFolds(inside[0].value, maxFolds, options)
	}
	lacking := "candidate"
	if has&HintCandidate != 0 && has&HintItem == 0 && byContainer != byRecord {
		lacking = "item"
	}
	switch {
	case byContainer && byRecord:
		r.names = []string{"candidate", "item"}
	case byContainer || keys&namingKeys != 0 || byRecord && folds != nil && has&hintKey != 0:
		r.names = []string{lacking}
	case byRecord:
		r.names = []string{""}
	}
	var outer string
	var queue []member
	r.scan = func(parse func(*scanner)) error {
		for ; len(queue) == 0; containers = containers[1:] {
			if len(containers) == 0 {
				return io.EOF
			}
			outer, queue = containers[0].key, members(containers[0].value)
		}
		if r.lead = r.lead[:0]; byContainer {
			r.lead = append(r.lead, outer)
		}
		if byRecord {
			r.lead = append(r.lead, queue[0].key)
		}
		s := scanner{text: queue[0].value, ended: true}
		queue, *r.line = queue[1:], *r.line+1
		if parse(&s); s.err != nil {
			return &LineError{"record", *r.line, s.err}
		}
		return nil
	}
	return r.source("record", folds, options)
}
