// Package lexer cuts cuobjdump's sass, elf and ptx texts, and PTXPlus, into tokens. It knows
// shapes only: opcodes and modifiers are names that emit looks up.
package lexer

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"cuobjdump_to_ptxplus/lexer/source"
)

//go:generate go run ../cmd/internal/generate/grammar sass.l elf.l ptx.l ptxplus.l

// Scanner reads one text. Its SASS, ELF, PTX and PTXPlus methods each return the next
// token of that kind of text.
type Scanner struct {
	text string
	pos  int
	// state is golex's start condition, and section the one that each line of the current section starts in.
	state, section int
}

// New returns a scanner at the start of file.
func New(file *source.File) *Scanner { return &Scanner{text: file.Text} }

// NewRange returns a scanner for a part of file that consists of whole lines.
func NewRange(file *source.File, start, end int) *Scanner {
	return &Scanner{text: file.Text[:end], pos: start}
}

// InBody tells the ptx lexer whether it is between braces, where a run of plain statements is one token.
func (s *Scanner) InBody(inside bool) {
	s.state = 0
	if inside {
		s.state = inBody
	}
}

var hexDigits = [256]byte{
	'1': 1, '2': 2, '3': 3, '4': 4, '5': 5, '6': 6, '7': 7, '8': 8, '9': 9,
	'a': 10, 'b': 11, 'c': 12, 'd': 13, 'e': 14, 'f': 15,
	'A': 10, 'B': 11, 'C': 12, 'D': 13, 'E': 14, 'F': 15,
}

// HexDigit returns the value of a hexadecimal digit.
func HexDigit(c byte) byte { return hexDigits[c] }

// HexWord reads eight hexadecimal digits at once, from the start of a text that has only those and white space.
func HexWord(text string) (word uint32, found bool) {
	const eachByte = 0x0101_0101_0101_0101
	if len(text) < 8 {
		return 0, false
	}
	bytes := binary.BigEndian.Uint64([]byte(text[:8]))
	// Bit 6 is set in a letter, bit 4 in a decimal digit, and neither in white space.
	letters := bytes >> 6 & eachByte
	digits := bytes&(0xf*eachByte) + 9*letters
	pairs := (digits | digits>>4) & 0x00ff_00ff_00ff_00ff
	fours := (pairs | pairs>>8) & 0x0000_ffff_0000_ffff
	return uint32(fours | fours>>16), letters|bytes>>4&eachByte == eachByte
}

// Text returns what a token covers.
func (s *Scanner) Text(t Token) string { return s.text[t.Start:t.End] }

// at returns 0 at the end of the text, which golex takes for end of input.
func at(text string, pos int) byte {
	if uint(pos) < uint(len(text)) {
		return text[pos]
	}
	return 0
}

func (s *Scanner) token(kind Kind, start, end int) Token {
	s.pos = end
	return Token{kind, source.Pos(start), source.Pos(end)}
}

// lastWord narrows a token to what follows its last separator.
func (s *Scanner) lastWord(kind Kind, start, end int) Token {
	return s.token(kind, start+strings.LastIndexAny(s.text[start:end], " \t:")+1, end)
}

// unmatched always advances, so that a grammar's error rule cannot loop.
func (s *Scanner) unmatched(start int) Token {
	if start >= len(s.text) {
		return s.token(EOF, len(s.text), len(s.text))
	}
	return s.token(Illegal, start, start+1)
}

// header enters a section of the elf text and narrows its first line to its name.
func (s *Scanner) header(kind Kind, state, start, end int) Token {
	s.state, s.section, s.pos = state, state, end
	line := strings.TrimLeft(strings.TrimPrefix(s.text[start:end], ".section"), " \t")
	start = end - len(line)
	return Token{kind, source.Pos(start), source.Pos(start + strings.IndexAny(line, " \t\r\n"))}
}

// textSection narrows nvdisasm's ".section .text.NAME,..." to the function's name.
func (s *Scanner) textSection(start, end int) Token {
	s.state, s.pos = 0, end
	start += strings.Index(s.text[start:end], ".text.") + len(".text.")
	return Token{Function, source.Pos(start), source.Pos(start + strings.IndexByte(s.text[start:end], ','))}
}

// lead returns a token, and goes on in another start condition.
func (s *Scanner) lead(kind Kind, state, start, end int) Token {
	s.state = state
	return s.token(kind, start, end)
}

// Unexpected returns the message for a syntax error at t.
func (s *Scanner) Unexpected(t Token) string {
	switch t.Kind {
	case EOF:
		return "the text ends too early (is the file cut short?)"
	case EndOfLine:
		return "the line ends too early"
	}
	// A no-break space or a terminal's colour code would not show.
	if first, _ := utf8.DecodeRuneInString(s.text[t.Start:]); !unicode.IsPrint(first) && first != '\n' {
		return fmt.Sprintf("unexpected character %U", first)
	}
	return "unexpected `" + s.Text(t)[:min(40, t.End-t.Start)] + "`"
}
