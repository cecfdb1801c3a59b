package grid

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// A scanner checks JSON and finds where its values end. Beyond the standard it
// takes the NaN and Infinity that Python writes, and a comma before a closing
// bracket. It leaves the spelling of numbers and escapes to whoever reads them.
// After a fault, at stays on the place and err is set.
type scanner struct {
	text  string
	ended bool // no text will follow
	at    int
	depth int
	err   error
}

const maxDepth = 1000

func (s *scanner) fail(want string) {
	switch {
	case s.err != nil:
	case s.at >= len(s.text):
		s.err = errShort
	default:
		found, _, _ := strings.Cut(s.text[s.at:min(s.at+12, len(s.text))], "\n")
		s.err = fmt.Errorf("the JSON has %q in place of %s: mend or delete the record, which may be cut off", found, want)
	}
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// open enters an object or an array, and reports whether it has a member.
func (s *scanner) open(closer byte) bool {
	if s.depth++; s.depth > maxDepth {
		s.err = fmt.Errorf("the JSON is nested deeper than the limit of %d levels: flatten it", maxDepth)
		return false
	}
	s.at++
	return !s.closes(closer)
}

func (s *scanner) closes(closer byte) bool {
	if s.peek() != closer {
		return false
	}
	s.at++
	s.depth--
	return true
}

// another steps past the comma after a member, and reports whether one follows.
func (s *scanner) another(closer byte) bool {
	if s.err != nil {
		return false
	}
	if s.peek() == ',' {
		s.at++
		return !s.closes(closer)
	}
	if !s.closes(closer) {
		s.fail("a comma or " + string(closer))
	}
	return false
}

// allows bounds the members of one value, and so the memory of whoever lists them.
func (s *scanner) allows(members int) bool {
	if members >= MaxColumns {
		s.err = errors.New("one JSON list or object is past the limit of a million entries: write JSON Lines or CSV")
	}
	return s.err == nil
}

// key returns a member's name, with its quotes, and steps past the colon.
func (s *scanner) key() string {
	if s.peek() != '"' {
		s.fail("a name in double quotes")
		return `""`
	}
	key := s.value()
	if s.err != nil || s.peek() != ':' {
		s.fail("a colon")
		return `""`
	}
	s.at++
	return key
}

// value steps past the next value and returns its text.
func (s *scanner) value() string {
	if s.err != nil {
		return ""
	}
	first := s.peek()
	start := s.at
	switch first {
	case '"':
		s.skipString()
	case '{':
		for n, more := 0, s.open('}'); more && s.allows(n); n, more = n+1, s.another('}') {
			s.key()
			s.value()
		}
	case '[':
		for n, more := 0, s.open(']'); more && s.allows(n); n, more = n+1, s.another(']') {
			s.value()
		}
	default:
		s.skipWord()
	}
	return s.text[start:s.at]
}

func (s *scanner) skipString() {
	text := s.text
	for at := s.at + 1; ; {
		n := strings.IndexByte(text[at:], '"')
		if n < 0 {
			s.err = errShort
			return
		}
		at += n + 1
		slashes := 0
		for text[at-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			s.at = at
			return
		}
	}
}

func (s *scanner) skipWord() {
	text, end, numeric := s.text, s.at, true
	for ; end < len(text); end++ {
		if c := text[end]; c|0x20-'a' < 26 {
			numeric = numeric && c|0x20 == 'e' && end > s.at
		} else if c-'0' > 9 && c != '.' && c != '-' && c != '+' {
			break
		}
	}
	if end == len(text) && (!s.ended || s.depth > 0) {
		s.err = errShort
		return
	}
	if !numeric || end == s.at {
		switch text[s.at:end] {
		case "true", "false", "null", "NaN", "Infinity", "-Infinity":
		default:
			s.fail("a value")
			return
		}
	}
	s.at = end
}

// Unquote returns the text of a cell for a JSON value: a string loses its
// quotes, escapes and outer spaces, null is empty, and the rest stays as it is.
func Unquote(value string) string {
	if value == "null" {
		return ""
	}
	if len(value) < 2 || value[0] != '"' {
		return value
	}
	inner := value[1 : len(value)-1]
	if strings.IndexByte(inner, '\\') >= 0 {
		if strings.Count(inner, `\`) == strings.Count(inner, `\/`) { // as pandas writes every slash
			inner = strings.ReplaceAll(inner, `\/`, "/")
		} else if decoded := new(string); json.Unmarshal([]byte(value), decoded) == nil {
			inner = *decoded
		}
	}
	return strings.TrimSpace(inner)
}

// checkJSON reports whether a text is one whole JSON value.
func checkJSON(text string) error {
	s := scanner{text: text, ended: true}
	if s.value(); s.err == nil && (s.peek() != 0 || s.at < len(text)) {
		s.fail("its end")
	}
	if s.err == errShort {
		return errCutOff
	}
	return s.err
}
