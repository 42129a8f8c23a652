package devicecode

// Which of an image's members a GPU runs.

import (
	"fmt"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/gpu"
	"cuobjdump_to_ptxplus/instlist"
)

// newest returns the member of the newest architecture among those that suit. It prefers sm_90a to sm_90, since a
// library that has both, as PyTorch does, leaves the kernels that need sm_90a's features empty in the other.
func (im *image) newest(suits func(member) bool) (best member, found bool) {
	for _, m := range im.members {
		if suits(m) && (!found || m.arch > best.arch || m.arch == best.arch && m.specific && !best.specific) {
			best, found = m, true
		}
	}
	return best, found
}

func (im *image) newestMachineCode() (member, bool) {
	return im.newest(func(m member) bool { return !m.isPTX && m.arch.Runnable() })
}

// ptxFor returns the PTX that a driver would compile for a GPU.
func (im *image) ptxFor(arch instlist.Arch) (member, bool) {
	return im.newest(func(m member) bool { return m.isPTX && (m.arch == arch || m.arch < arch && !m.specific) })
}

// preferredArch is the GPU to simulate for an image, or 0 if it has no say.
// A framework has code for every GPU, which says nothing of what the user wants. It gets the newest validated one.
func (im *image) preferredArch() instlist.Arch {
	const many = 4
	archs := map[instlist.Arch]bool{}
	for _, m := range im.members {
		if !m.isPTX {
			archs[m.arch] = true
		}
	}
	validated, found := im.newest(func(m member) bool { return !m.isPTX && gpu.HasValidatedDefault(m.arch) })
	if found && len(archs) >= many {
		return validated.arch
	}
	if m, found := im.newestMachineCode(); found {
		return m.arch
	}
	m, _ := im.newest(func(m member) bool { return m.arch.Runnable() })
	return m.arch
}

// choose picks what a driver would run on a GPU: machine code of the same major version, or else PTX. If the user
// has not named the GPU, any machine code is better than none.
func (im *image) choose(arch instlist.Arch, named bool) (member, error) {
	m, found := im.newest(func(m member) bool {
		compatible := m.arch/10 == arch/10 && m.arch < arch && !m.specific
		return !m.isPTX && m.arch.Runnable() && (m.arch == arch || compatible)
	})
	if !found {
		m, found = im.ptxFor(arch)
	}
	if !found && !named {
		m, found = im.newestMachineCode()
	}
	if found {
		return m, nil
	}
	return m, noCode{fmt.Errorf("%s: has %s, but %s is simulated; "+
		"compile it with `nvcc -arch=%[3]s`, or choose with -arch", im.origin, im.describe(), arch)}
}

func (im *image) describe() string {
	var kinds []string
	for _, m := range im.members {
		if m.isPTX {
			kinds = append(kinds, "PTX for "+m.arch.String())
		} else {
			kinds = append(kinds, "machine code for "+m.arch.String())
		}
	}
	if len(kinds) == 0 {
		return "neither machine code nor PTX"
	}
	return strings.Join(slices.Compact(kinds), ", ")
}
