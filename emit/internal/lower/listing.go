package lower

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

// Options say what a Listing records beside the code.
type Options struct {
	// Annotate adds comments with the SASS and the source line.
	Annotate bool
	// SourceLine returns the text of a line of CUDA source, or "". It may be nil.
	SourceLine func(file string, line int) string
	// Origins asks for Listing.Origins.
	Origins bool
}

// Origin is what a line of output stands for.
type Origin struct {
	// Function and Inst are nil for a line that translates no SASS instruction.
	Function *instlist.Kernel
	Inst     *instlist.Inst
	// Lead marks the line that runs once each time that Inst runs.
	Lead bool
	// Rule is the row that translated Inst.
	Rule *Row
	// Helper names the prologue or the routine that the line belongs to.
	Helper string
}

// Refusal is an instruction, or a whole kernel, that cannot be translated.
type Refusal struct {
	File *source.File
	Pos  source.Pos
	// Inst is nil if the fault is not in one instruction.
	Inst   *instlist.Inst
	Reason string
}

// Variable is a variable's name in the output, and its address in the simulator.
type Variable struct {
	Name    string
	Address int
}

// Listing is the output for one kernel.
type Listing struct {
	Options
	Text []byte
	// Origins has an entry for each line of Text, if Options ask for it.
	Origins []Origin
	// SASS and PTXPlus count instructions.
	SASS, PTXPlus int
	// Name is what the output calls the kernel.
	Name string
	// Variables are those that Text declares for the host to use.
	Variables []Variable
	// Emulates tells that the kernel calls a routine in place of one instruction, and not just on a rare path.
	Emulates bool
	Refusals []Refusal

	lastLine instlist.Frame
}

// Reserve makes room for a kernel's code, with its labels and declarations.
func (l *Listing) Reserve(codes []*Code) {
	size := 2048
	for i := range codes {
		size += len(codes[i].Text)
	}
	l.Text = slices.Grow(l.Text, size+size/16)
}

// Printf adds lines that are not instructions.
func (l *Listing) Printf(format string, args ...any) {
	start := len(l.Text)
	l.Text = fmt.Appendf(l.Text, format, args...)
	if l.Options.Origins {
		l.Origins = append(l.Origins, make([]Origin, bytes.Count(l.Text[start:], []byte("\n")))...)
	}
}

// Helper adds instructions that translate no SASS instruction.
func (l *Listing) Helper(name string, text []byte) {
	l.Text = append(l.Text, text...)
	l.PTXPlus += bytes.Count(text, []byte(";\n"))
	if l.Options.Origins {
		l.account(text, Origin{Helper: name})
	}
}

func (l *Listing) account(text []byte, origin Origin) {
	for range bytes.Count(text, []byte("\n")) {
		l.Origins = append(l.Origins, origin)
		origin.Lead = false
	}
}

// Inst adds the translation of one instruction, after label if that is not empty.
func (l *Listing) Inst(list *instlist.InstList, label string, origin Origin, code *Code) {
	l.SASS++
	if code.Refusal != "" {
		l.Refusals = append(l.Refusals, Refusal{list.SASS, origin.Inst.Pos, origin.Inst, code.Refusal})
		return
	}
	if l.Annotate {
		l.annotate(list, origin)
	}
	text := code.Text
	if label != "" {
		l.Text = append(append(append(l.Text, '\t'), label...), ": "...)
		text = text[1:]
	}
	l.Text = append(l.Text, text...)
	l.PTXPlus += int(code.count)
	if l.Options.Origins {
		origin.Lead, origin.Rule = true, code.Rule
		l.account(text, origin)
	}
}

func (l *Listing) annotate(list *instlist.InstList, origin Origin) {
	frames := origin.Function.Frames(int(origin.Inst.PC))
	if frame := frames[0]; frame.File != "" && frame != l.lastLine {
		l.lastLine = frame
		note := fmt.Sprintf("%s:%d", frame.File, frame.Line)
		for _, caller := range frames[1:] {
			note += fmt.Sprintf(" inlined at %s:%d", path.Base(caller.File), caller.Line)
		}
		if l.SourceLine != nil {
			if text := strings.TrimSpace(l.SourceLine(frame.File, frame.Line)); text != "" {
				note += ": " + text
			}
		}
		l.Printf("\t// %s\n", comment(note))
	}
	l.Printf("\t//   %04x: %s\n", origin.Inst.PC, comment(origin.Inst.Text(list.SASS)))
}

// comment keeps text on one line, and well short of the simulator's 4 KiB line buffer.
func comment(text string) string {
	const longest = 400
	return source.Printable(strings.ToValidUTF8(text[:min(len(text), longest)], ""))
}

// Words declares a constant or global array with its first contents.
func (l *Listing) Words(declaration string, data []byte) {
	words := (len(data) + 3) / 4
	out := fmt.Appendf(l.Text, "%s[%d] = {", declaration, words)
	start := len(l.Text)
	for i := range words {
		if i > 0 {
			out = append(out, ", "...)
		}
		if i%4 == 0 {
			out = append(out, "\n          "...)
		}
		var w [4]byte
		copy(w[:], data[4*i:])
		out = appendHex(out, uint32(w[0])|uint32(w[1])<<8|uint32(w[2])<<16|uint32(w[3])<<24, 8)
	}
	l.Text = append(out, "\n};\n\n"...)
	if l.Options.Origins {
		l.Origins = append(l.Origins, make([]Origin, bytes.Count(l.Text[start:], []byte("\n")))...)
	}
}

// Pool declares the builder's 64-bit literals. It goes before the kernel.
func (l *Listing) Pool(b *Builder) {
	var data []byte
	for _, bits := range b.pool {
		for shift := 0; shift < 64; shift += 8 {
			data = append(data, byte(bits>>shift))
		}
	}
	if data != nil {
		l.Words(".const .u32 "+b.poolName, data)
	}
}

// Declare declares the registers that the builder used, but for those skipped.
func (l *Listing) Declare(b *Builder, skip ...Reg) {
next:
	for i := len(classes) - 1; i >= 0; i-- {
		for _, first := range skip {
			if classes[i].first == first {
				continue next
			}
		}
		if b.classSize[i] > 0 {
			kind := ".u32"
			if classes[i].first == Predicate {
				kind = ".pred"
			}
			l.Printf("\t.reg %s %s<%d>;\n", kind, classes[i].prefix, b.classSize[i])
		}
	}
	for i, name := range specialNames {
		if r := special + Reg(i); r != OutputReg && b.Named.Has(int(r)) {
			l.Printf("\t.reg .u32 %s;\n", name)
		}
	}
	if size := b.routineRegisters(); size > 0 {
		l.Printf("\t.reg .u32 $h<%d>;\n", size)
	}
}

// Routines adds the helper routines that the builder called. They go after the kernel's code.
func (l *Listing) Routines(b *Builder) {
	l.Emulates = b.emulates
	for _, routine := range b.Routines {
		l.Helper(routine.Name, routine.text())
	}
}

// CodeLabel names the instruction at an address.
func CodeLabel(pc uint32) string { return string(appendHex(append(make([]byte, 0, 16), 'l'), pc, 8)) }

// Refuse records a fault that is not in one instruction.
func (l *Listing) Refuse(file *source.File, pos source.Pos, reason string) {
	l.Refusals = append(l.Refusals, Refusal{File: file, Pos: pos, Reason: reason})
}

// ParamAlign is an alignment that makes the simulator put a parameter at offset.
func ParamAlign(offset int) int { return (offset | 16) & -(offset | 16) }
