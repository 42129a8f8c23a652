package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/google/pprof/profile"

	"cuobjdump_to_ptxplus/cmd/launch"
	"cuobjdump_to_ptxplus/instlist"
)

// measures are a profile's sample types.
var measures = []struct {
	name, unit string
	of         func(*launch.LineCounters) int64
}{
	{"instructions", "count", func(l *launch.LineCounters) int64 {
		if l.Lead {
			return l.Executed
		}
		return 0
	}},
	{"ptxplus_instructions", "count", func(l *launch.LineCounters) int64 { return l.Executed }},
	{"latency", "cycles", func(l *launch.LineCounters) int64 { return l.Latency }},
	{"dram_traffic", "bytes", func(l *launch.LineCounters) int64 { return l.DRAMBytes }},
	{"global_transactions", "count", func(l *launch.LineCounters) int64 { return l.GlobalTransactions }},
	{"bank_conflicts", "count", func(l *launch.LineCounters) int64 { return l.BankCycles - l.SharedAccesses }},
	{"divergence", "count", func(l *launch.LineCounters) int64 { return l.Divergences }},
}

// place is a SASS instruction as one kernel runs it, or a helper of that kernel.
type place struct {
	kernel, helper string
	inst           *instlist.Inst
}

// frames returns a line's call stack, innermost first.
func frames(l *launch.LineCounters) []instlist.Frame {
	if l.Inst == nil {
		return []instlist.Frame{{Function: "[" + l.Helper + "]"}, {Function: l.Kernel}}
	}
	return l.Function.Frames(int(l.Inst.PC))
}

// profileBuilder gives each kernel's code a range of addresses, in which the
// low 32 bits are the address that cuobjdump prints.
type profileBuilder struct {
	*profile.Profile
	functions map[[2]string]*profile.Function
	mappings  map[string]*profile.Mapping
}

// Profile has a sample for each SASS instruction that ran.
func (s *Summary) Profile() *profile.Profile {
	b := profileBuilder{&profile.Profile{DefaultSampleType: "latency"}, map[[2]string]*profile.Function{}, map[string]*profile.Mapping{}}
	for _, m := range measures {
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: m.name, Unit: m.unit})
	}
	lines := slices.Clone(s.lines)
	slices.SortStableFunc(lines, func(x, y launch.LineCounters) int {
		return cmp.Or(cmp.Compare(x.Kernel, y.Kernel), cmp.Compare(x.Number, y.Number))
	})
	samples := map[place]*profile.Sample{}
	for i := range lines {
		l := &lines[i]
		at := place{l.Kernel, l.Helper, l.Inst}
		if samples[at] == nil {
			samples[at] = b.sample(l)
		}
		for j, m := range measures {
			samples[at].Value[j] += m.of(l)
		}
	}
	return b.Profile
}

func (b *profileBuilder) sample(l *launch.LineCounters) *profile.Sample {
	sample := &profile.Sample{Value: make([]int64, len(measures)), Label: map[string][]string{"kernel": {short(l.Kernel)}}}
	b.Sample = append(b.Sample, sample)
	stack := frames(l)
	if l.Inst == nil {
		sample.Location = []*profile.Location{b.location(l.Kernel, 0, stack[:1]), b.location(l.Kernel, 0, stack[1:])}
		return sample
	}
	sample.Label["opcode"] = []string{l.Inst.Op}
	if stack[0].File == "" {
		// Without debug information, the address stands in for the line.
		stack[0].File, stack[0].Line = fmt.Sprintf("sass@%#04x", l.Inst.PC), 0
	}
	sample.Location = []*profile.Location{b.location(l.Function.Name, l.Inst.PC, stack)}
	// A device function that was not inlined is shown as called by its kernel.
	if outer := stack[len(stack)-1].Function; short(outer) != short(l.Kernel) {
		sample.Location = append(sample.Location, b.location(l.Kernel, 0, []instlist.Frame{{Function: l.Kernel}}))
	}
	return sample
}

func (b *profileBuilder) location(code string, pc uint32, stack []instlist.Frame) *profile.Location {
	mapping := b.mappings[code]
	if mapping == nil {
		id := uint64(len(b.Mapping) + 1)
		mapping = &profile.Mapping{ID: id, Start: id << 32, Limit: (id + 1) << 32, File: code,
			HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}
		b.mappings[code], b.Mapping = mapping, append(b.Mapping, mapping)
	}
	location := &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: mapping, Address: mapping.Start + uint64(pc)}
	for _, frame := range stack {
		key := [2]string{frame.Function, frame.File}
		if b.functions[key] == nil {
			b.functions[key] = &profile.Function{ID: uint64(len(b.Function) + 1), Name: short(cmp.Or(frame.Function, "[inlined]")), SystemName: frame.Function, Filename: frame.File}
			b.Function = append(b.Function, b.functions[key])
		}
		location.Line = append(location.Line, profile.Line{Function: b.functions[key], Line: int64(frame.Line)})
	}
	b.Location = append(b.Location, location)
	return location
}

// PrintHotLines writes the source lines, or else the instructions, with the most latency.
func (s *Summary) PrintHotLines(w io.Writer) {
	const shown = 5
	latency, total := map[string]int64{}, int64(1)
	for i := range s.lines {
		l := &s.lines[i]
		frame := frames(l)[0]
		where := fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
		if l.Inst == nil {
			where = short(l.Kernel)
		} else if frame.File == "" {
			where = fmt.Sprintf("%#04x %s%s", l.Inst.PC, l.Inst.Op, l.Inst.Mods)
		}
		latency[where+"  "+short(frame.Function)] += l.Latency
		total += l.Latency
	}
	hottest := slices.SortedFunc(maps.Keys(latency), func(x, y string) int { return cmp.Or(cmp.Compare(latency[y], latency[x]), cmp.Compare(x, y)) })
	fmt.Fprintf(w, "\n%9s  %s\n", "latency", "hottest lines")
	for _, where := range hottest[:min(shown, len(hottest))] {
		fmt.Fprintf(w, "%8.1f%%  %s\n", 100*float64(latency[where])/float64(total), clip(where))
	}
}
