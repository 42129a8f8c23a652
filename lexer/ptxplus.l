%{
package lexer

import "fmt"

//lint:file-ignore SA4006,SA4017 golex assigns the look-ahead on every path.

// A line starts in the initial condition, or in inOutline if its code is to be passed over.
const (
	inOutline = 1 + iota
	inDirective
	inInstruction
	inOperands
)

// Outline makes PTXPlus return each line of a function's code as one token, which is far faster.
func (s *Scanner) Outline() { s.state, s.section = inOutline, inOutline }

// PTXPlus returns the next token of a PTXPlus text.
func (s *Scanner) PTXPlus() Token {
	text, pos := s.text, s.pos
	c := at(text, pos)
	var start, mark int
%}

%yyc c
%yyn pos++; c = at(text, pos)
%yym mark = pos
%yyt s.state

%x OUTLINE DIRECTIVE INSTRUCTION OPERANDS

gap	[ \t\r]
word	[a-zA-Z0-9_.]+
number	(0x[0-9a-fA-F]+|[0-9]+)
mnemonic	[a-z][a-zA-Z0-9_.]*

%%
	start = pos

<*>{gap}+
<*>"//"[^\n]*
<*>\n
	return s.lead(EndOfLine, s.section, start, pos)
<OUTLINE>([^. \t\r\n/]|(".sass"|".loc"){gap})[^\n]*\n
	return s.token(Code, start, pos)
<INITIAL,OUTLINE>\.{word}
	return s.lead(Directive, inDirective, start, pos)

<DIRECTIVE>-?{word}
	return s.token(Name, start, pos)
<DIRECTIVE>\"[^\"\n]*\"
	return s.token(String, start, pos)
<DIRECTIVE>=
	return s.token('=', start, pos)

<INITIAL,INSTRUCTION>@
	return s.lead('@', inInstruction, start, pos)
<INSTRUCTION,OPERANDS>constant{number}
	return s.token(Bank, start, pos)
<INITIAL,INSTRUCTION>{mnemonic}
	return s.lead(Name, inOperands, start, pos)
<OPERANDS>;
	return s.lead(';', inInstruction, start, pos)
<OPERANDS>l{number}
	return s.token(Label, start, pos)
<OPERANDS>(lo|hi)\({gap}*{word}
	return s.token(DataHalf, start, pos)
<INSTRUCTION,OPERANDS>\$[a-z]+{number}
	return s.token(Register, start, pos)
<INSTRUCTION,OPERANDS>"%"{word}
	return s.token(Special, start, pos)
<INSTRUCTION,OPERANDS>{number}
	return s.token(Integer, start, pos)
<INSTRUCTION,OPERANDS>\.{word}
	return s.token(Part, start, pos)
<INSTRUCTION,OPERANDS>[-+,_!~|){}\[\]]
	return s.token(Kind(text[start]), start, pos)

%%
	if yyrule > 0 {
		// golex does not back up to the last match by itself.
		pos = mark
		c = at(text, pos)
		goto yyAction
	}
	return s.unmatched(start)
}
