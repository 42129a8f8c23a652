package reading

import (
	"math/rand/v2"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/listings"
)

// requireAllOrNothing holds for any input: a whole module, or an error and no output.
func requireAllOrNothing(t *testing.T, x asm.Texts) {
	out, err := x.Convert()
	if err != nil && (out != "" || err.Error() == "") || err == nil && !strings.Contains(out, ".target") {
		t.Fatalf("error %v with output %.200q", err, out)
	}
}

func TestMutatedInputs(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		x := handwritten.Sample()
		part := [...]*string{&x.PTX, &x.SASS, &x.ELF}[r.IntN(3)]
		*part = asm.Mutate(*part, r)
		requireAllOrNothing(t, x)
	}
}

func TestMutatedListings(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for _, name := range []string{"sm_52", "sm_52.nvdisasm", "sm_75", "sm_75.nvdisasm"} {
		listing := listings.Sample(name)
		for range 100 {
			modules, err := asm.TranslateListing(asm.Mutate(listing, r), emit.Options{Annotate: true})
			if err != nil {
				expect.Contains(t, err.Error(), "listing")
			} else if out, err := asm.PTXPlus(modules...); err != nil && out != "" {
				t.Fatalf("error %v with output %.200q", err, out)
			}
		}
	}
}

// Every rule's example is a seed, so this reaches each rule with odd operands.
func TestMutatedInstructions(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for modern, instructions := range seedInstructions() {
		for range 10000 {
			requireAllOrNothing(t, oneInstruction(modern, asm.Mutate(instructions[r.IntN(len(instructions))], r)))
		}
	}
}
