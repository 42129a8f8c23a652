package emit

import (
	"maps"

	"cuobjdump_to_ptxplus/emit/internal/annotate"
	"cuobjdump_to_ptxplus/emit/internal/compiler"
)

// compile translates sm_50 and later.
func (m *Module) compile(annotation annotate.Options) {
	compiled := compiler.New(m.List, annotation)
	inParallel(len(compiled.Functions), func(i int) { compiled.Translate(compiled.Functions[i]) })
	m.text = append(m.text, compiled.Header())
	for _, f := range compiled.Functions {
		k := Kernel{Source: f.Source, Refusals: compiled.Refusals(f)}
		if len(k.Refusals) == 0 {
			m.text = append(m.text, compiled.Declaration(f, ""), f.Code)
		} else {
			m.text = append(m.text, compiled.Declaration(f, k.Refusals[0].String()))
		}
		maps.Copy(m.usedRules, f.Rules)
		if !f.IsKernel() {
			continue
		}
		for _, reached := range compiled.Reachable(f) {
			k.SASS += reached.SASS
			k.PTXPlus += reached.PTXPlus
			k.Distorted = k.Distorted || reached.Distorted
		}
		m.Kernels = append(m.Kernels, k)
	}
}
