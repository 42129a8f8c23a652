package modern

import (
	"fmt"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

// Static data gets addresses that are fixed at conversion, because PTXPlus
// initialisers cannot hold the address of a variable. The simulator hands out
// its own from 0x100 up, and takes anything below dataEnd for global memory.
const (
	dataStart = 0x1000_0000
	dataEnd   = 0x1f88_0000
	dataAlign = 256
)

// Layout places modules one after another. The zero value is empty.
type Layout struct {
	modules, used int
	names         map[string]int
}

// Placement is a module's addresses and names. The simulator has one name space for all modules.
type Placement struct {
	index     int
	addresses map[*instlist.Section]int
	overflows bool
	renamed   map[string]string
}

// Place adds a module.
func (l *Layout) Place(list *instlist.InstList) *Placement {
	p := &Placement{index: l.modules, addresses: map[*instlist.Section]int{}, renamed: map[string]string{}}
	l.modules++
	sizes := map[*instlist.Section]int{}
	var sections []*instlist.Section
	grow := func(section *instlist.Section, size int) {
		if _, seen := sizes[section]; !seen {
			sections = append(sections, section)
		}
		sizes[section] = max(sizes[section], section.Size, size)
	}
	for _, bank := range list.Banks {
		if bank.Index != 0 {
			grow(bank.Section, 0)
		}
	}
	if l.names == nil {
		l.names = map[string]int{}
	}
	claim := func(name string) {
		if _, done := p.renamed[name]; !done {
			p.renamed[name] = NthName(name, l.names[name])
			l.names[name]++
		}
	}
	for _, v := range list.Variables {
		grow(v.Section, v.Value+v.Size)
		claim(v.Name)
	}
	for _, k := range list.Kernels {
		claim(k.Name)
	}
	for _, section := range sections {
		p.addresses[section] = dataStart + l.used
		l.used += (sizes[section] + dataAlign) / dataAlign * dataAlign
	}
	p.overflows = dataStart+l.used > dataEnd
	return p
}

// NthName is the name of a kernel or variable in the n-th module that has it, counted from 0.
func NthName(name string, n int) string {
	if n == 0 {
		return name
	}
	return fmt.Sprint(name, "$", n)
}

// compilerMade reports whether a variable is one that no host code can ask for.
func compilerMade(name string) bool { return strings.HasPrefix(name, "$") }
