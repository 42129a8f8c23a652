package instlist

import (
	"math"
	"slices"
)

// needValues lists the records for which apply would not notice that the line with their values is lost.
var needValues = []string{
	"EIATTR_REGCOUNT", "EIATTR_MIN_STACK_SIZE", "EIATTR_FRAME_SIZE", "EIATTR_EXTERNS", "EIATTR_INDIRECT_BRANCH_TARGETS",
}

// mergeAttributes applies the .nv.info records that conversion needs.
func (m *merger) mergeAttributes() {
	for _, section := range m.Sections {
		owner := m.owner(section, ".nv.info.")
		for i := range section.Attributes {
			attribute, k := &section.Attributes[i], owner
			if len(attribute.Symbols)+len(attribute.Values) == 0 && slices.Contains(needValues, attribute.Name) {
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

// apply gives k what one record says. It returns false if the values do not fit the record.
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
		if name == "EIATTR_REQNTID" {
			k.Block = [3]int{int(values[0]), int(values[1]), int(values[2])}
		}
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
		// The second value has the size in its upper half.
		k.ParamBase = int(values[1] & 0xffff)
	case "EIATTR_KPARAM_INFO", "EIATTR_KPARAM_INFO_V2":
		// The values are an index, the ordinal, the offset and the size.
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
