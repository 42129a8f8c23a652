package instlist

import (
	"math"
	"slices"

	"cuobjdump_to_ptxplus/lexer/source"
)

// DummyKernel is what old compilers put in a module without kernels. It has no PTX.
const DummyKernel = "__cuda_dummy_entry__"

// valued lists the records that would be passed over if their values were lost.
var valued = []string{
	"EIATTR_REGCOUNT", "EIATTR_MIN_STACK_SIZE", "EIATTR_FRAME_SIZE", "EIATTR_EXTERNS", "EIATTR_INDIRECT_BRANCH_TARGETS",
}

// mergeAttributes applies the .nv.info records that conversion needs.
func (m *merger) mergeAttributes() {
	for _, section := range m.Sections {
		owner := m.owner(section, ".nv.info.")
		for i := range section.Attributes {
			attribute, k := &section.Attributes[i], owner
			if len(attribute.Symbols)+len(attribute.Values) == 0 && slices.Contains(valued, attribute.Name) {
				m.errors.Addf(m.ELF, attribute.Pos, "%s has no value (is a line missing?)", attribute.Name)
				continue
			}
			if k == nil && len(attribute.Symbols) > 0 {
				k = m.function(attribute.Symbols[0])
			}
			if k != nil && attribute.Name == "EIATTR_EXTERNS" {
				for _, symbol := range attribute.Symbols {
					k.Externs = append(k.Externs, symbol.Name)
				}
			}
			if k != nil && !m.apply(k, attribute.Name, attribute.Values) {
				m.errors.Addf(m.ELF, attribute.Pos,
					"%s is incomplete or out of range (is the file cut short?)", attribute.Name)
			}
		}
	}
}

// function returns the kernel or separately compiled function that a record names, or nil.
func (m *merger) function(reference SymbolReference) *Kernel {
	if len(m.sectionsByName[".text."+reference.Name]) < 2 {
		return m.Kernel(reference.Name)
	}
	if symbol := m.symbol(reference.Index); symbol != nil {
		return m.CodeOf(symbol)
	}
	return nil
}

func (m *merger) apply(k *Kernel, name string, values []int64) (ok bool) {
	switch name {
	case "EIATTR_REGCOUNT":
		if len(values) < 1 {
			return false
		}
		k.Regs = int(values[0])
	case "EIATTR_MAX_THREADS", "EIATTR_REQNTID":
		const mostInADimension = 1 << 20
		if len(values) != 3 || max(values[0], values[1], values[2]) > mostInADimension {
			return false
		}
		k.MaxThreads = int(values[0] * values[1] * values[2])
	case "EIATTR_CTA_PER_CLUSTER":
		if len(values) != 3 || slices.Min(values) < 1 || slices.Max(values) > math.MaxUint16 {
			return false
		}
		k.Cluster = [3]int{int(values[0]), int(values[1]), int(values[2])}
	case "EIATTR_MAX_CLUSTER_RANK":
		if len(values) < 1 {
			return false
		}
		k.MaxClusterBlocks = int(values[0])
	case "EIATTR_EXPLICIT_CLUSTER":
		k.NeedsCluster = true
	case "EIATTR_NUM_BARRIERS":
		if len(values) < 1 {
			return false
		}
		k.Text.Resources.Barriers = int(values[0])
	case "EIATTR_MIN_STACK_SIZE", "EIATTR_FRAME_SIZE":
		// Recursion makes the size unknown, which is printed as all ones.
		if len(values) > 0 && values[0] != 0xffffffff {
			k.LocalSize = max(k.LocalSize, int(values[0]))
		}
	case "EIATTR_PARAM_CBANK":
		if len(values) < 2 {
			return false
		}
		k.ParamBase = int(values[1] & 0xffff)
	case "EIATTR_KPARAM_INFO", "EIATTR_KPARAM_INFO_V2":
		if len(values) < 4 || values[1] >= MaxParams || values[2]+values[3] > MaxParamSize {
			return false
		}
		ordinal := int(values[1])
		k.Params = append(k.Params, make([]Param, max(0, ordinal+1-len(k.Params)))...)
		k.Params[ordinal] = Param{Offset: int(values[2]), Size: int(values[3])}
	case "EIATTR_SMEM_PARAM_OFFSETS":
		if m.PTX != nil {
			// This only counts them, for mergeSignatures.
			k.Params = append(k.Params, make([]Param, max(0, len(values)-len(k.Params)))...)
		}
	case "EIATTR_IMAGE_SLOT":
		if len(values) < 2 || values[0] >= int64(len(m.Symbols)) {
			return false
		}
		if k.Textures == nil {
			k.Textures = map[int]string{}
		}
		k.Textures[int(values[1])] = m.Symbols[values[0]].Name
	case "EIATTR_INDIRECT_BRANCH_TARGETS":
		if k.JumpTargets == nil {
			k.JumpTargets = map[uint32][]uint32{}
		}
		// Each branch is its address, a count, and that many targets.
		for ; len(values) > 0; values = values[2+values[1]:] {
			if len(values) < 2 || values[1] > int64(len(values)-2) {
				return false
			}
			pc := uint32(values[0])
			for _, target := range values[2 : 2+values[1]] {
				k.JumpTargets[pc] = append(k.JumpTargets[pc], uint32(target))
			}
		}
	}
	return true
}

// mergeSignatures takes the parameters of sm_1x kernels from their PTX, whose
// names and types the output repeats. Later kernels need only .nv.info.
func (m *merger) mergeSignatures() {
	if !m.Arch.Tesla() {
		return
	}
	if m.PTX == nil {
		m.describeWithoutPTX()
		return
	}
	declared := make(map[*Kernel]bool, len(m.Signatures))
	for _, signature := range m.Signatures {
		k := m.Kernel(signature.Name)
		if k == nil {
			m.errors.Addf(m.PTX, signature.Pos,
				"kernel %s is not in %s (is that file cut short, or from another program?)",
				signature.Name, m.SASS.Name)
			continue
		}
		if len(signature.Params) < len(k.Params) {
			m.errors.Addf(m.PTX, signature.Pos, "kernel %s has %d parameters in %s (is a line missing?)",
				k.Name, len(k.Params), m.ELF.Name)
		}
		declared[k], k.Params = true, signature.Params
	}
	textures := map[string]bool{}
	for _, name := range m.Textures {
		textures[name] = true
	}
	for _, symbol := range m.Symbols {
		if symbol.Type == TextureSymbol && !textures[symbol.Name] {
			m.errors.Addf(m.PTX, source.NoPos, "lacks texture %s, which %s has %s",
				symbol.Name, m.ELF.Name, otherProgram)
		}
	}
	for _, k := range m.Kernels {
		if k.Entry && !declared[k] && k.Name != DummyKernel {
			m.errors.Addf(m.PTX, source.NoPos, "lacks kernel %s, which %s has %s", k.Name, m.SASS.Name, otherProgram)
		}
	}
}

// describeWithoutPTX fills in what the PTX of an sm_1x module would have said.
func (m *merger) describeWithoutPTX() {
	m.Version, m.Targets = "1.4", []string{m.Arch.String()}
	for _, symbol := range m.Symbols {
		if symbol.Type == TextureSymbol {
			m.Textures = append(m.Textures, symbol.Name)
		}
	}
	for _, section := range m.Sections {
		k := m.owner(section, ".nv.info.")
		for _, attribute := range section.Attributes {
			if k != nil && k.Params == nil && attribute.Name == "EIATTR_SMEM_PARAM_OFFSETS" {
				m.errors.Addf(m.ELF, attribute.Pos, "this compiler records no parameter sizes, "+
					"so the kernel's PTX is needed; list it with `cuobjdump -ptx -elf -sass`")
			}
		}
	}
}
