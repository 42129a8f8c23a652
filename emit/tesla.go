package emit

import (
	"slices"

	"cuobjdump_to_ptxplus/emit/internal/annotate"
	"cuobjdump_to_ptxplus/emit/internal/tesla"
)

func (m *Module) translateTesla(annotation annotate.Options) {
	translator := tesla.New(m.List, annotation)
	begin := translator.Begin()
	kernels := translator.Kernels()
	outputs := make([]*tesla.Output, len(kernels))
	inParallel(len(kernels), func(i int) { outputs[i] = translator.Kernel(kernels[i]) })

	m.faults = begin.Refusals
	m.text = append(m.text, begin.Text)
	for i, out := range outputs {
		m.text = append(m.text, out.Text)
		m.Kernels = append(m.Kernels, Kernel{
			Source: kernels[i], SASS: out.SASS, PTXPlus: out.PTXPlus,
			// The simulator issues each of these instructions, so a longer kernel is a slower one.
			Distorted: out.Emulates || out.PTXPlus > 2*out.SASS,
			Refusals:  slices.Concat(m.faults, out.Refusals),
		})
		m.usedTeslaRules = append(m.usedTeslaRules, out.Rules)
	}
	m.text = append(m.text, []byte(tesla.End))
}
