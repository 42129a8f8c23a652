package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// profileBuilder gives each function a range of addresses, whose low 32 bits are those that cuobjdump prints.
type profileBuilder struct {
	*profile.Profile
	functions map[Frame]*profile.Function
	mappings  map[string]*profile.Mapping
}

// Profile has a sample for each SASS instruction that was executed.
func (s *Summary) Profile() *profile.Profile {
	b := profileBuilder{
		Profile:   &profile.Profile{DefaultSampleType: s.measures[s.mainMeasure].name},
		functions: map[Frame]*profile.Function{},
		mappings:  map[string]*profile.Mapping{},
	}
	for _, m := range s.measures {
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: m.name, Unit: m.unit})
	}
	inOrder := func(x, y *site) int {
		return cmp.Or(cmp.Compare(x.kernel, y.kernel), cmp.Compare(x.module, y.module),
			cmp.Compare(x.function, y.function), cmp.Compare(x.offset, y.offset))
	}
	for _, site := range slices.SortedFunc(maps.Values(s.sites), inOrder) {
		b.addSample(site)
	}
	return b.Profile
}

func (b *profileBuilder) addSample(s *site) {
	stack := slices.Clone(s.frames)
	if stack[0].File == "" {
		// Without debug information, the address stands in for the line.
		stack[0].File, stack[0].Line = fmt.Sprintf("sass@%#04x", s.offset), 0
	}
	locations := []*profile.Location{b.location(s.function, s.offset, stack)}
	// A device function that was not inlined is shown as called by its kernel.
	if ShortName(stack[len(stack)-1].Function) != ShortName(s.kernel) {
		locations = append(locations, b.location(s.kernel, 0, []Frame{{Function: s.kernel}}))
	}
	opcode, _, _ := strings.Cut(s.mnemonic, ".")
	labels := map[string][]string{"kernel": {ShortName(s.kernel)}, "opcode": {opcode}}
	b.Sample = append(b.Sample, &profile.Sample{Location: locations, Value: slices.Clone(s.values), Label: labels})
}

func (b *profileBuilder) location(code string, offset uint32, stack []Frame) *profile.Location {
	mapping := b.mapping(code)
	location := &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: mapping}
	location.Address = mapping.Start + uint64(offset)
	for _, frame := range stack {
		location.Line = append(location.Line, profile.Line{Function: b.function(frame), Line: int64(frame.Line)})
	}
	b.Location = append(b.Location, location)
	return location
}

func (b *profileBuilder) mapping(code string) *profile.Mapping {
	if b.mappings[code] == nil {
		id := uint64(len(b.Mapping) + 1)
		b.mappings[code] = &profile.Mapping{ID: id, Start: id << 32, Limit: (id + 1) << 32, File: code,
			HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}
		b.Mapping = append(b.Mapping, b.mappings[code])
	}
	return b.mappings[code]
}

func (b *profileBuilder) function(frame Frame) *profile.Function {
	key := Frame{Function: frame.Function, File: frame.File}
	if b.functions[key] == nil {
		b.functions[key] = &profile.Function{ID: uint64(len(b.Function) + 1), Filename: frame.File,
			Name: ShortName(cmp.Or(frame.Function, "[inlined]")), SystemName: frame.Function}
		b.Function = append(b.Function, b.functions[key])
	}
	return b.functions[key]
}
