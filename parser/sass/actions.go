package sass

import (
	"slices"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
	"cuobjdump_to_ptxplus/lexer/source"
)

// usualOperands is how many operands an instruction is given room for.
const usualOperands = 8

type parser struct {
	file    *source.File
	scanner *lexer.Scanner
	last    lexer.Token
	errors  source.List
	stopped bool
	// beforeSemicolon is where the latest instruction's last operand ends.
	beforeSemicolon source.Pos

	arch    instlist.Arch
	family  instlist.Family
	kernels []*instlist.Kernel
	// kernel is the open function, or nil.
	kernel *instlist.Kernel
	// insts collects the open function, and args the instruction being read. Later ones use their spare capacity.
	insts []instlist.Inst
	args  []instlist.Operand
	// inst is the instruction being read.
	inst     instlist.Inst
	schedule schedulingWord
	labels   labels
	// slab is how many operands to make room for at a time.
	slab int
}

var grammarTokens = [256]int{
	lexer.Arch: tArch, lexer.Function: tFunction, lexer.FunctionEnd: tFunctionEnd,
	lexer.Address: tAddress, lexer.Encoding: tEncoding, lexer.Name: tName,
	lexer.Modifiers: tModifiers, lexer.Register: tRegister, lexer.Integer: tInteger,
	lexer.Float: tFloat, lexer.PostIncrement: tPostIncrement, lexer.Illegal: tIllegal,
	lexer.ArchFlags: tArchFlags, lexer.OtherHeader: tOtherSection, lexer.Size: tSize, lexer.Label: tLabel,
	lexer.SymbolReference: tInteger,
}

func (p *parser) Lex(value *yySymType) int {
	if p.stopped {
		return 0
	}
	t := p.scanner.SASS()
	if t.Kind == ';' || t.Kind == '}' {
		p.beforeSemicolon = p.last.End
	}
	p.last, value.token = t, t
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
	if p.arch != 0 {
		p.failf(t.Start, "a second module starts here; for a listing of several modules use `convert`")
		p.stopped = true
		return
	}
	p.announceArch(t)
}

// archFlags reads a line that names the architecture in nvdisasm's text, and repeats it in cuobjdump's.
func (p *parser) archFlags(t lexer.Token) {
	if p.arch == 0 && instlist.FindArch(p.text(t)) != 0 {
		p.announceArch(t)
	}
}

func (p *parser) announceArch(t lexer.Token) {
	p.setArch(instlist.FindArch(p.text(t)))
	if !p.arch.Supported() {
		p.failf(t.Start, "%s is not supported; the supported architectures are %s", p.arch, instlist.SupportedArchs)
		p.stopped = true
	}
}

func (p *parser) setArch(arch instlist.Arch) {
	p.arch = arch
	if arch.Supported() {
		p.family = arch.Descriptor().Family
	}
}

func (p *parser) openFunction(name lexer.Token) {
	p.flushFunction()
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

// flushFunction hands the open function its instructions, whether or not its last line was read.
func (p *parser) flushFunction() {
	if p.kernel != nil {
		p.checkSchedule()
		p.resolveLabels()
		p.kernel.Insts = slices.Clip(p.insts)
	}
	p.kernel, p.insts = nil, p.insts[len(p.insts):]
	p.schedule, p.labels = schedulingWord{}, labels{}
}

// begin starts an instruction.
func (p *parser) begin(address lexer.Token) {
	if p.arch == 0 {
		p.failf(address.Start, "no \"code for sm_NN\" line precedes this instruction")
		p.stopped = true
	}
	pc, digits := p.hexInComment(address)
	if digits > 7 {
		p.failf(address.Start, "address has more than seven digits")
	}
	p.args = p.args[:0]
	if cap(p.args) < usualOperands {
		p.args = make([]instlist.Operand, 0, p.slab+usualOperands)
	}
	p.inst = instlist.Inst{PC: uint32(pc), Size: 8}
	if p.family == instlist.Volta {
		p.inst.Size = 16
	}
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

// finish appends the current instruction to the open function.
func (p *parser) finish(mnemonic lexer.Token) {
	inst := &p.inst
	op, mods := p.cut(mnemonic)
	inst.Op, inst.Mods = p.text(op), p.text(mods)
	if inst.Pos == 0 {
		inst.Pos = op.Start
	}
	inst.End = p.beforeSemicolon
	inst.Args, p.args = slices.Clip(p.args), p.args[len(p.args):]
	if p.kernel == nil {
		p.failf(inst.Pos, "instruction outside a function")
		return
	}
	if want := p.nextPC(); inst.PC != want && p.errors.Err() == nil {
		p.failf(inst.Pos, "instruction is at %#x, but the one before it ends at %#x (is a line missing?)",
			inst.PC, want)
	}
	p.schedule.apply(inst)
	p.insts = append(p.insts, *inst)
}

func (p *parser) endOfCode() uint32 {
	if len(p.insts) == 0 {
		return 0
	}
	last := &p.insts[len(p.insts)-1]
	return last.PC + uint32(last.Size)
}

// nextPC returns the address that the open function's next instruction must have.
func (p *parser) nextPC() uint32 {
	pc := p.endOfCode()
	if p.family == instlist.Maxwell && pc%instlist.MaxwellGroup == 0 {
		pc += 8
	}
	return pc
}
