%{
package sass

import "cuobjdump_to_ptxplus/lexer"

func p(l yyLexer) *parser { return l.(*parser) }
%}

%union {
	token lexer.Token
}

%token <token> tArch tFunction tFunctionEnd tAddress tEncoding
%token <token> tName tModifiers tRegister tInteger tFloat tPostIncrement tIllegal
%token <token> ';' '@'
%type <token> suffix

%%

listing:
|	listing item

item:
	tArch	{ p(yylex).arch($1) }
|	tFunction	{ p(yylex).openFunction($1) }
|	tFunctionEnd	{ p(yylex).closeFunction() }
|	tEncoding	{ p(yylex).lateEncoding($1) }
|	address guard mnemonic operands ';'	{ p(yylex).finish($5) }
|	error ';'

/* CUDA 4 prints the encoding before the instruction, later versions after it. */
address:
	tAddress	{ p(yylex).begin($1) }
|	tAddress tEncoding	{ p(yylex).beginEncoded($1, $2) }

guard:
|	'@' tRegister	{ p(yylex).guard($1, $2, false) }
|	'@' '!' tRegister	{ p(yylex).guard($1, $3, true) }

mnemonic:
	tName suffix	{ p(yylex).mnemonic($1, $2) }

suffix:
	{ $$ = lexer.Token{} }
|	tModifiers

operands:
|	operand_list

/* No comma precedes the offset of RET or BRX, or an sm_1x guard. */
operand_list:
	operand
|	operand_list ',' operand
|	operand_list tInteger	{ p(yylex).integer($2) }
|	operand_list '-' tInteger	{ p(yylex).negativeInteger($3) }
|	operand_list '(' tRegister suffix ')'	{ p(yylex).condition($3, $4) }

operand:
	value
|	'+' value
|	'-' value	{ p(yylex).negate() }
|	'~' value	{ p(yylex).invert() }
|	'!' value	{ p(yylex).invert() }

value:
	stored
|	'|' stored '|' suffix	{ p(yylex).absolute($4) }
|	'|' tName '|' index suffix	{ p(yylex).absoluteMemory($2, $5) }
|	tName suffix	{ p(yylex).name($1, $2) }
|	tInteger	{ p(yylex).integer($1) }
|	tFloat	{ p(yylex).float($1) }
|	'{' members '}'

stored:
	tRegister suffix	{ p(yylex).register($1, $2) }
|	index suffix	{ p(yylex).memory(lexer.Token{}, $2) }
|	tName index suffix	{ p(yylex).memory($1, $3) }
|	tName index index suffix	{ p(yylex).bankedMemory($1, $4) }

members:
	tFloat	{ p(yylex).firstMember($1) }
|	members ',' tFloat	{ p(yylex).member($3) }

index:
	open terms ']'

open:
	'['	{ p(yylex).openIndex() }

terms:
	term
|	terms '+' term
|	terms '-' tInteger	{ p(yylex).displacement($3, -1) }
|	terms tPostIncrement term	{ p(yylex).postIncrement() }

term:
	tRegister suffix	{ p(yylex).base($1, $2) }
|	tInteger	{ p(yylex).displacement($1, 1) }
|	'-' tInteger	{ p(yylex).displacement($2, -1) }
