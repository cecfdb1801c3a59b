package learn

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/overfit/overfit/internal/text"
)

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// name is what a column is called in rules and tables.
func (r *reader) name(j int) string {
	if r.Header == nil {
		return "x" + strconv.Itoa(j+1)
	}
	return r.Header[j]
}

func (r *reader) describe(j int) string {
	if r.Header == nil {
		return "column " + strconv.Itoa(j+1)
	}
	return fmt.Sprintf("column %d (%s)", j+1, text.Shorten(r.Header[j], 40))
}

// choices lists the ways to name a column.
func (r *reader) choices() string {
	numbers := fmt.Sprintf("a number from 1 to %d", len(r.Rows[0]))
	if r.Header == nil {
		return numbers + ", since the file has no header"
	}
	return numbers + " or one of " + text.Shorten(strings.Join(r.Header, ", "), 120)
}

func (r *reader) classColumn(name string) (int, error) {
	if name != "" {
		return r.find(name)
	}
	for _, usual := range []string{"class", "label", "target"} {
		if j := indexFold(r.Header, usual); j >= 0 {
			return j, nil
		}
	}
	return 0, fmt.Errorf("say which column is the class: give --class %s", r.choices())
}

// find prefers a name to a number, and the exact letter case to another.
func (r *reader) find(name string) (int, error) {
	name = strings.TrimSpace(name)
	if j := slices.Index(r.Header, name); j >= 0 {
		if slices.Contains(r.Header[j+1:], name) {
			return 0, fmt.Errorf("several columns are named %q: give the number of one", name)
		}
		return j, nil
	}
	if j := indexFold(r.Header, name); j >= 0 {
		return j, nil
	}
	if strings.EqualFold(name, "last") {
		return len(r.Rows[0]) - 1, nil
	}
	digits := name
	if r.Header == nil {
		digits = strings.TrimPrefix(name, "x")
	}
	if number, err := strconv.Atoi(digits); err == nil && number >= 1 && number <= len(r.Rows[0]) {
		return number - 1, nil
	}
	return 0, fmt.Errorf("there is no column %q: give %s", name, r.choices())
}

func (r *reader) findAll(names []string) (map[int]bool, error) {
	found := map[int]bool{}
	for _, name := range names {
		j, err := r.find(name)
		if err == nil {
			found[j] = true
			continue
		}
		from, to, _ := strings.Cut(name, "-")
		first, errFirst := r.find(from)
		last, errLast := r.find(to)
		if errFirst != nil || errLast != nil || first > last {
			return nil, err
		}
		for j := first; j <= last; j++ {
			found[j] = true
		}
	}
	return found, nil
}
