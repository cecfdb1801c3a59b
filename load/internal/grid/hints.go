package grid

// A Hint is what the name of a column says about it.
type Hint uint16

// A name may give several hints, or none.
const (
	HintItem      Hint = 1 << iota // an item's id or text
	HintCandidate                  // a candidate's name
	HintEither                     // one or the other, as a name or a prompt is
	HintScore                      // a score or a loss
	HintTotal                      // a score that is mostly of many items, as an accuracy is
	HintClass                      // a label or a prediction
	HintDetail                     // a part of one item's result, as a check or a turn is
	HintOther                      // something else that is known
	HintIgnored                    // the user left it out

	hintVerdict // a score in words, which is therefore no mean
	hintShare   // a score between 0 and 1, or above, which may be a mean or a sum
	hintText    // text under an unknown name, which may be an id
	hintValue   // a number or a switch under an unknown name

	hintKey    = HintItem | HintCandidate
	hintResult = HintScore | HintClass | hintValue
)

// hints sums up the members of an object, and those within them to some depth.
func hints(object string, depth int, options Options) (all Hint) {
	for _, m := range members(object) {
		hint, value := options.Hint(m.key), Unquote(m.value)
		switch number, kind := Parse(value); {
		case m.value[0] == '[':
		case m.value[0] == '{':
			if all |= hint & hintKey; depth > 0 && hint&^(hintResult|HintTotal) == 0 {
				all |= hints(m.value, depth-1, options) &^ (HintItem | HintEither | hintText)
			}
		case hint == 0 && kind >= Number:
			all |= hintValue
		case hint == 0 && kind == Text:
			all |= hintText
		case hint&HintEither != 0 && LooksLikeItem(value):
			all |= HintItem
		case kind == Text:
			all |= hint &^ (HintScore | HintTotal)
		case hint&HintScore != 0 && kind >= Truth:
			all |= hint | hintVerdict
		case hint&HintScore != 0 && number != 0 && number != 1:
			all |= hint | hintShare
		default:
			all |= hint
		}
	}
	return all
}

// A list of objects holds the rows, or details of a record that is a row itself.
type listUse int

const (
	detailList listUse = iota
	rowList
	doubtfulList
)

// A run has many items, and an item has few details.
const manyEntries, fewEntries = 20, 10

// useOf goes by the hints of the record, of the list's name and of an element, and by the list's length.
func useOf(outer, name, inner Hint, entries int) listUse {
	named := name&^(HintOther|HintEither|HintDetail) != 0 // as results, samples or models are
	keyed, total, ofCandidate := inner&(hintKey|HintEither) != 0, outer&HintTotal != 0, outer&HintCandidate != 0
	if inner&hintResult == 0 || outer&hintResult == 0 {
		return rowsIf(inner&hintResult != 0)
	}
	// Both have a result. The record's may sum up the list, unless the record is an item.
	mayBeItem, verdict := outer&(HintEither|hintText) != 0, outer&hintVerdict != 0
	likeRun, likeItem := entries >= manyEntries && outer&hintShare != 0, entries < fewEntries && outer&hintShare == 0
	switch {
	case outer&HintItem != 0 && named && inner&^outer&HintCandidate != 0:
		return rowList
	case outer&HintItem != 0 && total && named && keyed && !likeItem:
		return doubtfulList // the id may be a run's
	case outer&HintItem != 0, name&HintDetail != 0, verdict && !ofCandidate:
		return detailList
	case outer&HintScore == 0:
		return rowsIf(named || keyed && ofCandidate)
	case likeRun:
		return rowList
	case !mayBeItem:
		return rowsIf(keyed || named && (ofCandidate || total))
	case total && !verdict && !(likeItem && ofCandidate):
		return rowsIf(named || keyed)
	case likeItem:
		return detailList
	case named && keyed, !verdict && (named || keyed):
		return doubtfulList
	}
	return detailList
}

func rowsIf(so bool) listUse {
	if so {
		return rowList
	}
	return detailList
}

// holdsScores reports whether a list of plain values holds the rows. The scores of
// an item are its repeats, and those of a candidate are one per item.
func holdsScores(outer, name Hint, first string) bool {
	_, kind := Parse(Unquote(first))
	if kind < Number || name&HintScore == 0 {
		return false
	}
	if outer&HintItem != 0 { // beside a label, numbers may be the chances of its classes
		return outer&(HintScore|hintValue) == 0 && (outer&HintClass == 0 || kind >= Truth || first == "0" || first == "1")
	}
	return outer&HintTotal != 0 || outer&HintScore == 0 && outer&HintCandidate != 0 ||
		outer&(hintVerdict|HintEither|hintText) == 0 && outer&HintScore != 0
}
