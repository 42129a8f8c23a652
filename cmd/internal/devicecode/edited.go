package devicecode

import (
	"fmt"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// Edited is the PTXPlus files of a directory. Each stands in for the module that has the same architecture and
// the same kernels.
type Edited struct {
	directory string
	// modules are grouped by keyOf.
	modules map[string][]*ptxplus.Module
}

func kernelsOf(module *ptxplus.Module) (kernels []string) {
	for _, function := range module.Functions {
		if function.Entry != nil {
			kernels = append(kernels, function.Name)
		}
	}
	slices.Sort(kernels)
	return kernels
}

func keyOf(module *ptxplus.Module) string { return fmt.Sprint(module.Arch, kernelsOf(module)) }

// ReadEdited reads the files that `convert` has written to a directory.
func ReadEdited(directory string) (*Edited, error) {
	code := &Edited{directory, map[string][]*ptxplus.Module{}}
	for _, path := range system.PathsIn(directory, "*.ptxplus") {
		module, err := ptxplus.ParseFile(path)
		if err != nil {
			return nil, err
		}
		key := keyOf(module)
		code.modules[key] = append(code.modules[key], module)
	}
	if len(code.modules) == 0 {
		return nil, fmt.Errorf("%s: holds no .ptxplus file; write them with `convert -o DIR/`", directory)
	}
	return code, nil
}

// Replacement returns the module to run in place of our own translation of a program's module.
func (c *Edited) Replacement(origin string, own *ptxplus.Module, notice func(string)) (*ptxplus.Module, error) {
	kernels := kernelsOf(own)
	if len(kernels) == 0 {
		return own, nil
	}
	namesakes := c.modules[keyOf(own)]
	if len(namesakes) == 0 {
		return nil, fmt.Errorf("%s: no file has just the sm_%d kernels of the module of %s with %q; "+
			"write the files again with `convert -o DIR/`", c.directory, own.Arch, origin, kernels[0])
	}
	isStale := func(m *ptxplus.Module) bool { return m.Source != 0 && m.Source != own.Source }
	current := slices.DeleteFunc(slices.Clone(namesakes), isStale)
	switch {
	case len(current) == 0:
		return nil, fmt.Errorf("%s: was made from other machine code than %s has now; write it again with "+
			"`convert -o DIR/`, or to run it all the same, change its .target line to source=%#x",
			namesakes[0].File.Name, origin, own.Source)
	case len(current) > 1:
		var paths []string
		for _, module := range current {
			paths = append(paths, module.File.Name)
		}
		return nil, fmt.Errorf("cannot tell which file is for a module of %s, since these have the same kernels: %s",
			origin, strings.Join(paths, ", "))
	}
	if current[0].Source == 0 {
		if kernel := firstWithOtherSASS(current[0], own); kernel != "" {
			notice(fmt.Sprintf("%s quotes other SASS for %s than %s has; if the program has been rebuilt, the old "+
				"code is running", current[0].File.Name, kernel, origin))
		}
	}
	return current[0], nil
}

// firstWithOtherSASS names a kernel whose slots quote other SASS in the edited module than in our own, or is "". For a
// file that does not name its source, that is the only sign of a rebuilt program, but the user may have edited it so.
func firstWithOtherSASS(edited, own *ptxplus.Module) string {
	for _, kernel := range kernelsOf(own) {
		// Decoding reports any fault in them.
		editedSlots, _ := edited.Slots(edited.Kernel(kernel))
		ownSlots, _ := own.Slots(own.Kernel(kernel))
		quoted := map[uint32]string{}
		for _, slot := range editedSlots {
			quoted[slot.Offset] = slot.SASS
		}
		if slices.ContainsFunc(ownSlots, func(slot ptxplus.Slot) bool { return quoted[slot.Offset] != slot.SASS }) {
			return kernel
		}
	}
	return ""
}
