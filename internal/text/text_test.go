package text

import (
	"strings"
	"testing"
)

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Safe("a\x1b[31m\u202eb\n\xff模"), `a\x1b[31m\u202eb\n` + "\uFFFD模"},
		{Shorten("abcdefghij", 7), "abc…hij"},
		{Shorten("模型模型模型", 8), "模…模型"},
		{Number(-1234567), "-1,234,567"},
		{Number(-123), "-123"},
		{Count(1, "item") + ", " + Count(1000, "item"), "1 item, 1,000 items"},
		{Table("lr", [][]string{{"模型", "1"}, {"a", "100"}}), "  模型    1\n  a     100\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestWrapFitsTheScreen(t *testing.T) {
	wrapped := Wrap("Note: ", strings.Repeat("word 模型 ", 40)+strings.Repeat("x", 200))
	for line := range strings.Lines(wrapped) {
		if Width(line) > Columns {
			t.Errorf("too wide: %q", line)
		}
	}
	if strings.Count(wrapped, "word") != 40 {
		t.Errorf("words were lost: %s", wrapped)
	}
}
