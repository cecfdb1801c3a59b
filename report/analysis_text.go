package report

import (
	"fmt"
	"io"

	"github.com/overfit/overfit/internal/text"
)

// Text writes the analysis for a terminal.
func (a Analysis) Text(w io.Writer) error {
	out := text.Wrap("", fmt.Sprintf("%s: best is %s at %s, held out %s", a.Source, a.Table.Name(a.Winner),
		percent(a.Table.Mean(a.Winner)), share(a.MeanTestError.Complement())))
	for i, eps := range a.Procedure.Eps {
		out += fmt.Sprintln(eps, share(at(a.Q, i)))
	}
	_, err := io.WriteString(w, out+warningLines(a.Warnings))
	return err
}
