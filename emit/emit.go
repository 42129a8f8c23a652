// Package emit writes PTXPlus from an InstList.
package emit

//go:generate go run ../cmd/internal/generate/reference ../docs/instructions.md

import (
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"cuobjdump_to_ptxplus/emit/internal/annotate"
	"cuobjdump_to_ptxplus/emit/internal/refusal"
	"cuobjdump_to_ptxplus/emit/internal/tesla"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

// Options control a translation.
type Options struct {
	// Annotate adds comments with each SASS instruction and its source line.
	Annotate bool
	// SourceLine returns the text of a line of CUDA source, or "". It may be nil, and is called from several
	// goroutines.
	SourceLine func(file string, line int) string
}

// Refusal is an instruction, or a whole kernel, that cannot be translated.
type Refusal = refusal.Refusal

// Kernel is what became of one kernel.
type Kernel struct {
	Source *instlist.Kernel
	// SASS and PTXPlus count instructions, with those of the functions that the kernel calls.
	SASS, PTXPlus int
	// Distorted tells that the kernel's timing would not be representative.
	Distorted bool
	// Refusals is all that stops the kernel from converting.
	Refusals []Refusal
}

// Module is the translation of one module.
type Module struct {
	List    *instlist.InstList
	Kernels []Kernel

	// text is the output, in pieces.
	text [][]byte
	// faults are refusals that hold even if there is no kernel.
	faults []Refusal
	// usedRules holds indexes of Rules, and usedTeslaRules each kernel's rule for each instruction.
	usedRules      map[int]bool
	usedTeslaRules [][]*tesla.Rule
}

// Translate translates every kernel that it can, on all processors.
func Translate(list *instlist.InstList, options Options) *Module {
	m := &Module{List: list, usedRules: map[int]bool{}}
	if list.Arch.Tesla() {
		m.translateTesla(annotate.Options(options))
	} else {
		m.compile(annotate.Options(options))
	}
	return m
}

// Write translates a module and writes its PTXPlus. If anything is refused it writes nothing.
func Write(w io.Writer, list *instlist.InstList) error {
	_, err := Translate(list, Options{}).WriteTo(w)
	return err
}

// Report adds the module's refusals to a list of diagnostics.
func (m *Module) Report(errors *source.List) {
	seen := map[Refusal]bool{}
	report := func(refusals []Refusal) {
		for _, r := range refusals {
			if !seen[r] {
				seen[r] = true
				errors.Addf(r.File, r.Pos, "cannot translate %s", r.Describe())
			}
		}
	}
	report(m.faults)
	for i := range m.Kernels {
		report(m.Kernels[i].Refusals)
	}
}

// WriteTo writes the PTXPlus. If anything was refused it writes nothing.
func (m *Module) WriteTo(w io.Writer) (written int64, err error) {
	var errors source.List
	m.Report(&errors)
	if errors.Err() != nil {
		return 0, &errors
	}
	return m.write(w)
}

// WriteRunnable writes the PTXPlus even if some kernels were refused. Each of those carries its reason, and fails with
// that when it is launched. Code for sm_1x cannot say so, and is written as by WriteTo.
func (m *Module) WriteRunnable(w io.Writer) (err error) {
	if m.List.Arch.Tesla() {
		_, err = m.WriteTo(w)
	} else {
		_, err = m.write(w)
	}
	return err
}

func (m *Module) write(w io.Writer) (written int64, err error) {
	for _, piece := range m.text {
		n, err := w.Write(piece)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// inParallel calls do for 0 to count-1, on all processors.
func inParallel(count int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // Nothing returns an error.
}
