package modern

import (
	"fmt"
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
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
	// The n-th module that has a name, counted from 0, has it with the suffix $n. The first needs none.
	claim := func(name string, reserved bool) {
		if _, done := p.renamed[name]; !done {
			if p.renamed[name] = name; reserved || l.names[name] > 0 {
				p.renamed[name] = fmt.Sprint(name, "$", l.names[name])
			}
			// A copy, or the layout would keep every module's text alive.
			l.names[strings.Clone(name)]++
		}
	}
	for _, v := range list.Variables {
		grow(v.Section, v.Value+v.Size)
		claim(v.Name, lower.IsOpcode(v.Name))
	}
	for _, k := range list.Kernels {
		claim(k.Name, confusesResourceReader(k.Name))
	}
	for _, section := range sections {
		p.addresses[section] = dataStart + l.used
		l.used += (sizes[section] + dataAlign) / dataAlign * dataAlign
	}
	p.overflows = dataStart+l.used > dataEnd
	return p
}

// confusesResourceReader holds for the keywords with which the simulator reads ptxas's report.
func confusesResourceReader(kernel string) bool {
	return strings.Contains(" ptxas info Used registers bytes lmem smem cmem gmem line for textures function variable ", " "+kernel+" ")
}

// compilerMade reports whether a variable is one that no host code can ask for.
func compilerMade(name string) bool { return strings.HasPrefix(name, "$") }
