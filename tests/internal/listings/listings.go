// Package listings names the stored output of cuobjdump.
package listings

import (
	"fmt"
	"regexp"
	"slices"

	"cuobjdump_to_ptxplus/tests/internal/files"
)

// The goldens show what the translation is. The simulator suite shows that it is right, by executing the same inputs.

// SelfChecking are the programs of testdata/cuda whose listings are stored.
var SelfChecking = []string{
	"integer", "packed", "float", "half", "memory", "addresses", "control", "divergence", "groups", "matrix", "uniform",
	"texture", "hopper", "linked", "clusters", "bulk", "warpgroup", "scaled",
}

// StoredArchs have between them every rule, and every way in which the listings differ.
var StoredArchs = []int{53, 61, 70, 75, 80, 89, 90, 100, 120}

// oldestArch is for the programs whose instructions the first Maxwell lacks.
var oldestArch = map[string]int{"half": 53, "matrix": 70, "hopper": 90, "clusters": 90}

// specificArchs is for the programs that need features which only some architectures have, as sm_90a does.
var specificArchs = map[string][]int{"bulk": {90, 120}, "warpgroup": {90}, "scaled": {120}}

// IsSpecific tells whether a program is compiled for sm_90a in place of sm_90, and so on.
func IsSpecific(program string) bool { return specificArchs[program] != nil }

// AbleToRun leaves out the architectures that are too old for a program.
func AbleToRun(program string, archs []int) []int {
	return slices.DeleteFunc(slices.Clone(archs), func(arch int) bool {
		return arch < oldestArch[program] || IsSpecific(program) && !slices.Contains(specificArchs[program], arch)
	})
}

// Stem names a program's listing for an architecture.
func Stem(program string, arch int) string { return fmt.Sprintf("%s.sm_%d", program, arch) }

// Path is where a listing is stored.
func Path(stem string) string { return "../testdata/listings/" + stem + ".txt.gz" }

// Sample is what cuobjdump prints for a small program.
func Sample(arch string) string { return files.Read("../../parser/testdata/sample." + arch + ".txt") }

// Padding matches runs of spaces, which would only make the stored listings larger.
var Padding = regexp.MustCompile(`  +`)

// DebugBuilds are the options with which inlined.cu has a stored listing.
var DebugBuilds = []string{"-lineinfo", "-G"}
