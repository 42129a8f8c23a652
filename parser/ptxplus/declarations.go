package ptxplus

// The grammar's actions for a module's declarations.

import (
	"encoding/hex"
	"math"
	"strings"

	"cuobjdump_to_ptxplus/lexer"
)

func (p *parser) version(t lexer.Token) {
	p.versionRead = true
	if version := p.number(t); version == 0 || version > NewestVersion {
		p.errorf(t.Start, "version %d of PTXPlus needs a later cuobjdump_to_ptxplus", version)
	}
}

// codeLine extends the current function over a line of its code, which Slots parses later.
func (p *parser) codeLine(t lexer.Token) {
	if p.current == nil {
		p.errorf(t.Start, "code must follow an .entry or a .func")
		return
	}
	if p.current.End == 0 {
		p.current.Start = t.Start
	}
	p.current.End = t.End
}

func (p *parser) target(name lexer.Token) {
	if !strings.HasPrefix(p.text(name), "sm_") {
		p.errorf(name.Start, "expected an architecture such as sm_75")
		return
	}
	m := p.module
	m.Arch = p.numberAfter(name, "sm_")
	m.InstructionBytes = uint32(p.takeOrZero("instruction_bytes", 16))
	m.SharedWindow = p.takeOrZero("shared_window", math.MaxUint64)
	m.LocalWindow = p.takeOrZero("local_window", math.MaxUint64)
	m.ReservedShared = uint32(p.takeOrZero("reserved_shared", WindowBytes))
	m.Source = p.takeOrZero("source", math.MaxUint64)
	if m.InstructionBytes == 0 {
		p.errorf(name.Start, "the target needs instruction_bytes")
	}
}

// unit keeps the settings as text. Of several with one name the last counts, as on the other lines.
func (p *parser) unit(name lexer.Token) {
	unit := Unit{Pos: name.Start, Name: p.text(name), Properties: map[string]string{}}
	for _, s := range p.settings {
		if s.value == (lexer.Token{}) {
			p.errorf(s.name.Start, "expected NAME=VALUE")
		}
		unit.Properties[p.text(s.name)] = p.text(s.value)
	}
	p.settings = nil
	if _, declared := p.module.unitIndexes[unit.Name]; declared {
		p.errorf(name.Start, "another .unit has this name")
	}
	p.module.unitIndexes[unit.Name] = len(p.module.Units)
	p.module.Units = append(p.module.Units, unit)
}

func (p *parser) driverWord(offset uint64, name lexer.Token) {
	if offset > ConstantBankBytes-4 {
		p.errorf(name.Start, "the word lies outside bank 0")
	}
	p.module.DriverWords = append(p.module.DriverWords, DriverWord{name.Start, uint32(offset), p.text(name)})
}

func (p *parser) data(name lexer.Token, size uint64) {
	if size > maxDataBytes {
		p.errorf(name.Start, "the data is larger than the limit of 4 GiB")
	}
	if _, declared := p.module.dataIndexes[p.text(name)]; declared {
		p.errorf(name.Start, "another .data has this name")
	}
	p.module.dataIndexes[p.text(name)] = len(p.module.Data)
	p.module.Data = append(p.module.Data, Data{Size: size})
}

// dataNamed returns an index of Module.Data.
func (p *parser) dataNamed(name lexer.Token) (index int, found bool) {
	index, found = p.module.dataIndexes[p.text(name)]
	if !found {
		p.errorf(name.Start, "there is no .data named %s", p.text(name))
	}
	return index, found
}

// holds reports whether that many bytes at an offset lie within a size.
func holds(size, offset, bytes uint64) bool { return offset < size && bytes <= size-offset }

func (p *parser) bytes(offset uint64, digits lexer.Token) {
	if len(p.module.Data) == 0 {
		p.errorf(digits.Start, ".bytes must follow a .data")
		return
	}
	data := &p.module.Data[len(p.module.Data)-1]
	bytes, err := hex.DecodeString(p.text(digits))
	if err != nil {
		p.errorf(digits.Start, "expected two hexadecimal digits for each byte")
	}
	if !holds(data.Size, offset, uint64(len(bytes))) {
		p.errorf(digits.Start, "the bytes lie outside their .data")
	}
	// Lines that continue each other make one piece.
	if len(data.Pieces) > 0 {
		last := &data.Pieces[len(data.Pieces)-1]
		if len(last.Bytes) > 0 && last.Offset+uint64(len(last.Bytes)) == offset {
			last.Bytes = append(last.Bytes, bytes...)
			return
		}
	}
	data.Pieces = append(data.Pieces, Piece{Offset: offset, Bytes: bytes})
}

func (p *parser) pointer(holderName lexer.Token, offset uint64, targetName lexer.Token, targetOffset uint64) {
	const pointerBytes = 8
	holder, holderFound := p.dataNamed(holderName)
	target, targetFound := p.dataNamed(targetName)
	if !holderFound || !targetFound {
		return
	}
	data := &p.module.Data[holder]
	if !holds(data.Size, offset, pointerBytes) {
		p.errorf(holderName.Start, "the pointer lies outside its .data")
	}
	data.Pieces = append(data.Pieces, Piece{Offset: offset, Target: target, TargetOffset: targetOffset})
}

func (p *parser) variable(name, dataName lexer.Token, offset, size uint64) {
	data, found := p.dataNamed(dataName)
	if found && size > 0 && !holds(p.module.Data[data].Size, offset, size) {
		p.errorf(name.Start, "the variable lies outside its .data")
	}
	p.module.Variables = append(p.module.Variables, Variable{p.quoted(name), data, offset, size})
}

func (p *parser) function(name lexer.Token, address uint64) {
	p.current = &Function{Name: p.quoted(name), Address: p.narrow(name, address)}
	if p.addresses[p.current.Address] {
		p.errorf(name.Start, "another function has this address")
	}
	p.addresses[p.current.Address] = true
	p.module.Functions = append(p.module.Functions, p.current)
}

func (p *parser) entry(name lexer.Token, address uint64) {
	p.function(name, address)
	if p.module.kernels[p.current.Name] != nil {
		p.errorf(name.Start, "another kernel has this name")
	}
	p.module.kernels[p.current.Name] = p.current
	p.current.Entry = &Entry{
		Registers:     uint32(p.takeOrZero("registers", maxRegisters)),
		Shared:        uint32(p.takeOrZero("shared", WindowBytes)),
		SharedBase:    uint32(p.takeOrZero("shared_base", WindowBytes)),
		Local:         uint32(p.takeOrZero("local", WindowBytes)),
		MaxThreads:    uint32(p.takeOrZero("max_threads", math.MaxUint32)),
		ParameterBase: uint32(p.takeOrZero("parameter_base", ConstantBankBytes-maxParameterBytes)),
		MaxCluster:    uint32(p.takeOrZero("max_cluster", math.MaxUint32)),
		NeedsCluster:  p.takeOrZero("needs_cluster", 1) != 0,
		Banks:         map[uint32]int{},
	}
	for axis, name := range []string{"x", "y", "z"} {
		p.current.Entry.Block[axis] = uint32(p.takeOrZero("block_"+name, math.MaxUint32))
		p.current.Entry.Cluster[axis] = uint32(p.takeOrZero("cluster_"+name, math.MaxUint16))
	}
}

func (p *parser) refused(reason lexer.Token) {
	if p.current == nil {
		p.errorf(reason.Start, ".refused must follow an .entry or a .func")
		return
	}
	p.current.Refusal = p.quoted(reason)
}

// currentEntry returns the kernel that a line belongs to. If there is none, it complains and returns a dummy.
func (p *parser) currentEntry(at lexer.Token) *Entry {
	if p.current == nil || p.current.Entry == nil {
		p.errorf(at.Start, "this line must follow an .entry")
		return &Entry{Banks: map[uint32]int{}}
	}
	return p.current.Entry
}

func (p *parser) parameter(directive lexer.Token, offset, size uint64) {
	if !holds(maxParameterBytes, offset, size) {
		p.errorf(directive.Start, "the parameters are larger than the limit of 32 KiB")
	}
	entry := p.currentEntry(directive)
	entry.Parameters = append(entry.Parameters, Parameter{uint32(offset), uint32(size)})
}

func (p *parser) bank(number uint64, dataName lexer.Token) {
	if number == 0 || number >= ConstantBanks {
		p.errorf(dataName.Start, "there is no such constant bank")
	}
	p.currentEntry(dataName).Banks[uint32(number)], _ = p.dataNamed(dataName)
}
