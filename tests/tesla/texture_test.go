package tesla

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/corpus"
	"cuobjdump_to_ptxplus/tests/internal/expect"
)

var fetch = regexp.MustCompile(`tex\.(\dd)\.v4\.\w+\.(\w+)\s*\{[^}]*\}\s*,\s*\[?(\w+)`)

// fetches lists the textures that some code reads, each with its dimensions and type of coordinate.
func fetches(code string) string {
	found := map[string]bool{}
	for _, match := range fetch.FindAllStringSubmatch(code, -1) {
		found[strings.Join(match[1:], " ")+"\n"] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(found)), "")
}

func TestCorpusTexturesAreThoseOfThePTX(t *testing.T) {
	kernels := 0
	corpus.EachCase(t, corpus.Tesla, func(t *testing.T, directory string) {
		x := asm.Load(directory)
		converted := x.Converted(t)
		for _, k := range asm.Translated(t, x).Kernels {
			want := fetches(regexp.MustCompile(`(?s)\.entry\s+` + k.Source.Name + `\b.*?\n\s*\}`).FindString(x.PTX))
			got := fetches(regexp.MustCompile(`(?s)\.entry\s+` + k.Source.Name + `\b.*?\n\}\n`).FindString(converted))
			if want+got != "" {
				kernels++
				expect.Same(t, k.Source.Name, want, got)
			}
		}
	})
	t.Log(kernels, "kernels read textures")
}
