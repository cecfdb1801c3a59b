package load

import (
	"math"
	"slices"
	"strings"

	"github.com/overfit/overfit/load/internal/grid"
)

// dropBystanders leaves out the columns of small numbers, such as a site or an
// annotator, that only look like predictions of numbered classes. Such a column
// is right no more often than by chance, and is unlike the working models in its
// name and in the classes that it uses. If it uses them all, or only one, it
// cannot be told from a model that guesses, and stays with a warning.
func (s *survey) dropBystanders(label *field, values []*field) []*field {
	const byChance, clearly = 3, 5 // standard deviations
	if 10*label.text > label.filled || len(values) < 2 {
		return values
	}
	truth := s.classesOf(label)
	var doubtful []*field
	family, works, allNamed := map[string]bool{}, false, true
	for _, f := range values {
		if skill := s.skill(f, label, truth); skill >= byChance {
			first, last := stems(f.name)
			family[first], family[last] = true, true
			works, allNamed = works || skill >= clearly, allNamed && namesPrediction(f.name)
		} else if f.text == 0 && !namesPrediction(f.name) && !namesBaseline(f.name) {
			doubtful = append(doubtful, f)
		}
	}
	var dropped, kept []*field
	for _, f := range doubtful {
		switch first, last := stems(f.name); {
		case !works || family[first] || family[last]:
		case allNamed || f.shares == 0 && s.unlike(truth, s.classesOf(f)):
			dropped = append(dropped, f)
		default:
			kept = append(kept, f)
		}
	}
	if dropped != nil {
		s.warn("columns_ignored", "The numbers in %s are unlike the predictions, and equal %s only by chance, so they were left out. "+
			"To keep them, name all candidates with --score.", list(s.titles(dropped)), quote(s.title(label)))
	}
	if kept != nil {
		s.warn("maybe_measure", "The numbers in %s were read as predictions, though they equal %s only by chance. "+
			"If they describe the items, pass --ignore.", list(s.titles(kept)), quote(s.title(label)))
	}
	return slices.DeleteFunc(values, func(f *field) bool {
		_, found := slices.BinarySearchFunc(dropped, f, inFileOrder)
		return found
	})
}

// stems returns the first and the last word of a name without their numbers, as a series shares them.
func stems(name string) (first, last string) {
	first, last = ends(name)
	return strings.TrimRight(first, digits), strings.TrimRight(last, digits)
}

// classes counts the cells of the sample that hold each number.
type classes map[float64]int

func (s *survey) classesOf(f *field) classes {
	counts := classes{}
	for _, row := range s.rows {
		if value, kind := grid.Parse(row.Cells[f.at]); kind >= grid.Number {
			counts[value]++
		}
	}
	return counts
}

// unlike reports whether much of a varying column is no class, or it lacks the
// classes of many items. A rare class may be absent by chance, and does not count.
func (s *survey) unlike(truth, other classes) bool {
	const rare, many = 5, 10
	beyond := func(c, known classes) (cells int) {
		for value, count := range c {
			if known[value] == 0 && count > rare {
				cells += count
			}
		}
		return cells
	}
	return len(other) > 1 && max(beyond(other, truth), beyond(truth, other)) >= max(many, len(s.rows)/10)
}

// skill says by how many standard deviations a column equals the label more
// often than it would if it were shuffled.
func (s *survey) skill(f, label *field, truth classes) float64 {
	right, chance := 0.0, 0.0
	for _, row := range s.rows {
		if value, kind := grid.Parse(row.Cells[f.at]); kind >= grid.Number {
			chance += float64(truth[value]) / float64(len(s.rows))
		}
		if sameClass(row.Cells[f.at], row.Cells[label.at]) {
			right++
		}
	}
	return (right - chance) / math.Sqrt(1+chance*max(0, 1-chance/float64(len(s.rows))))
}
