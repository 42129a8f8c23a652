package tesla

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

// besideItsPTXPlus shows an sm_13 case without the instructions that load its inputs and store its result.
func besideItsPTXPlus(c handwritten.Case) (text []byte) {
	cases := []handwritten.Case{c}
	module := handwritten.AssembleCases(handwritten.DataModule, handwritten.TeslaBefore, cases, handwritten.TeslaAfter)
	list := must.Get(module.Parse())
	instructions, _, _ := dissect(must.Get(asm.PTXPlus(emit.Translate(list, emit.Options{Annotate: true}))))
	for _, in := range instructions[strings.Count(handwritten.TeslaBefore, ";") : len(instructions)-1] {
		text = fmt.Appendln(text, in.sass+strings.ReplaceAll(in.code, "\t", "\n\t"))
	}
	return text
}

func TestTeslaGolden(t *testing.T) {
	cases, module := handwritten.TeslaCases()
	archive := txtar.Archive{Comment: []byte("The instructions of each hand-written sm_13 case, and their PTXPlus.\n")}
	for _, c := range cases {
		archive.Files = append(archive.Files, txtar.File{Name: c.Name, Data: besideItsPTXPlus(c)})
	}
	expect.Golden(t, "../testdata/golden/sm_13.txtar", string(txtar.Format(&archive)))
	expect.Golden(t, "../testdata/golden/textures.ptxplus", handwritten.TextureModule.Texts().Converted(t))
	expect.Golden(t, "../testdata/golden/sm_13.digest.txt", expect.Digest("sm_13", module.Converted(t)))
	executed := []*emit.Module{asm.Translated(t, module), asm.Translated(t, handwritten.TextureModule.Texts())}
	asm.RequireEveryRule(t, emit.TeslaRules(), executed)
}
