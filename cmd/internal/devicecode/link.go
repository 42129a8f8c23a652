package devicecode

// What a driver does with CUDA's own tools when a program asks.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/instlist"
)

// Link joins relocatable code into one cubin. What is wrong with the inputs is in the answer, for the program to hear.
func (t *Translator) Link(ctx context.Context, inputs []wire.LinkInput, gpu instlist.Arch) (wire.Linked, error) {
	const cubin = "linked.cubin"
	work, err := os.MkdirTemp(t.workspace, "link")
	if err != nil {
		return wire.Linked{}, err
	}
	defer os.RemoveAll(work)
	linker, err := program.FindTool("nvlink")
	if err != nil {
		return wire.Linked{}, err
	}
	compiler, err := findPtxas(gpu, slices.ContainsFunc(inputs, isSpecificPTX))
	if err != nil {
		return wire.Linked{}, err
	}
	var commands [][]string
	target := "-arch=" + compiler.target
	linking := []string{linker, target, "-o", cubin}
	for i, input := range inputs {
		name := fmt.Sprint(i, ".", filepath.Base(input.Suffix))
		if err := os.WriteFile(filepath.Join(work, name), []byte(input.Contents), 0o600); err != nil {
			return wire.Linked{}, err
		}
		if input.Suffix == "ptx" {
			commands = append(commands, []string{compiler.path, target, "-c", name, "-o", name + ".cubin"})
			name += ".cubin"
		}
		linking = append(linking, name)
	}
	for _, command := range append(commands, linking) {
		if printed, err := system.RunTool(ctx, work, command...); err != nil {
			return wire.Linked{Complaint: fmt.Sprintf("%v: %s", err, printed)}, context.Cause(ctx)
		}
	}
	linked, err := os.ReadFile(filepath.Join(work, cubin))
	return wire.Linked{Cubin: string(linked)}, err
}

// isSpecificPTX is true of PTX for a target such as sm_90a.
func isSpecificPTX(input wire.LinkInput) bool {
	target := ptxTarget.FindStringSubmatch(input.Contents)
	return input.Suffix == "ptx" && target != nil && target[2] != ""
}

var printedRelease = regexp.MustCompile(`release (\d+)\.(\d+)`)

// Release is that of the user's ptxas. A program that writes PTX goes by the driver's release, so the two must agree.
func (t *Translator) Release(ctx context.Context) wire.Release {
	path, err := program.FindTool("ptxas")
	if err != nil {
		return wire.Release{}
	}
	// One that fails prints no release.
	printed, _ := system.RunTool(ctx, t.workspace, path, "--version")
	match := printedRelease.FindStringSubmatch(printed)
	if match == nil {
		return wire.Release{}
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return wire.Release{Number: int32(1000*major + 10*minor)}
}
