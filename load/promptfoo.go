package load

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/overfit/overfit/load/internal/grid"
)

// promptfooBody takes off the envelope, which a file saved from the library lacks.
func promptfooBody(top map[string]gjson.Result) map[string]gjson.Result {
	if top["results"].IsObject() {
		return top["results"].Map()
	}
	return top
}

func isPromptfoo(top map[string]gjson.Result) bool {
	body := promptfooBody(top)
	return body["version"].Type == gjson.Number && (body["results"].IsArray() || body["outputs"].IsArray()) &&
		(body["prompts"].IsArray() || body["table"].Exists() || body["stats"].Exists() || top["evalId"].Exists())
}

// A promptfooRow is the outcome of one test under one provider and prompt.
type promptfooRow struct {
	test, column     int64
	provider, prompt string
	description      string
	vars             string // as name=value pairs
	asserts          uint64 // a checksum, or 0 where the test checks nothing
	values           map[string]string
	failed           bool // by an error of the provider, not by an assertion
	labels           gjson.Result
}

func (l *loader) promptfooRow(record gjson.Result) (promptfooRow, error) {
	fields := record.Map()
	if !fields["promptIdx"].Exists() || !fields["testIdx"].Exists() || !fields["success"].Exists() {
		return promptfooRow{}, errors.New("a result lacks promptIdx, testIdx or success: write the file again with promptfoo eval -o")
	}
	test := fields["testCase"].Map()
	row := promptfooRow{
		test:        fields["testIdx"].Int(),
		column:      fields["promptIdx"].Int(),
		provider:    strings.Clone(cmp.Or(fields["provider"].Get("label").Str, fields["provider"].Get("id").Str)),
		prompt:      shortName(fields["prompt"].Get("label").Str),
		description: strings.Clone(test["description"].Str),
		values:      map[string]string{"success": strings.Clone(fields["success"].Raw), "score": strings.Clone(fields["score"].Raw)},
		failed:      fields["failureReason"].Int() == 2,
	}
	// The row's own vars may hold what a provider added while it ran.
	vars := test["vars"]
	if !vars.Exists() {
		vars = fields["vars"]
	}
	var pairs []string
	for name, value := range vars.ForEach {
		if !strings.HasPrefix(name.Str, "_") {
			pairs = append(pairs, name.Str+"="+cmp.Or(value.Str, value.Get("@ugly").Raw))
		}
	}
	slices.Sort(pairs)
	if row.vars = strings.Join(pairs, " "); row.vars != shortName(row.vars) {
		row.vars = fmt.Sprintf("%s %08x", shortName(row.vars), uint32(checksum(row.vars)>>32))
	}
	if test["assert"].Get("0").Exists() {
		row.asserts = checksum(test["assert"].Get("@ugly").Raw)
	}
	for name, value := range fields["namedScores"].ForEach {
		row.values[strings.Clone(name.Str)] = cmp.Or(row.values[name.Str], strings.Clone(value.Raw))
	}
	if l.options.Group != "" || l.options.Stratify != "" {
		row.labels = gjson.Parse(strings.Clone(fields["testCase"].Raw))
	}
	return row, nil
}

// readPromptfoo reads what promptfoo eval -o writes as JSON.
func (l *loader) readPromptfoo(top map[string]gjson.Result) error {
	body := promptfooBody(top)
	if version := body["version"].Int(); version < 3 {
		return fmt.Errorf("it is version %d of promptfoo's layout, which is too old: run a current promptfoo, which writes version 3", version)
	}
	var rows []promptfooRow
	prompts := body["prompts"].Array()
	for _, record := range append(body["results"].Array(), body["outputs"].Array()...) {
		row, err := l.promptfooRow(record)
		if err != nil {
			return err
		}
		if row.column >= 0 && row.column < int64(len(prompts)) {
			row.provider = cmp.Or(strings.Clone(prompts[row.column].Get("provider").Str), row.provider)
			row.prompt = cmp.Or(shortName(prompts[row.column].Get("label").Str), row.prompt)
		}
		rows = append(rows, row)
	}
	return l.addPromptfooRows(rows)
}

// readPromptfooLines reads what it writes as JSON Lines.
func (l *loader) readPromptfooLines(stream *grid.JSON) error {
	var rows []promptfooRow
	err := eachRecord(stream, func(record gjson.Result) error {
		row, err := l.promptfooRow(record)
		if rows = append(rows, row); len(rows) > MaxItems/5 {
			return fmt.Errorf("a promptfoo log is limited to %d results: split the run", MaxItems/5)
		}
		return err
	})
	if err != nil {
		return err
	}
	return l.addPromptfooRows(rows)
}

func (l *loader) addPromptfooRows(rows []promptfooRow) error {
	if len(rows) == 0 {
		return errors.New("this promptfoo log holds no results: run the evaluation again")
	}
	slices.SortStableFunc(rows, func(a, b promptfooRow) int { return cmp.Compare(a.column, b.column) })
	columns, named := map[int64]*column{}, map[string]bool{}
	for _, row := range rows {
		if columns[row.column] == nil {
			columns[row.column] = l.newColumn(identity{
				name: cmp.Or(row.provider, l.file.label), traits: []string{row.prompt}, family: row.provider + "\x00" + row.prompt, label: l.file.label,
			})
		}
		for name := range row.values {
			named[name] = name != "success" && name != "score"
		}
	}
	maps.DeleteFunc(named, func(_ string, own bool) bool { return !own })
	metrics := append([]string{"success", "score"}, slices.Sorted(maps.Keys(named))...)
	metric, err := l.choose("--score", "promptfoo", metrics, l.options.Score)
	if err != nil {
		return err
	}
	l.say("promptfoo metric %s%s", quote(metric), otherwise("--score", metrics, metric))
	if !slices.ContainsFunc(rows, func(row promptfooRow) bool { return row.asserts != 0 || row.values["success"] != "true" }) {
		l.warn("no_assertions", "No test in %s has an assertion, so all pass without being checked.", l.file.name)
	}
	slices.SortStableFunc(rows, func(a, b promptfooRow) int { return cmp.Compare(a.test, b.test) })
	m, idOf := l.mapping(false), promptfooIDs(rows)
	for _, row := range rows {
		item := l.find("", idOf(row))
		score, err := m.score(grid.Unquote(row.values[metric]))
		if row.failed {
			score, err = missing, nil
		}
		if err = cmp.Or(err, l.labelFromLog(item, "", row.labels, "vars", "metadata"), l.check()); err != nil {
			return fmt.Errorf("test %s: %w", quote(l.id(item)), err)
		}
		l.add(columns[row.column], item, score)
	}
	return nil
}

// promptfooIDs names tests by their content, since each repeat has an index of
// its own and indices mean nothing in another file. The description serves
// where only one test has it.
func promptfooIDs(rows []promptfooRow) func(promptfooRow) string {
	varsOf, assertsOf := map[string]map[string]bool{}, map[[2]string][]uint64{}
	for _, row := range rows {
		if varsOf[row.description] == nil {
			varsOf[row.description] = map[string]bool{}
		}
		varsOf[row.description][row.vars] = true
		key := [2]string{row.description, row.vars}
		if known := assertsOf[key]; len(known) < 2 && !slices.Contains(known, row.asserts) {
			assertsOf[key] = append(known, row.asserts)
		}
	}
	return func(row promptfooRow) string {
		id := row.description
		if id == "" || len(varsOf[id]) > 1 {
			id = strings.TrimSpace(id + " " + row.vars)
		}
		if id == "" && row.asserts == 0 {
			return "test " + strconv.FormatInt(row.test, 10)
		}
		if id == "" || len(assertsOf[[2]string{row.description, row.vars}]) > 1 {
			id = strings.TrimSpace(fmt.Sprintf("%s %08x", id, uint32(row.asserts>>32)))
		}
		return id
	}
}
