package instlist

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// Sequence is the line table of one function, before relocation.
type Sequence struct {
	// Rows end with one that only marks the end address.
	Rows []SequenceRow
}

// SequenceRow says that code from Address on comes from a line.
type SequenceRow struct {
	Address int
	File    string
	Line    int
	// Context is the row of the inlined call, counted from 1; 0 if not inlined.
	Context int
	// NameOffset is where .debug_str holds the inlined function's name.
	NameOffset int
}

// DebugEntry is a subprogram or an inlined call of .debug_info, before relocation.
type DebugEntry struct {
	// Offset and End bound the entry's bytes in the section.
	Offset, End int
	Inlined     bool
	Name        string
	// Origin is the offset of the entry that holds the name.
	Origin    int
	Low, High int
	CallFile  string
	CallLine  int
}

// Debug is where a kernel's code comes from. All of it may be empty.
type Debug struct {
	// Lines maps to CUDA source and PTXLines to the embedded PTX.
	Lines, PTXLines []LineRange
	// Scopes are in the order of .debug_info: callers before inlined calls.
	Scopes []Scope
}

// LineRange covers the addresses from Low up to High.
type LineRange struct {
	Low, High int
	*Frame
}

// Frame is a source line, with the call that it was inlined at.
type Frame struct {
	// Function is a linkage name; it may be empty.
	Function, File string
	Line           int
	Caller         *Frame
}

// Scope is a subprogram, or an inlined call if Call is set.
type Scope struct {
	Name      string
	Low, High int
	Call      *Frame
}

// maxInlineDepth bounds the work for each address; real code nests a few dozen deep.
const maxInlineDepth = 256

// Frames returns the source of the instruction at pc, innermost first. The
// last frame is the function that the code was compiled in; without debug
// information it is the only one and has no file.
func (k *Kernel) Frames(pc int) []Frame {
	frames := []Frame{{}}
	lines := k.Debug.Lines
	i := sort.Search(len(lines), func(i int) bool { return lines[i].High > pc })
	if i < len(lines) && lines[i].Low <= pc {
		frames = nil
		for frame := lines[i].Frame; frame != nil && len(frames) < maxInlineDepth; frame = frame.Caller {
			frames = append(frames, *frame)
		}
	}
	// A -G build records inlining in .debug_info instead of the line table.
	if len(frames) == 1 {
		for _, scope := range slices.Backward(k.Debug.Scopes) {
			if scope.Call != nil && scope.Low <= pc && pc < scope.High {
				frames[len(frames)-1].Function = scope.Name
				frames = append(frames, *scope.Call)
			}
		}
	}
	outer := &frames[len(frames)-1]
	outer.Function = k.Name
	for _, function := range k.Functions {
		if function.Value <= pc && pc < function.Value+function.Size {
			// Such a function is named $kernel$function.
			outer.Function = function.Name[strings.LastIndexByte(function.Name, '$')+1:]
		}
	}
	return frames
}

// mergeDebug relocates line tables and scopes. It leaves out what is damaged.
func (l *InstList) mergeDebug() {
	names := map[int]string{}
	if section := l.section(".debug_str"); section != nil {
		offset := 0
		for _, name := range section.Strings {
			names[offset] = name
			offset += len(name) + 1
		}
	}
	l.placeLines(".debug_line", names, func(k *Kernel) *[]LineRange { return &k.Debug.Lines })
	l.placeLines(".nv_debug_line_sass", nil, func(k *Kernel) *[]LineRange { return &k.Debug.PTXLines })
	if section := l.section(".debug_info"); section != nil {
		l.placeScopes(section)
	}
}

func sortedRelocations(section *Section) []Relocation {
	slices.SortStableFunc(section.Relocations, func(a, b Relocation) int { return cmp.Compare(a.Offset, b.Offset) })
	return section.Relocations
}

// relocate returns the kernel and address that a relocated field refers to.
func (l *InstList) relocate(r Relocation, printed int) (*Kernel, int) {
	if r.Explicit {
		printed = int(r.Addend)
	}
	if r.Target != nil {
		return l.CodeOf(r.Target), r.Target.Value + printed
	}
	return nil, 0
}

// placeLines relocates a section of line tables, and appends its ranges to the table of each kernel.
func (l *InstList) placeLines(name string, names map[int]string, table func(*Kernel) *[]LineRange) {
	section := l.section(name)
	// Each sequence starts with one relocated address, so they pair up in order.
	if section == nil || len(section.Relocations) != len(section.Sequences) {
		return
	}
	for i, relocation := range sortedRelocations(section) {
		rows := section.Sequences[i].Rows
		k, base := l.relocate(relocation, 0)
		if k == nil {
			continue
		}
		frames := make([]Frame, len(rows))
		for j := 0; j+1 < len(rows); j++ {
			row := rows[j]
			frames[j] = Frame{File: row.File, Line: row.Line}
			if row.Context > 0 && row.Context <= j {
				frames[j].Function, frames[j].Caller = names[row.NameOffset], &frames[row.Context-1]
			}
			if next := rows[j+1].Address; next > row.Address {
				*table(k) = append(*table(k), LineRange{base + row.Address, base + next, &frames[j]})
			}
		}
	}
	for _, k := range l.Kernels {
		slices.SortStableFunc(*table(k), func(a, b LineRange) int { return cmp.Compare(a.Low, b.Low) })
	}
}

func (l *InstList) placeScopes(section *Section) {
	names := map[int]string{}
	for _, entry := range section.Entries {
		names[entry.Offset] = entry.Name
	}
	relocations := sortedRelocations(section)
	for _, entry := range section.Entries {
		// An entry's two relocations are those of its low and its high address.
		i := sort.Search(len(relocations), func(i int) bool { return relocations[i].Offset >= entry.Offset })
		if i+1 >= len(relocations) || relocations[i+1].Offset >= entry.End {
			continue
		}
		k, low := l.relocate(relocations[i], entry.Low)
		_, high := l.relocate(relocations[i+1], entry.High)
		if k == nil {
			continue
		}
		scope := Scope{Name: cmp.Or(entry.Name, names[entry.Origin]), Low: low, High: high}
		if entry.Inlined {
			scope.Call = &Frame{File: entry.CallFile, Line: entry.CallLine}
		}
		k.Debug.Scopes = append(k.Debug.Scopes, scope)
	}
}
