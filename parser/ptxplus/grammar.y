%{
package ptxplus

import "cuobjdump_to_ptxplus/lexer"

func p(l yyLexer) *parser { return l.(*parser) }
%}

%union {
	token lexer.Token
	number uint64
}

/* The first token is made up, and tells whether a module's declarations or a function's code follow. */
%token tDeclarations tBody
%token <token> tVersion tTarget tUnit tDriver tData tBytes tPointer tVariable
%token <token> tEntry tFunc tRefused tParameter tBankDirective tLoc tSass tCode
%token <token> tName tString tRegister tSpecial tInteger tPart tLabel tBank tDataHalf tEndOfLine tIllegal

%type <number> number integer

%%

text:
	tDeclarations blank_lines version declarations
|	tBody code

blank_lines:
|	blank_lines tEndOfLine

version:
	tVersion tName tEndOfLine	{ p(yylex).version($2) }

declarations:
|	declarations tEndOfLine
|	declarations tCode	{ p(yylex).codeLine($2) }
|	declarations declaration tEndOfLine	{ p(yylex).endLine() }

declaration:
	tTarget tName settings	{ p(yylex).target($2) }
|	tUnit tName settings	{ p(yylex).unit($2) }
|	tDriver number tName	{ p(yylex).driverWord($2, $3) }
|	tData tName number	{ p(yylex).data($2, $3) }
|	tBytes number tName	{ p(yylex).bytes($2, $3) }
|	tPointer tName number tName number	{ p(yylex).pointer($2, $3, $4, $5) }
|	tVariable tString tName number number	{ p(yylex).variable($2, $3, $4, $5) }
|	tFunc tString number	{ p(yylex).function($2, $3) }
|	tEntry tString number settings	{ p(yylex).entry($2, $3) }
|	tRefused tString	{ p(yylex).refused($2) }
|	tParameter number number	{ p(yylex).parameter($1, $2, $3) }
|	tBankDirective number tName	{ p(yylex).bank($2, $3) }

number:
	tName	{ $$ = p(yylex).number($1) }

settings:
|	settings tName	{ p(yylex).setting($2, lexer.Token{}) }
|	settings tName '=' tName	{ p(yylex).setting($2, $4) }

code:
|	code tEndOfLine
|	code statement tEndOfLine	{ p(yylex).endLine() }

statement:
	tLoc frames	{ p(yylex).location() }
|	tSass number tString tName settings	{ p(yylex).slot($1, $2, $3, $4) }
|	instructions

frames:
	frame
|	frames frame

frame:
	tString tString number	{ p(yylex).frame($1, $2, $3) }

instructions:
	instruction
|	instructions instruction

instruction:
	guard tName ';'	{ p(yylex).instruction($2) }
|	guard tName operands ';'	{ p(yylex).instruction($2) }

guard:
|	'@' value	{ p(yylex).guard() }

operands:
	operand	{ p(yylex).endOperand() }
|	operands ',' operand	{ p(yylex).endOperand() }

operand:
	value
|	'[' base terms ']'

value:
	not minus tilde selection
|	not minus tilde '|' selection '|'	{ p(yylex).mark(Absolute) }

not:
|	'!'	{ p(yylex).mark(LogicalNot) }

minus:
|	'-'	{ p(yylex).mark(Negated) }

tilde:
|	'~'	{ p(yylex).mark(Inverted) }

selection:
	words
|	words tPart	{ p(yylex).part($2) }

base:
	words	{ p(yylex).base() }

terms:
|	terms '+' integer	{ p(yylex).offset($3) }
|	terms '-' tInteger	{ p(yylex).offset(-p(yylex).number($3)) }
|	terms '+' index	{ p(yylex).index() }

index:
	tRegister	{ p(yylex).register($1) }
|	'{' word_list '}'

integer:
	tInteger	{ $$ = p(yylex).number($1) }
|	'-' tInteger	{ $$ = -p(yylex).number($2) }

words:
	word
|	'{' word_list '}'

word_list:
	word
|	word_list ',' word

word:
	tRegister	{ p(yylex).register($1) }
|	'_'	{ p(yylex).word(Word{Kind: Discard}) }
|	tInteger	{ p(yylex).immediate($1) }
|	tSpecial	{ p(yylex).special($1) }
|	tLabel	{ p(yylex).label($1) }
|	tBank '[' integer ']'	{ p(yylex).constant($1, $3) }
|	tDataHalf '+' integer ')'	{ p(yylex).dataHalf($1, $3) }
