package report

import (
	"regexp"
	"strings"

	"github.com/overfit/overfit/internal/text"
)

// A document takes a report piece by piece, so that the terminal and Markdown
// say the same things.
type document interface {
	// name and prose prepare users' text: a name, and a sentence that may hold names.
	name(name string, width int) string
	prose(sentence string) string

	paragraph(words string)
	item(label, words string)
	table(align string, rows [][]string) // the first row is the header
	gap()
}

type terminalDocument struct{ strings.Builder }

func (*terminalDocument) name(name string, width int) string { return text.Shorten(name, width) }
func (*terminalDocument) prose(sentence string) string       { return sentence }

func (d *terminalDocument) paragraph(words string) { d.WriteString(text.Wrap("", words)) }
func (d *terminalDocument) gap()                   { d.WriteString("\n") }

func (d *terminalDocument) item(label, words string) { d.WriteString(text.Wrap(label+": ", words)) }

func (d *terminalDocument) table(align string, rows [][]string) {
	d.WriteString(text.Table(align, rows))
}

type markdownDocument struct {
	strings.Builder
	inList bool
}

var (
	markdownMarks = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~$#@!]|://")
	backticks     = regexp.MustCompile("`+")
)

// name returns a code span, whose fence is longer than any run of backticks inside.
func (*markdownDocument) name(name string, _ int) string {
	fence := "`"
	for _, run := range backticks.FindAllString(name, -1) {
		fence = max(fence, run+"`")
	}
	if name = text.Safe(name); fence != "`" || name == "" {
		name = " " + name + " "
	}
	return fence + name + fence
}

func (*markdownDocument) prose(sentence string) string {
	return markdownMarks.ReplaceAllString(text.Safe(sentence), `\$0`)
}

func (d *markdownDocument) startBlock(list bool) {
	if d.Len() > 0 && !(list && d.inList) {
		d.WriteString("\n")
	}
	d.inList = list
}

func (*markdownDocument) gap() {}

func (d *markdownDocument) paragraph(words string) {
	d.startBlock(false)
	d.WriteString(words + "\n")
}

func (d *markdownDocument) item(label, words string) {
	d.startBlock(true)
	d.WriteString("- **" + label + ":** " + words + "\n")
}

func (d *markdownDocument) table(align string, rows [][]string) {
	d.startBlock(false)
	for i, row := range rows {
		for _, cell := range row {
			d.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		d.WriteString("|\n")
		if i == 0 {
			d.WriteString(strings.NewReplacer("l", "|:--", "r", "|--:").Replace(align) + "|\n")
		}
	}
}
