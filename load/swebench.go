package load

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/load/internal/grid"
)

// idsOf collects the ids in those lists of a report whose keys pass a test, in
// order. It stops once they are past the limit of items.
func idsOf(report map[string]gjson.Result, test func(key string) bool) []string {
	var ids []string
	for key, value := range report {
		if value.IsArray() && test(key) && len(ids) <= MaxItems {
			for _, id := range value.Array() {
				ids = append(ids, id.String())
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func isIDList(key string) bool { return strings.HasSuffix(key, "_ids") }

// listed gives 1 to each id of one list.
func listed(report map[string]gjson.Result, key string) map[string]float64 {
	set := map[string]float64{}
	for _, id := range report[key].Array() {
		set[id.String()] = 1
	}
	return set
}

// readRunReport reads the report of a SWE-bench run. An instance that was never
// submitted is unresolved, as on the leaderboard, unless the user drops missing cells.
func (l *loader) readRunReport(report map[string]gjson.Result) error {
	ids, total := idsOf(report, isIDList), int(report["total_instances"].Int())
	resolved, unsent := listed(report, "resolved_ids"), listed(report, "incomplete_ids")
	whole := total > 0 && len(ids) >= total
	c := l.newColumn(identity{name: l.file.label, label: l.file.label, closed: !whole})
	for _, id := range ids {
		score := resolved[id]
		if unsent[id] > score && (l.options.Missing == MissingDropItems || l.options.Missing == MissingDropCandidates) {
			score = missing
		} else if unsent[id] > score {
			l.unsent++
		}
		l.add(c, l.find("", id), score)
	}
	if whole && l.listed == 0 {
		l.whole = l.count()
	}
	if l.total = max(l.total, total); total > 0 && len(ids) > total {
		l.warn("extra_instances", "%s lists %d instances for a data set of %d, so some predictions lie outside it.", l.file.name, len(ids), total)
	}
	l.meaning = "Correct = resolved"
	return nil
}

// readResolved reads a leaderboard's results.json, which does not list every failure.
func (l *loader) readResolved(report map[string]gjson.Result) error {
	name := l.file.label
	if stem(l.file.name) == "results" {
		if name = l.file.folder(1); name == "results" {
			name = l.file.folder(2)
		}
	}
	c, resolved := l.newColumn(identity{name: name, label: l.file.label, closed: true}), listed(report, "resolved")
	for _, id := range idsOf(report, func(string) bool { return true }) {
		l.add(c, l.find("", id), resolved[id])
	}
	l.meaning = "Correct = resolved"
	return nil
}

func isInstanceReport(top map[string]gjson.Result) bool {
	if len(top) == 1 {
		for _, inner := range top {
			top = inner.Map()
		}
	}
	return top["resolved"].IsBool() && top["patch_exists"].Exists()
}

// readInstanceReport reads <run>/<model>/<instance>/report.json. A run leaves no
// such file for an empty patch or a crash, so it needs the full item set too.
func (l *loader) readInstanceReport(top map[string]gjson.Result) error {
	id, resolved := l.file.folder(1), top["resolved"]
	if len(top) == 1 {
		for key, inner := range top {
			id, resolved = key, inner.Get("resolved")
		}
	}
	model, run := l.file.folder(2), l.file.folder(3)
	c := l.newColumn(identity{name: model, traits: []string{run}, family: run + "/" + model, label: l.file.label})
	if c.closed = l.options.listsSolved(); !c.closed {
		l.warn("items_unknown", "SWE-bench writes no report for an empty patch or a crash, so such instances may be absent. Pass --all-items to count them.")
	}
	l.add(c, l.find("", id), resolved.Float())
	l.meaning = "Correct = resolved"
	return nil
}

// isList reports whether a file is nothing but ids, one on a line.
func (s *survey) isList() bool {
	if len(s.fields) != 1 || s.fields[0].scoring() || s.fields[0].roles&(roleScore|roleLoss) != 0 {
		return false
	}
	return s.options.listsSolved() || s.unique(s.fields[0]) && s.fields[0].text == len(s.rows) &&
		!slices.ContainsFunc(s.rows, func(row grid.Row) bool { return strings.ContainsAny(row.Cells[0], " ,;\t") })
}

// eachID visits the ids in one column of a file. In a bare list, the first line is an id too.
func (s *survey) eachID(f *field, visit func(id string)) error {
	if len(s.fields) == 1 && f.name != "" && f.roles == 0 && !strings.HasPrefix(f.key, "resolved") {
		visit(plainID(f.name))
	}
	return eachRow(s.table, func(row *grid.Row) error {
		visit(plainID(row.Cells[f.at]))
		return s.check()
	})
}

func (l *loader) newListColumn() *column {
	l.meaning = "Correct = listed"
	return l.newColumn(identity{name: l.file.label, label: l.file.label, closed: true})
}

// readList reads the ids that one candidate solved.
func (s *survey) readList() error {
	c := s.newListColumn()
	return s.eachID(s.fields[0], func(id string) {
		if item := s.find("", id); c.score(item) == 0 {
			s.add(c, item, 1)
		}
	})
}

// readItemSet reads the ids of all items: from a list, a table or a run report.
func (l *loader) readItemSet(content *grid.File) error {
	defer func() { l.listed = l.count() }()
	if content.JSON != nil && gjson.Get(content.JSON.First, "resolved_ids").IsArray() {
		for _, id := range idsOf(gjson.Parse(content.JSON.First).Map(), isIDList) {
			l.find("", id)
		}
		return l.check()
	}
	table, err := content.Table(Options{}.gridOptions())
	if err != nil {
		return err
	}
	s := newSurvey(l, table)
	return s.eachID(cmp.Or(take(s.usual(roleID, nil)), s.fields[0]), func(id string) { l.find("", id) })
}

// finishLists completes the item set. The union of lists of solved items would
// leave out those that nobody solved, and inflate every score.
func (l *loader) finishLists() error {
	if l.unsent > 0 {
		l.warn("not_submitted", "Instances that a run never submitted count as unresolved (%s in all). "+
			"Pass --missing drop-items to keep only those that every run submitted.", text.Number(l.unsent))
	}
	if l.listed > 0 && l.count() > l.listed {
		return fmt.Errorf("item %s is not in %s: give --all-items the ids of the data set that was run", quote(l.id(l.listed)), l.options.AllItems)
	}
	count := l.options.ItemCount
	if slices.ContainsFunc(l.columns, func(c *column) bool { return c.closed }) && l.listed == 0 && l.whole < l.count() {
		if count = cmp.Or(count, l.total); count == 0 {
			return errors.New("there are ids and no scores, so the failures are unknown: if these are the solved items, " +
				"pass --all-items with a file of every id, or with their number (SWE-bench Verified has 500, Lite 300)")
		}
	}
	if count > 0 && (l.count() > count || l.unnamed > 0) {
		return fmt.Errorf("the files hold %s, and --all-items says %d: give the size of the data set that was run", text.Count(l.count(), "item"), count)
	}
	if err := checkSize(count, len(l.columns)); err != nil {
		return err
	}
	for k := 1; l.count() < count; k++ {
		l.find("", "unlisted-"+strconv.Itoa(k))
	}
	return nil
}
