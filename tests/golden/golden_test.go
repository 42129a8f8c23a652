// Package golden compares the translation for sm_50 and later with its stored output.
package golden

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/listings"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

// slotText matches one SASS instruction in the output, with its PTXPlus. The group is its opcode and modifiers.
var slotText = regexp.MustCompile(`(?m)^\.sass \S+ "(?:@\S+ )?([^ "]+).*\n(?:\t.*\n)*`)

// firstOfEachSpelling returns the instructions whose opcode and modifiers have not been seen yet.
func firstOfEachSpelling(output string, seen map[string]bool) []byte {
	var shown []byte
	for _, slot := range slotText.FindAllStringSubmatch(output, -1) {
		if !seen[slot[1]] {
			seen[slot[1]] = true
			shown = append(shown, slot[0]...)
		}
	}
	return shown
}

func TestGolden(t *testing.T) {
	var digests strings.Builder
	var all []*emit.Module
	// Maxwell (true) has its own set, since some of its spellings mean something else from Volta on.
	seen := map[bool]map[string]bool{true: {}, false: {}}
	for _, program := range listings.SelfChecking {
		comment := fmt.Sprintf("From cuda/%s.cu, the first instruction of each new spelling, and its PTXPlus.\n",
			program)
		archive := txtar.Archive{Comment: []byte(comment)}
		for _, arch := range listings.AbleToRun(program, listings.StoredArchs) {
			stem := listings.Stem(program, arch)
			output, modules := asm.ConvertedListing(t, files.Read(listings.Path(stem)), emit.Options{})
			all = append(all, modules...)
			digests.WriteString(expect.Digest(stem, output))
			shown := firstOfEachSpelling(output, seen[arch < 70])
			archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprint("sm_", arch), Data: shown})
		}
		expect.Golden(t, "../testdata/golden/"+program+".txtar", string(txtar.Format(&archive)))
	}

	archive := txtar.Archive{Comment: []byte("The same for the hand-written cases.\n")}
	for _, written := range handwritten.Modules() {
		m, output := asm.Translated(t, written.Texts), written.Texts.Converted(t)
		all = append(all, m)
		digests.WriteString(expect.Digest("written."+m.List.Arch.String(), output))
		shown := firstOfEachSpelling(output, seen[m.List.Arch < 70])
		archive.Files = append(archive.Files, txtar.File{Name: m.List.Arch.String(), Data: shown})
	}
	expect.Golden(t, "../testdata/golden/written.txtar", string(txtar.Format(&archive)))
	expect.Golden(t, "../testdata/golden/digests.txt", digests.String())
	asm.RequireEveryRule(t, emit.Rules(), all)
}

// The other goldens show only slots. This one also has the declarations.
func TestGoldenOfWholeModule(t *testing.T) {
	output, _ := asm.ConvertedListing(t, files.Read(listings.Path("inlined-lineinfo")), emit.Options{})
	expect.Golden(t, "../testdata/golden/inlined.ptxplus", output)
}

func TestNoListingIsLeftOver(t *testing.T) {
	var wanted []string
	for _, program := range listings.SelfChecking {
		for _, arch := range listings.AbleToRun(program, listings.StoredArchs) {
			wanted = append(wanted, listings.Path(listings.Stem(program, arch)))
		}
	}
	for _, path := range must.Get(filepath.Glob(listings.Path("*.sm_*"))) {
		if !slices.Contains(wanted, path) {
			t.Errorf("no test reads %s", path)
		}
	}
}
