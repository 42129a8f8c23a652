package compiler

import (
	"slices"
	"strconv"

	"cuobjdump_to_ptxplus/instlist"
)

// slot is what has been made of the current instruction so far.
type slot struct {
	unit unit
	// mistimed tells that the timing model lacks something that the instruction does.
	mistimed bool
	// guard goes on each line that is emitted.
	guard value
	// code has the lines of PTXPlus, and emitted counts them.
	code        []byte
	emitted     int
	temporaries int
	// relocationUsed tells that an operand has taken the instruction's relocation.
	relocationUsed bool
	refusal        string
}

// translate leaves an instruction's PTXPlus in c.code, or a reason in c.refusal.
func (c *context) translate(in *instlist.Inst) {
	c.in = in
	c.slot = slot{guard: one, code: c.code[:0]}
	index, found := c.match()
	if !found {
		c.refusal = c.mismatch()
		return
	}
	c.function.Rules[index] = true
	c.unit = c.instructionUnit()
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
	if r, found := c.function.relocations[in.PC]; found && !c.relocationUsed && in.Op != "YIELD" {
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

// appendKept names the registers that stay in the reuse cache.
func appendKept(out []byte, operands []instlist.Operand) []byte {
	for i := range operands {
		if o := &operands[i]; o.Reused && o.Reg.File == instlist.General && o.Reg != instlist.RZ {
			out = strconv.AppendInt(append(out, " keep="...), int64(o.Reg.Num), 10)
		}
	}
	return out
}
