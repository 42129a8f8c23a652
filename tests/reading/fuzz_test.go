package reading

import (
	"io"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/listings"
	"cuobjdump_to_ptxplus/tests/internal/pick"
)

// seedInstructions has the example of each rule, for sm_1x (false) and for later code.
func seedInstructions() map[bool][]string {
	examples := func(rules []*emit.Rule) (texts []string) {
		for _, rule := range rules {
			texts = append(texts, rule.Example)
		}
		return texts
	}
	return map[bool][]string{false: examples(emit.TeslaRules()), true: examples(emit.Rules())}
}

func oneInstruction(modern bool, text string) asm.Texts {
	// The store keeps the flags alive.
	code := pick.If(modern, "FROB; EXIT", "FROB; GST.U64 global14 [R0] (C0.LT), R10")
	kernel := asm.Kernel{Name: "k", Code: code, Bank1: "0 8"}
	x := asm.Module{Arch: pick.If[instlist.Arch](modern, 90, 13), Kernels: []asm.Kernel{kernel}}.Texts()
	x.SASS = strings.Replace(x.SASS, "FROB", text, 1)
	return x
}

func FuzzInstruction(f *testing.F) {
	for modern, instructions := range seedInstructions() {
		for _, instruction := range instructions {
			f.Add(modern, instruction)
		}
	}
	f.Fuzz(func(t *testing.T, modern bool, text string) { requireAllOrNothing(t, oneInstruction(modern, text)) })
}

func fuzzText(f *testing.F, part func(*asm.Texts) *string) {
	const calls = "BSSY B0, L2; @P0 BRA L1; MOV R4, L1; CALL.REL.NOINC L3; L1: BSYNC B0; L2: EXIT; " +
		"L3: FFMA R0, -R1, R2, R0; RET.REL.NODEC R4 0x0"
	flow := asm.Module{Arch: 90, Kernels: []asm.Kernel{{Name: "k", Code: calls}}}
	modules := append(teslaSamples(), flow.Texts())
	for i := range modules {
		f.Add(uint8(i), *part(&modules[i]))
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		x := modules[int(which)%len(modules)]
		*part(&x) = text
		requireAllOrNothing(t, x)
	})
}

func FuzzPTX(f *testing.F) { fuzzText(f, func(x *asm.Texts) *string { return &x.PTX }) }

func FuzzSASS(f *testing.F) { fuzzText(f, func(x *asm.Texts) *string { return &x.SASS }) }

func FuzzELF(f *testing.F) { fuzzText(f, func(x *asm.Texts) *string { return &x.ELF }) }

// FuzzListing covers the cutting of listings and the debug sections.
func FuzzListing(f *testing.F) {
	for _, build := range listings.DebugBuilds {
		f.Add(files.Read(listings.Path("inlined" + build)))
	}
	for _, name := range []string{"sm_52", "sm_120", "sm_52.nvdisasm", "sm_75.nvdisasm"} {
		f.Add(listings.Sample(name))
	}
	f.Add(files.Read("../../parser/testdata/linked.txt"))
	f.Fuzz(func(t *testing.T, listing string) {
		modules, err := asm.TranslateListing(listing, emit.Options{Annotate: true})
		if err != nil && err.Error() == "" {
			t.Fatal("an empty error")
		}
		for _, m := range modules {
			_, _ = m.WriteTo(io.Discard)
		}
	})
}
