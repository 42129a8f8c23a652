// Package decode checks PTXPlus and turns it into the tables that the library executes.
//
// Each instruction is lowered to a few operations on whole warps, whose operands are resolved and whose form is chosen
// here, once. A slot's operations are then simplified together. A function is decoded when a kernel first reaches it.
package decode

import (
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/lexer/source"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// Options say what a run needs besides results.
type Options struct {
	Timed, Traced bool
	// VirtualArch is that of the PTX that the machine code was compiled from, which PTXPlus does not state.
	VirtualArch int32
}

// Module is a PTXPlus file whose declarations have been checked.
type Module struct {
	*ptxplus.Module
	options Options
	table   wire.Module
}

// Open checks the declarations of a PTXPlus file.
func Open(parsed *ptxplus.Module, options Options) (*Module, error) {
	m := &Module{Module: parsed, options: options}
	err := m.catch(func() {
		m.table = wire.Module{
			InstructionBytes: m.InstructionBytes,
			CodeBytes:        m.codeBytes(),
			SharedWindow:     m.SharedWindow,
			LocalWindow:      m.LocalWindow,
			ReservedShared:   m.ReservedShared,
			Sections:         m.sections(),
			Variables:        m.variables(),
			DriverWords:      m.driverWords(),
		}
		if options.Timed || options.Traced {
			m.table.Units = m.units()
			m.table.RemoteLatency = latencyOf(m.table.Units, "remote_shared")
		}
	})
	return m, err
}

// Table describes the module to the library, but for its ID.
func (m *Module) Table() wire.Module { return m.table }

// Check decodes every function, so that a fault in edited code is found before anything runs.
func (m *Module) Check() error {
	for _, f := range m.Functions {
		if _, err := newKernel(m, f).Function(f.Address); err != nil {
			return err
		}
	}
	return nil
}

// complaint is a fault in the text. It is thrown by failf, so that decoding can be written for the text that is right.
type complaint struct {
	pos    source.Pos
	format string
	args   []any
}

func failf(pos source.Pos, format string, args ...any) { panic(complaint{pos, format, args}) }

// catch turns a complaint into an error.
func (m *Module) catch(work func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case complaint:
			var errors source.List
			errors.Addf(m.File, thrown.pos, thrown.format, thrown.args...)
			err = errors.Err()
		default:
			panic(thrown)
		}
	}()
	work()
	return nil
}

// codeBytes is an upper bound. It takes the length of the last function's text, which is longer than its machine code.
func (m *Module) codeBytes() uint64 {
	if len(m.Functions) == 0 {
		return 0
	}
	last := m.Functions[len(m.Functions)-1]
	return uint64(last.Address) + uint64(last.End-last.Start)
}

func (m *Module) sections() []wire.Section {
	sections := make([]wire.Section, len(m.Data))
	for i, data := range m.Data {
		sections[i].Size = data.Size
		for _, p := range data.Pieces {
			piece := wire.Piece{
				Offset:       p.Offset,
				Bytes:        p.Bytes,
				Target:       uint32(p.Target),
				TargetOffset: p.TargetOffset,
			}
			sections[i].Pieces = append(sections[i].Pieces, piece)
		}
	}
	return sections
}

func (m *Module) variables() []wire.Variable {
	variables := make([]wire.Variable, len(m.Variables))
	for i, v := range m.Variables {
		variables[i] = wire.Variable{Name: v.Name, Section: uint32(v.Data), Offset: v.Offset, Size: v.Size}
	}
	return variables
}
