package load_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/overfit/overfit/load"
	"github.com/overfit/overfit/matrix"
)

// cellsOf writes a table out as wide rows under a header.
func cellsOf(table *matrix.Table) [][]string {
	rows := [][]string{{"item"}}
	for i := range table.Items() {
		rows = append(rows, []string{table.ID(i)})
	}
	add := func(name string, cells []string) {
		for i, cell := range slices.Concat([]string{name}, cells) {
			rows[i] = append(rows[i], cell)
		}
	}
	if table.Groups() != nil {
		add("group", table.Groups())
	}
	if table.Strata() != nil {
		add("stratum", table.Strata())
	}
	for j := range table.Candidates() {
		cells := make([]string, table.Items())
		for i := range cells {
			cells[i] = strconv.FormatFloat(table.Score(i, j), 'g', -1, 64)
		}
		add(table.Name(j), cells)
	}
	return rows
}

// A reading is a test case: what the loader should make of some files.
type reading struct {
	name    string
	in      string            // one file, named in.csv whatever it holds
	files   map[string]string // or a folder
	options load.Options
	want    string // the table, its rows parted by " / "
	says    string // a pattern that the reading and the warnings match
	fails   string // or a pattern that the error matches
}

// usual is the table of most cases.
const usual = "item,a,b / q1,1,0 / q2,0,1 / q3,1,1"

func check(t *testing.T, cases []reading) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if c.files == nil {
				input, err := load.Reader(t.Context(), strings.NewReader(c.in), "in.csv", c.options)
				c.judge(t, input, err)
				return
			}
			t.Chdir(t.TempDir())
			for name, content := range c.files {
				path := filepath.Join("runs", name)
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
					t.Fatal(err)
				}
			}
			input, err := load.Files(t.Context(), []string{"runs"}, c.options)
			c.judge(t, input, err)
		})
	}
}

func (c reading) judge(t *testing.T, input *load.Input, err error) {
	t.Helper()
	if err != nil {
		if c.fails == "" || !regexp.MustCompile(c.fails).MatchString(filepath.ToSlash(err.Error())) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got the error %q, want %q", err, c.want+c.fails)
		}
		return
	}
	account := strings.Join(input.Reading, "; ")
	for _, warning := range input.Warnings {
		account += "; " + warning.Code + ": " + warning.Message
	}
	if got := flatten(input.Table); got != c.want {
		t.Errorf("got  %s (%s)\nwant %s", got, account, c.want+c.fails)
	}
	if !regexp.MustCompile(c.says).MatchString(account) {
		t.Errorf("the reading is %q, want %q", account, c.says)
	}
}

func flatten(table *matrix.Table) string {
	var rows []string
	for _, row := range cellsOf(table) {
		rows = append(rows, strings.Join(row, ","))
	}
	return strings.Join(rows, " / ")
}

func names(all ...string) []string { return all }
