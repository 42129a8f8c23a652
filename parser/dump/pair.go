package dump

import (
	"slices"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

// Finish returns the modules that Read kept: those of sm_1x, those whose texts
// were printed apart, and those that lack a text.
func (s *Set) Finish() []*Module {
	partners := s.pairByFunction()
	var modules []*Module
	for _, sass := range s.sass {
		modules = append(modules, module(sass, partners[sass]))
	}
	for _, elf := range s.elf {
		if partners[elf] == nil {
			modules = append(modules, module(nil, elf))
		}
	}
	modules = slices.Concat(s.tesla, modules)
	s.attachPTX(modules)
	*s = Set{}
	return modules
}

// pairByFunction maps each SASS text to the first free ELF text that has all its functions, and back.
func (s *Set) pairByFunction() map[*piece]*piece {
	type key struct {
		arch     instlist.Arch
		function string
	}
	// The key without a function lists every text, for SASS of which -fun has left nothing.
	const anyFunction = ""
	holders := map[key][]*piece{}
	for _, elf := range s.elf {
		for _, function := range slices.Concat(elf.functions, []string{anyFunction}) {
			holders[key{elf.arch, function}] = append(holders[key{elf.arch, function}], elf)
		}
	}
	partners := map[*piece]*piece{}
	pair := func(sass *piece, function string) {
		// CUDA 4 names no architecture in the ELF text of a cubin.
		for _, k := range []key{{sass.arch, function}, {0, function}} {
			for len(holders[k]) > 0 && partners[holders[k][0]] != nil {
				holders[k] = holders[k][1:]
			}
			for _, elf := range holders[k] {
				if partners[elf] == nil && hasAll(elf, sass) {
					partners[sass], partners[elf] = elf, sass
					return
				}
			}
		}
	}
	for _, sass := range s.sass {
		if len(sass.functions) > 0 {
			pair(sass, sass.functions[0])
		}
	}
	for _, sass := range s.sass {
		if len(sass.functions) == 0 {
			pair(sass, anyFunction)
		}
	}
	return partners
}

// hasAll reports whether an ELF text has code for every function of a SASS text.
func hasAll(elf, sass *piece) bool {
	names := make(map[string]bool, len(elf.functions))
	for _, name := range elf.functions {
		names[name] = true
	}
	return !slices.ContainsFunc(sass.functions, func(name string) bool {
		original, _ := instlist.CutCopyNumber(name)
		return !names[name] && !names[original]
	})
}

// attachPTX gives the n-th sm_1x module of a source file and architecture its n-th PTX.
func (s *Set) attachPTX(modules []*Module) {
	type key struct {
		identifier string
		arch       instlist.Arch
	}
	texts, taken := map[key][]*source.File{}, map[key]int{}
	for _, ptx := range s.ptx {
		k := key{ptx.identifier(), ptx.arch}
		texts[k] = append(texts[k], ptx.file)
	}
	for _, m := range modules {
		own := key{m.identifier, m.Arch}
		n := taken[own]
		taken[own]++
		// The code may have been compiled from the PTX of an older architecture.
		for arch := m.Arch; arch.Tesla() && m.PTX == nil; arch-- {
			if found := texts[key{m.identifier, arch}]; n < len(found) {
				m.PTX = found[n]
			}
		}
	}
}
