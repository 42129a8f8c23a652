// Package ptx parses the declarations of the text that `cuobjdump -ptx` prints.
package ptx

import (
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
	"cuobjdump_to_ptxplus/lexer/source"
)

//go:generate go run ../../cmd/internal/generate/grammar grammar.y

// maxNesting bounds the parser's stack, which grows with each open brace.
const maxNesting = 1000

// Parse adds the version, targets, textures and kernel signatures in file to list.
func Parse(list *instlist.InstList, file *source.File) error {
	list.PTX, list.TextureTypes = file, map[string]string{}
	p := &parser{list: list, file: file, scanner: lexer.New(file)}
	yyParse(p)
	return p.errors.Err()
}

type parser struct {
	list    *instlist.InstList
	file    *source.File
	scanner *lexer.Scanner
	last    lexer.Token
	errors  source.List
	depth   int

	current instlist.Signature
	// declared, texture and constant describe the declaration being read.
	declared          instlist.Param
	texture, constant bool
	// fetching is set within a tex statement, and fetchType is its result type.
	fetching  bool
	fetchType string
}

var grammarTokens = [256]int{
	lexer.Version: tVersion, lexer.Target: tTarget, lexer.AddressSize: tAddressSize,
	lexer.Kernel: tKernel, lexer.Func: tFunc, lexer.Align: tAlign, lexer.Section: tSection,
	lexer.Directive: tDirective, lexer.Name: tName, lexer.Integer: tInteger,
	lexer.String: tString, lexer.Operator: tOperator, lexer.Illegal: tIllegal, lexer.Statement: tStatement,
}

func (p *parser) Lex(value *yySymType) int {
	p.last = p.scanner.PTX()
	value.token = p.last
	switch p.last.Kind {
	case '{':
		p.depth++
		if p.depth > maxNesting {
			p.errors.Addf(p.file, p.last.Start, "braces nest deeper than the limit of %d", maxNesting)
			return tIllegal
		}
	case '}':
		p.depth--
	}
	p.scanner.InBody(p.depth > 0)
	if token := grammarTokens[p.last.Kind]; token != 0 {
		return token
	}
	return int(p.last.Kind)
}

func (p *parser) Error(string) {
	p.errors.Addf(p.file, p.last.Start, "cannot read this PTX: %s", p.scanner.Unexpected(p.last))
}

func (p *parser) version(t lexer.Token) {
	p.list.Version = p.scanner.Text(t)
	if _, err := strconv.ParseFloat(p.list.Version, 64); err != nil || !strings.Contains(p.list.Version, ".") {
		p.errors.Addf(p.file, t.Start, "expected a version such as 1.4")
	}
}

func (p *parser) target(t lexer.Token) {
	name := p.name(t)
	known := slices.Contains([]string{"map_f64_to_f32", "debug", "texmode_unified", "texmode_independent"}, name)
	_, number, found := strings.Cut(name, "_")
	if !known && (!found || len(number) < 2 || number[0] > '9') {
		p.errors.Addf(p.file, t.Start, "unknown target %s (is the file cut short?)", name)
	}
	p.list.Targets = append(p.list.Targets, name)
}

func (p *parser) name(t lexer.Token) string {
	if t.End-t.Start > instlist.MaxNameLength {
		p.errors.Addf(p.file, t.Start, "name is longer than the limit of %d characters", instlist.MaxNameLength)
	}
	return p.scanner.Text(t)
}

func (p *parser) number(t lexer.Token) int {
	value, err := strconv.ParseInt(p.scanner.Text(t), 0, 64)
	if err != nil || value > instlist.MaxVariableSize {
		p.errors.Addf(p.file, t.Start, "expected a whole number up to the limit of %d", instlist.MaxVariableSize)
		return 1
	}
	return int(value)
}

func (p *parser) reset() {
	p.current, p.declared = instlist.Signature{}, instlist.Param{}
	p.texture, p.constant = false, false
}

var typeSizes = map[string]int{
	".b8": 1, ".u8": 1, ".s8": 1, ".b16": 2, ".u16": 2, ".s16": 2, ".f16": 2,
	".b32": 4, ".u32": 4, ".s32": 4, ".f32": 4, ".b64": 8, ".u64": 8, ".s64": 8, ".f64": 8,
}

func (p *parser) specifier(t lexer.Token) {
	text := p.scanner.Text(t)
	p.texture = p.texture || text == ".tex"
	p.constant = p.constant || text == ".const"
	if size := typeSizes[text]; size != 0 {
		p.declared.Type, p.declared.Size = text, size
	}
}

func (p *parser) align(t lexer.Token) {
	// After the type, as in ".u64 .ptr .align 4", it is about the pointee.
	if p.declared.Type == "" {
		p.declared.Align = p.number(t)
	}
}

func (p *parser) dimension(t lexer.Token) {
	p.declared.Length = min(max(p.declared.Length, 1)*p.number(t), instlist.MaxVariableSize)
}

// variable notes a constant or a texture. Other variables are described by the ELF text.
func (p *parser) variable(name lexer.Token) {
	if p.constant {
		p.list.Constants = append(p.list.Constants, p.name(name))
	}
	if p.texture {
		p.list.Textures = append(p.list.Textures, p.name(name))
		if n := len(p.list.Signatures); n > 0 && len(p.list.Signatures[n-1].Params) > 0 {
			params := p.list.Signatures[n-1].Params
			params[len(params)-1].TexturesAfter++
		}
	}
}

func (p *parser) kernel(name lexer.Token) {
	p.current = instlist.Signature{Pos: name.Start, Name: p.name(name)}
}

func (p *parser) parameter(name lexer.Token) {
	param := p.declared
	p.declared = instlist.Param{}
	if p.current.Name == "" {
		// It belongs to a device function.
		return
	}
	align := max(param.Align, param.Size, 1)
	if n := len(p.current.Params); n > 0 {
		before := p.current.Params[n-1]
		param.Offset = (before.Offset + before.Size + align - 1) / align * align
	}
	param.Name, param.Size = p.name(name), param.Size*max(param.Length, 1)
	if param.Type == "" {
		p.errors.Addf(p.file, name.Start, "parameter has no scalar type")
	} else if param.Offset+param.Size > instlist.MaxParamSize {
		p.errors.Addf(p.file, name.Start, "parameters are larger than the limit of %d bytes", instlist.MaxParamSize)
	}
	p.current.Params = append(p.current.Params, param)
}

// statementName notes the type in which a tex statement reads each name. The
// machine code does not record it, and the simulator needs it.
func (p *parser) statementName(t lexer.Token) {
	if text := p.scanner.Text(t); p.fetchType != "" && text[0] != '%' {
		p.list.TextureTypes[text] = p.fetchType
	} else if text == "tex" {
		p.fetching = true
	}
}

func (p *parser) statementModifier(t lexer.Token) {
	if p.fetching && p.fetchType == "" && typeSizes[p.scanner.Text(t)] != 0 {
		p.fetchType = p.scanner.Text(t)
	}
}

func (p *parser) endStatement() { p.fetching, p.fetchType = false, "" }

func (p *parser) signature() { p.list.Signatures = append(p.list.Signatures, p.current) }
