package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const introduction = `# CUDA functions

<!-- Generated from cmd/libptxplus/cuda/api.tsv by go generate. Do not edit. -->

Every function of libcudart and libcuda from CUDA 11.8 to 13.2 is here. [The CUDA runtime](runtime.md) says how they
behave. A function's variant for the per-thread default stream (` + "`_ptsz`, `_ptds`" + `) goes with it.
One that is not provided names itself once on standard error, and returns ` + "`cudaErrorNotSupported`" + `.
`

// page lists the functions that a program can call by name.
func (t *table) page() string {
	var out strings.Builder
	out.WriteString(introduction)
	for _, api := range []string{"Runtime", "Driver"} {
		fmt.Fprintf(&out, "\n## %s API\n", api)
		groups := map[string][]string{}
		for _, f := range t.functions {
			perThread := strings.HasSuffix(f.name, "_ptsz") || strings.HasSuffix(f.name, "_ptds")
			if !perThread && f.name[0] != '_' && strings.HasPrefix(f.name, "cuda") == (api == "Runtime") {
				groups[t.heading(f)] = append(groups[t.heading(f)], f.name)
			}
		}
		for _, heading := range slices.Sorted(maps.Keys(groups)) {
			names := slices.Sorted(slices.Values(groups[heading]))
			if heading == "" {
				heading = "Provided"
			}
			fmt.Fprintf(&out, "\n### %s (%d)\n\n%s\n", heading, len(names), wrap(names))
		}
	}
	return out.String()
}

// heading is empty for a function that is provided, so that those come first.
func (t *table) heading(f function) string {
	switch f.how {
	case "missing":
		return strings.TrimSuffix("Not provided: "+t.advice[f.target], ": ")
	case "private":
		return "Not provided: NVIDIA's private interface, which returns an error"
	}
	return ""
}

func wrap(names []string) string {
	const columns = 120
	lines := []string{""}
	for _, name := range names {
		word := "`" + name + "`"
		last := &lines[len(lines)-1]
		switch {
		case *last == "":
			*last = word
		case len(*last)+len(word) < columns:
			*last += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
