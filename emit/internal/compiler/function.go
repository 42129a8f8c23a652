package compiler

import (
	"fmt"
	"slices"
	"strconv"

	"cuobjdump_to_ptxplus/emit/internal/annotate"
	"cuobjdump_to_ptxplus/emit/internal/refusal"
	"cuobjdump_to_ptxplus/instlist"
)

// Function is a kernel, a device function that was compiled apart, or a function of the driver's.
type Function struct {
	// Source is nil for a function of the driver's.
	Source *instlist.Kernel
	// The rest is filled by Translate.
	Code          []byte
	SASS, PTXPlus int
	// Distorted tells that the listing lacks scheduling bits, or that an instruction has no true timing.
	Distorted bool
	// Rules holds the index of each row that was used.
	Rules map[int]bool

	name     string
	address  uint32
	uses     []*Function
	refusals []refusal.Refusal

	relocations    map[uint32]instlist.Relocation
	relocationUsed bool
	location       []instlist.Frame
	// isOptional tells that its refusals stop only a kernel that does call it.
	isOptional bool
	// readsSign tells that the sign of a sum is worth computing for the condition code.
	readsSign bool
}

// Translate fills in a function.
func (m *Module) Translate(f *Function) {
	c := &context{Module: m, function: f, guard: one}
	if f.Source == nil {
		c.service()
		return
	}
	k := f.Source
	m.checkDeclaration(f)
	f.readsSign = m.arch <= pascal && slices.ContainsFunc(k.Insts, readsSign)
	f.Rules = map[int]bool{}
	f.relocations = map[uint32]instlist.Relocation{}
	for _, r := range k.Text.Relocations {
		f.relocations[uint32(r.Offset)] = r
	}
	const typicalSlotBytes = 128
	insts := unpadded(k.Insts)
	f.Code = make([]byte, 0, typicalSlotBytes*len(insts))
	annotator := annotate.Annotator{Options: m.annotation}
	for i := range insts {
		c.translate(&insts[i])
		f.SASS++
		if c.refusal != "" {
			f.refusals = append(f.refusals,
				refusal.Refusal{File: m.list.SASS, Pos: c.in.Pos, Inst: c.in, Reason: c.refusal})
			continue
		}
		f.Code = annotator.Append(f.Code, m.list, k, c.in)
		c.appendLocation()
		c.appendSlot(c.in.Text(m.list.SASS))
	}
}

// paramBase is where a kernel's parameters start in bank 0. Before sm_90, more than 4 KiB of them lie further on.
func (m *Module) paramBase(k *instlist.Kernel) int { return max(k.ParamBase, m.descriptor.ParamBase) }

func (m *Module) checkDeclaration(f *Function) {
	k := f.Source
	refuse := func(reason string) {
		f.refusals = append(f.refusals, refusal.Refusal{File: m.list.SASS, Pos: k.Pos, Reason: reason})
	}
	if k.Refusal != "" {
		refuse(k.Refusal)
	}
	if slices.ContainsFunc(k.Params, func(p instlist.Param) bool { return p.Size == 0 }) {
		refuse("the ELF text does not describe every parameter")
	}
	if k.ParamBase != 0 && k.ParamBase < m.descriptor.ParamBase {
		refuse(fmt.Sprintf("the parameters start at %#x, where %s has the driver's words", k.ParamBase, m.arch))
	}
	for _, name := range k.Externs {
		if service := m.services[name]; service != nil {
			f.uses = append(f.uses, service)
		}
	}
}

// unpadded drops the NOPs and the endless branch that follow a function's code.
func unpadded(insts []instlist.Inst) []instlist.Inst {
	for len(insts) > 1 && insts[len(insts)-1].Op == "NOP" {
		insts = insts[:len(insts)-1]
	}
	last := len(insts) - 1
	if last < 1 {
		return insts
	}
	goesToLast := func(in instlist.Inst) bool {
		return in.Op == "BRA" && len(in.Args) > 0 && in.Args[len(in.Args)-1].Imm == int64(insts[last].PC)
	}
	before := last - 1
	for before > 0 && insts[before].Op == "NOP" {
		before--
	}
	if goesToLast(insts[last]) && leaves(&insts[before]) && !slices.ContainsFunc(insts[:last], goesToLast) {
		return insts[:last]
	}
	return insts
}

// leaves reports whether an instruction never goes on to the next.
func leaves(in *instlist.Inst) bool {
	conditional := in.Guard.Reg.File != instlist.NoFile || len(in.Args) > 0 &&
		kindOf(&in.Args[0])&(predicate|keyword) != 0
	return !conditional && slices.Contains([]string{"BRA", "BRX", "EXIT", "RET", "BPT", "SYNC", "BRK"}, in.Op)
}

// translate leaves an instruction's PTXPlus in c.code, or a reason in c.refusal.
func (c *context) translate(in *instlist.Inst) {
	c.in, c.code, c.emitted, c.temporaries, c.refusal, c.guard = in, c.code[:0], 0, 0, "", one
	c.function.relocationUsed, c.mistimed = false, false
	index, found := c.match()
	if !found {
		c.refusal = c.mismatch()
		return
	}
	c.function.Rules[index] = true
	c.unit = c.rowUnit()
	if g := in.Guard; g.Reg.File != instlist.NoFile {
		if g.Reg.File != instlist.Predicate && g.Reg.File != instlist.UniformPredicate || g.Test != "" {
			c.refusef("the guard is not a predicate")
		}
		c.guard = c.predicateOf(g.Reg, false, g.Negated)
	}
	c.rule.lower(c)
	if c.emitted == 0 {
		c.emit("nop")
	}
	// A relocation on a YIELD only lets the driver remove it.
	if r, found := c.function.relocations[in.PC]; found && !c.function.relocationUsed && in.Op != "YIELD" {
		c.refusef("relocation %s has no translation (link relocatable objects first)", r.Type)
	}
}

// appendLocation writes the source position where it changes.
func (c *context) appendLocation() {
	f := c.function
	frames := f.Source.Frames(int(c.in.PC))
	samePlace := func(a, b instlist.Frame) bool {
		return a.Function == b.Function && a.File == b.File && a.Line == b.Line
	}
	if slices.EqualFunc(frames, f.location, samePlace) {
		return
	}
	f.location = frames
	f.Code = append(f.Code, ".loc"...)
	for _, frame := range frames {
		f.Code = appendQuoted(append(f.Code, ' '), frame.Function)
		f.Code = appendQuoted(append(f.Code, ' '), frame.File)
		f.Code = strconv.AppendInt(append(f.Code, ' '), int64(frame.Line), 10)
	}
	f.Code = append(f.Code, '\n')
}

func (c *context) appendSlot(sass string) {
	f := c.function
	out := appendOffset(append(f.Code, ".sass "...), c.in.PC)
	out = appendQuoted(append(out, ' '), sass)
	out = append(append(out, ' '), c.unit.String()...)
	if c.in.Scheduled {
		out = appendKept(appendControl(out, c.in.Control), c.in.Args)
	}
	out = appendIf(out, c.mistimed, " mistimed")
	f.Distorted = f.Distorted || c.mistimed || !c.in.Scheduled
	f.Code = append(append(out, '\n'), c.code...)
	f.PTXPlus += c.emitted
}

func appendControl(out []byte, control instlist.Control) []byte {
	out = strconv.AppendInt(append(out, " stall="...), int64(control.Stall()), 10)
	out = appendIf(out, control.Yield(), " yield")
	if counter := control.WriteCounter(); counter != instlist.NoCounter {
		out = strconv.AppendInt(append(out, " write="...), int64(counter), 10)
	}
	if counter := control.ReadCounter(); counter != instlist.NoCounter {
		out = strconv.AppendInt(append(out, " read="...), int64(counter), 10)
	}
	if mask := control.WaitMask(); mask != 0 {
		out = appendHex(append(out, " wait="...), uint32(mask))
	}
	return out
}

func appendKept(out []byte, operands []instlist.Operand) []byte {
	for i := range operands {
		if o := &operands[i]; o.Reused && o.Reg.File == instlist.General && o.Reg != instlist.RZ {
			out = strconv.AppendInt(append(out, " keep="...), int64(o.Reg.Num), 10)
		}
	}
	return out
}
