package sass

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
	"cuobjdump_to_ptxplus/lexer/source"
)

type parser struct {
	file    *source.File
	scanner *lexer.Scanner
	last    lexer.Token
	errors  source.List
	stopped bool
	// end is where the scanner stops.
	end int

	arch    instlist.Arch
	kernels []*instlist.Kernel
	// kernel is the open function, or nil.
	kernel *instlist.Kernel
	// insts collects a function, and args an instruction. Both have room for later ones.
	insts []instlist.Inst
	args  []instlist.Operand
	// inst is the instruction being read, in its place just past the end of insts.
	inst *instlist.Inst
	// slab is how many operands to make room for at a time.
	slab int

	// memos is a hash table, and memo the current instruction's place in it.
	memos        []memo
	memo         *memo
	afterAddress source.Pos
}

var grammarTokens = [256]int{
	lexer.Arch: tArch, lexer.Function: tFunction, lexer.FunctionEnd: tFunctionEnd,
	lexer.Address: tAddress, lexer.Encoding: tEncoding, lexer.Name: tName,
	lexer.Modifiers: tModifiers, lexer.Register: tRegister, lexer.Integer: tInteger,
	lexer.Float: tFloat, lexer.PostIncrement: tPostIncrement, lexer.Illegal: tIllegal,
}

func (p *parser) Lex(value *yySymType) int {
	if p.stopped {
		return 0
	}
	t := p.scanner.SASS()
	p.last, value.token = t, t
	if t.Kind == lexer.Address && p.recall(t) {
		return tRepeat
	}
	if token := grammarTokens[t.Kind]; token != 0 {
		return token
	}
	return int(t.Kind)
}

func (p *parser) Error(string) {
	if !p.stopped {
		p.failf(p.last.Start, "cannot read this SASS: %s", p.scanner.Unexpected(p.last))
	}
}

func (p *parser) failf(pos source.Pos, format string, args ...any) {
	p.errors.Addf(p.file, pos, format, args...)
	p.stopped = p.stopped || p.errors.Full()
}

func (p *parser) text(t lexer.Token) string { return p.file.Text[t.Start:t.End] }

func (p *parser) openModule(t lexer.Token) {
	number, _ := strconv.Atoi(strings.TrimRight(p.text(t)[len("sm_"):], "abcdefghijklmnopqrstuvwxyz"))
	switch arch := instlist.Arch(number); {
	case p.arch != 0:
		p.failf(t.Start, "a second module starts here; for a listing of several modules use `convert`")
	case !arch.Tesla() && !arch.Modern():
		p.arch = arch
		p.failf(t.Start, "%s is not supported; the supported architectures are %s", p.text(t), instlist.SupportedArchs)
	default:
		p.arch = arch
		return
	}
	p.stopped = true
}

func (p *parser) openFunction(name lexer.Token) {
	p.flushFunction()
	if p.arch == 0 {
		p.failf(name.Start, "no \"code for sm_NN\" line precedes this function")
		p.stopped = true
	}
	if name.End-name.Start > instlist.MaxNameLength {
		p.failf(name.Start, "name is longer than the limit of %d characters", instlist.MaxNameLength)
	}
	p.kernel = &instlist.Kernel{Pos: name.Start, Name: p.text(name)}
	p.kernels = append(p.kernels, p.kernel)
}

func (p *parser) closeFunction() {
	if p.kernel != nil {
		p.kernel.Closed = true
	}
	p.flushFunction()
}

func (p *parser) flushFunction() {
	if p.kernel != nil {
		p.kernel.Insts = slices.Clip(p.insts)
	}
	p.kernel, p.insts = nil, p.insts[len(p.insts):]
}

// hexInComment reads the number of an address or encoding token.
func (p *parser) hexInComment(t lexer.Token) (value uint64, digits int) {
	for _, c := range []byte(p.file.Text[t.Start+2 : t.End-2]) {
		switch {
		case c == 'x':
			digits = 0
		case c > ' ':
			value = value<<4 | uint64(c&15+c>>6*9)
			digits++
		}
	}
	return value, digits
}

func (p *parser) begin(address lexer.Token) {
	pc, digits := p.hexInComment(address)
	if digits > 7 {
		p.failf(address.Start, "address has more than seven digits")
	}
	const usualOperands = 8
	if p.args = p.args[:0]; cap(p.args) < usualOperands {
		p.args = make([]instlist.Operand, 0, p.slab+usualOperands)
	}
	n := len(p.insts)
	p.insts = append(p.insts, instlist.Inst{})
	p.inst, p.insts, p.afterAddress = &p.insts[n], p.insts[:n], address.End
	if p.inst.PC, p.inst.Size = uint32(pc), 16; p.arch.Tesla() {
		p.inst.Size = 8
	}
}

func (p *parser) beginEncoded(address, encoding lexer.Token) {
	p.begin(address)
	p.encode(p.inst, encoding, true)
}

func (p *parser) lateEncoding(encoding lexer.Token) {
	// The second half of a 128-bit encoding, on a line of its own, is not needed.
	if n := len(p.insts); n > 0 && !p.insts[n-1].Encoded {
		p.encode(&p.insts[n-1], encoding, false)
	}
}

func (p *parser) encode(inst *instlist.Inst, t lexer.Token, firstWordLeads bool) {
	value, digits := p.hexInComment(t)
	switch {
	case digits == 8 && p.arch.Tesla():
		inst.Size = 4
	case digits != 16:
		p.failf(t.Start, "encoding has %d digits", digits)
	case firstWordLeads:
		value = bits.RotateLeft64(value, 32)
	}
	inst.Encoding, inst.Encoded = value, true
}

func (p *parser) guard(at, register lexer.Token, negated bool) {
	p.condition(register)
	p.inst.Pos, p.inst.Guard.Negated = at.Start, negated
}

func (p *parser) condition(t lexer.Token) {
	register, test := p.cut(t)
	if p.inst.Guard.Reg.File != instlist.NoFile {
		p.failf(register.Start, "instruction has two guards")
	}
	p.inst.Guard.Reg, _ = p.decodeRegister(register)
	p.inst.Guard.Test = p.text(test)
}

func (p *parser) finish(mnemonic, semicolon lexer.Token) {
	op, mods := p.cut(mnemonic)
	if p.inst.Op, p.inst.Mods = p.text(op), p.text(mods); p.inst.Pos == 0 {
		p.inst.Pos = op.Start
	}
	p.inst.Args, p.inst.End, p.args = slices.Clip(p.args), semicolon.Start, p.args[len(p.args):]
	p.remember()
	p.add()
}

// add appends the current instruction to the open function.
func (p *parser) add() {
	if p.kernel == nil {
		p.failf(p.inst.Pos, "instruction outside a function")
		return
	}
	var want uint32
	if n := len(p.insts); n > 0 {
		want = p.insts[n-1].PC + uint32(p.insts[n-1].Size)
	}
	if p.inst.PC != want && p.errors.Err() == nil {
		p.failf(p.inst.Pos, "instruction is at %#x, but the one before it ends at %#x (is a line missing?)", p.inst.PC, want)
	}
	p.insts = p.insts[:len(p.insts)+1]
}
