package sass

import (
	"math"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer"
)

// blackwell is the first architecture with 64-bit immediates and more than 63 uniform registers.
const blackwell = 100

// top is the operand being read.
func (p *parser) top() *instlist.Operand { return &p.args[len(p.args)-1] }

// push starts an operand.
func (p *parser) push(kind instlist.Kind) *instlist.Operand {
	p.args = append(p.args, instlist.Operand{Kind: kind})
	return p.top()
}

// suffix returns the modifiers in t, which may be the zero token. It takes .reuse out, and notes that in the operand.
func (p *parser) suffix(t lexer.Token) string {
	if t.Kind == lexer.EOF {
		return ""
	}
	before, after, reused := strings.Cut(p.text(t), ".reuse")
	p.top().Reused = p.top().Reused || reused
	return before + after
}

// decodeRegister returns a register and the half of it that is meant, if any.
func (p *parser) decodeRegister(t lexer.Token) (_ instlist.Register, half instlist.Flags) {
	text := p.text(t)
	file, last := instlist.General, 254
	switch text[0] {
	case 'U':
		text = text[1:]
		switch {
		case text[0] == 'P':
			file, last = instlist.UniformPredicate, 6
		case p.arch < blackwell:
			file, last = instlist.Uniform, 62
		default:
			file = instlist.Uniform
		}
	case 'P':
		file, last = instlist.Predicate, 6
	case 'A':
		file, last = instlist.Address, 7
	case 'C':
		file, last = instlist.Condition, 3
	case 'B':
		file, last = instlist.Barrier, 15
	}
	number := 0
	for _, c := range []byte(text[1:]) {
		switch c {
		case 'Z':
			return instlist.Register{File: file, Num: instlist.RZ.Num}, 0
		case 'T':
			return instlist.Register{File: file, Num: instlist.PT.Num}, 0
		case 'L':
			half = instlist.LowHalf
		case 'H':
			half = instlist.HighHalf
		default:
			number = min(number*10+int(c-'0'), 1000)
		}
	}
	if number > last {
		p.failf(t.Start, "register number is past the limit of %d", last)
	}
	return instlist.Register{File: file, Num: uint8(number)}, half
}

// cut splits a register or a name from its modifiers, which are the zero token if there are none.
func (p *parser) cut(t lexer.Token) (word, modifiers lexer.Token) {
	for at := t.Start + 1; at < t.End; at++ {
		if p.file.Text[at] == '.' {
			word = lexer.Token{Kind: t.Kind, Start: t.Start, End: at}
			return word, lexer.Token{Kind: lexer.Modifiers, Start: at, End: t.End}
		}
	}
	return t, lexer.Token{}
}

func (p *parser) register(t lexer.Token) {
	t, suffix := p.cut(t)
	operand := p.push(instlist.Reg)
	operand.Reg, operand.Flags = p.decodeRegister(t)
	operand.Text = p.suffix(suffix)
}

func (p *parser) name(t lexer.Token) {
	p.push(instlist.Name).Text = p.text(t)
}

// hex reads an integer. A label or a symbol gives 0 until resolveLabels has run.
func (p *parser) hex(t lexer.Token) int64 {
	if t.Kind == lexer.SymbolReference {
		p.refer(t)
		return 0
	}
	width := 32
	if p.arch >= blackwell {
		width = 64
	}
	digits := strings.TrimLeft(p.text(t)[len("0x"):], "0")
	if 4*len(digits) > width {
		p.failf(t.Start, "number does not fit in %d bits", width)
	}
	var value uint64
	for _, c := range []byte(digits) {
		value = value<<4 | uint64(lexer.HexDigit(c))
	}
	return int64(value)
}

func (p *parser) integer(t lexer.Token) {
	operand := p.push(instlist.Int)
	operand.Imm = p.hex(t)
}

func (p *parser) negativeInteger(t lexer.Token) {
	p.integer(t)
	p.negate()
}

func (p *parser) float(t lexer.Token) {
	text := p.text(t)
	if strings.HasSuffix(text, "NAN") {
		// Only the encoding tells which NaN it is.
		text = "NaN"
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		p.failf(t.Start, "number is out of range")
	}
	p.push(instlist.Float).Imm = int64(math.Float64bits(value))
}

func (p *parser) negate() {
	switch operand := p.top(); operand.Kind {
	case instlist.Int:
		operand.Imm = -operand.Imm
	case instlist.Float:
		operand.Imm ^= math.MinInt64
	default:
		operand.Flags |= instlist.Negated
	}
}

func (p *parser) invert() { p.top().Flags |= instlist.Inverted }

func (p *parser) absolute(suffix lexer.Token) {
	p.top().Flags |= instlist.Absolute
	p.qualify(suffix)
}

func (p *parser) qualify(suffix lexer.Token) { p.top().Text += p.suffix(suffix) }

func (p *parser) firstMember(t lexer.Token) {
	p.push(instlist.Set)
	p.member(t)
}

func (p *parser) member(t lexer.Token) {
	bit, err := strconv.ParseUint(p.text(t), 10, 5)
	if err != nil {
		p.failf(t.Start, "expected a number below 32")
	}
	p.top().Imm |= 1 << bit
}

func (p *parser) openIndex() *parser {
	p.push(instlist.Memory)
	return p
}

func (p *parser) displacement(t lexer.Token, sign int64) { p.top().Imm += sign * p.hex(t) }

func (p *parser) postIncrement() { p.top().Flags |= instlist.PostIncrement }

// base adds a register to the address being read.
func (p *parser) base(t lexer.Token) {
	t, suffix := p.cut(t)
	address := p.top()
	register, half := p.decodeRegister(t)
	field := &address.Reg
	if register.File == instlist.Uniform {
		field = &address.Offset
	}
	if field.File != instlist.NoFile || half != 0 {
		p.failf(t.Start, "this register cannot be part of the address")
	}
	*field = register
	switch text := p.suffix(suffix); text {
	case "":
	case ".64":
		address.Flags |= instlist.WideBase
	case ".U32":
		address.Flags |= instlist.NarrowBase
	case ".X4", ".X8", ".X16":
		scale, _ := strconv.Atoi(text[2:])
		address.Scale = uint8(scale)
	default:
		p.failf(suffix.Start, "unknown address modifier %s", text)
	}
}

func (p *parser) memory(prefix, suffix lexer.Token) {
	address := p.top()
	address.Text = p.suffix(suffix)
	switch name := p.text(prefix); name {
	case "":
	case "g":
		address.Space = instlist.Shared
	case "o":
		address.Space = instlist.Output
	case "local":
		address.Space = instlist.Local
	default:
		number, global := strings.CutPrefix(name, "global")
		if bank, err := strconv.ParseUint(number, 10, 4); global && err == nil {
			address.Space, address.Bank = instlist.Global, uint8(bank)
		} else {
			address.Space, address.Text = instlist.Foreign, name+address.Text
		}
	}
}

func (p *parser) absoluteMemory(prefix, suffix lexer.Token) {
	p.memory(prefix, suffix)
	p.top().Flags |= instlist.Absolute
}

// bankedMemory joins the two brackets of c[bank][address] or desc[UR4][address].
func (p *parser) bankedMemory(prefix, suffix lexer.Token) {
	address := *p.top()
	p.args = p.args[:len(p.args)-1]
	bank := *p.top()
	address.Text = p.suffix(suffix)
	switch name := p.text(prefix); {
	case name == "c" && bank == instlist.Operand{Kind: instlist.Memory, Imm: bank.Imm & 31}:
		address.Space, address.Bank = instlist.Constant, uint8(bank.Imm)
	case name == "desc":
		// The descriptor selects a cache policy and changes no result.
	default:
		address.Space, address.Text = instlist.Foreign, name
	}
	*p.top() = address
}
