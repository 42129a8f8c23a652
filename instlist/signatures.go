package instlist

import "cuobjdump_to_ptxplus/lexer/source"

// DummyKernel is what old compilers put in a module without kernels. It has no PTX.
const DummyKernel = "__cuda_dummy_entry__"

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
		declared[k] = true
		k.Params = signature.Params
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
