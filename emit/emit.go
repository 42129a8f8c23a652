// Package emit writes PTXPlus from an InstList.
package emit

//go:generate go run ../cmd/internal/reference ../docs/instructions.md

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/emit/internal/modern"
	"cuobjdump_to_ptxplus/emit/internal/tesla"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

type (
	// Row describes one rule of translation.
	Row = lower.Row
	// Origin is what a line of output stands for.
	Origin = lower.Origin
	// Refusal is something that cannot be translated.
	Refusal = lower.Refusal
	// Listing is a piece of the output, with what was learned in writing it.
	Listing = lower.Listing
	// Variable is a variable that the host can ask for.
	Variable = lower.Variable
	// Layout places the modules of one program, in order, so that they can be loaded together.
	Layout = modern.Layout
	// Placement is where a Layout put a module.
	Placement = modern.Placement
)

// OperandLegend explains the letters of Row.Forms.
const OperandLegend = lower.OperandLegend

// TeslaRows lists the rules for sm_1x.
func TeslaRows() []*Row { return tesla.Rows() }

// ModernRows lists the rules for sm_70 and later.
func ModernRows() []*Row { return modern.Rows() }

// Options control a translation. The zero value suits a module that is loaded alone.
type Options struct {
	// Annotate adds comments with each SASS instruction and its source line.
	Annotate bool
	// SourceLine returns the text of a line of CUDA source, or "". It may be
	// nil, and is called from several goroutines.
	SourceLine func(file string, line int) string
	// Origins asks for Listing.Origins.
	Origins bool
	// Placement is nil for a module that is loaded alone.
	Placement *Placement
}

// Kernel is the translation of one kernel.
type Kernel struct {
	Source *instlist.Kernel
	Listing
}

// Module is the translation of one module.
type Module struct {
	List       *instlist.InstList
	Begin, End Listing
	Kernels    []Kernel
}

type target interface {
	Begin(*Listing)
	Kernels() []*instlist.Kernel
	Kernel(*instlist.Kernel, *Listing)
	End(*Listing)
}

// Translate translates every kernel that it can, on all processors.
func Translate(list *instlist.InstList, options Options) *Module {
	var t target
	if list.Arch.Tesla() {
		t = tesla.New(list)
	} else {
		t = modern.New(list, options.Placement)
	}
	blank := Listing{Options: lower.Options{Annotate: options.Annotate, SourceLine: options.SourceLine, Origins: options.Origins}}
	m := &Module{List: list, Begin: blank, End: blank}
	for _, k := range t.Kernels() {
		m.Kernels = append(m.Kernels, Kernel{k, blank})
	}
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(m.Kernels)); i = next.Add(1) - 1 {
			t.Kernel(m.Kernels[i].Source, &m.Kernels[i].Listing)
		}
	}
	var helpers sync.WaitGroup
	// There are more workers than processors, for lower.Builder.Translate to take turns with.
	for range min(2*runtime.GOMAXPROCS(0), len(m.Kernels)) - 1 {
		helpers.Go(work)
	}
	t.Begin(&m.Begin)
	work()
	helpers.Wait()
	t.End(&m.End)
	return m
}

// Refusals returns what stops a kernel from converting, the module's faults included.
func (m *Module) Refusals(k *Kernel) []Refusal { return slices.Concat(m.Begin.Refusals, k.Refusals) }

// Describe words a refusal without its position, so that repeats are equal.
func Describe(r Refusal) string {
	if r.Inst == nil {
		return r.Reason
	}
	return lower.Form(r.Inst) + ": " + r.Reason
}

// Form is the instruction form that a refusal is about, or else its reason.
func Form(r Refusal) string {
	if r.Inst == nil {
		return r.Reason
	}
	return lower.Form(r.Inst)
}

// Listings returns the pieces of the output in order.
func (m *Module) Listings() []*Listing {
	listings := []*Listing{&m.Begin}
	for i := range m.Kernels {
		listings = append(listings, &m.Kernels[i].Listing)
	}
	return append(listings, &m.End)
}

// Report adds the module's refusals to a list of diagnostics.
func (m *Module) Report(errors *source.List) {
	for _, listing := range m.Listings() {
		for _, r := range listing.Refusals {
			errors.Addf(r.File, r.Pos, "cannot translate %s", Describe(r))
		}
	}
}

// WriteTo writes the PTXPlus. If anything was refused it writes nothing.
func (m *Module) WriteTo(w io.Writer) (written int64, err error) {
	var errors source.List
	if m.Report(&errors); errors.Err() != nil {
		return 0, &errors
	}
	for _, listing := range m.Listings() {
		n, err := w.Write(listing.Text)
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

// Write translates a module that is loaded alone and writes its PTXPlus.
func Write(w io.Writer, list *instlist.InstList) error {
	_, err := Translate(list, Options{}).WriteTo(w)
	return err
}

// DescribeAt is Describe with the instruction's address.
func DescribeAt(r Refusal) string {
	if r.Inst == nil {
		return r.Reason
	}
	return fmt.Sprintf("at %#x, %s", r.Inst.PC, Describe(r))
}

// Distorted reports whether a kernel grew so much that its timing is not
// representative: it doubled, or it calls a routine in place of an instruction.
func (k *Kernel) Distorted() bool { return k.Emulates || k.PTXPlus > 2*k.SASS }
