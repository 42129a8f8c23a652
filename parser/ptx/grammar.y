%{
package ptx

import "cuobjdump_to_ptxplus/lexer"

func p(l yyLexer) *parser { return l.(*parser) }
%}

%union {
	token lexer.Token
}

%token <token> tVersion tTarget tAddressSize tKernel tFunc tAlign tSection
%token <token> tDirective tName tInteger tString tOperator tStatement tIllegal

%%

module:
	tVersion tInteger tTarget targets items	{ p(yylex).version($2) }

targets:
	tName	{ p(yylex).target($1) }
|	targets ',' tName	{ p(yylex).target($3) }

items:
|	items item	{ p(yylex).reset() }

item:
	tAddressSize tInteger
|	tSection tDirective block
|	specifiers tString ';'
|	specifiers variables ';'
|	kernel parameters tuning block	{ p(yylex).signature() }
|	kernel parameters tuning ';'
|	func parameters tName parameters tuning body

kernel:
	tKernel tName	{ p(yylex).kernel($2) }
|	specifiers tKernel tName	{ p(yylex).kernel($3) }

func:
	tFunc
|	specifiers tFunc

body:
	block
|	';'

specifiers:
	specifier
|	specifiers specifier

specifier:
	tDirective	{ p(yylex).specifier($1) }
|	tAlign tInteger	{ p(yylex).align($2) }

variables:
	variable
|	variables ',' variable

variable:
	tName dimensions initializer	{ p(yylex).variable($1) }

dimensions:
|	dimensions '[' ']'
|	dimensions '[' tInteger ']'	{ p(yylex).dimension($3) }

initializer:
|	'=' block
|	'=' expression

expression:
	factor
|	expression factor

factor:
	tName | tInteger | tOperator | '(' | ')'

parameters:
|	'(' ')'
|	'(' parameter_list ')'

parameter_list:
	parameter
|	parameter_list ',' parameter

parameter:
	specifiers tName dimensions	{ p(yylex).parameter($2) }

/* .maxntid 256, 1, 1 and the like. */
tuning:
|	tuning tDirective
|	tuning tInteger
|	tuning ','

/* Statements are read by shape alone, so an unknown opcode is no error. */
block:
	'{' words '}'

words:
|	words tStatement	{ p(yylex).endStatement() }
|	words word

word:
	tName	{ p(yylex).statementName($1) }
|	tDirective	{ p(yylex).statementModifier($1) }
|	';'	{ p(yylex).endStatement() }
|	tInteger | tOperator | tAlign | tFunc | tString | block | ',' | '=' | '[' | ']' | '(' | ')'
