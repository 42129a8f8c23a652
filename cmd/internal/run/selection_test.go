package run

import (
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

func TestSelection(t *testing.T) {
	for list, want := range map[string]string{
		"3": "[3]", "2, 4-5": "[2 4 5]", "5-,1": "[1 5 6]", "first": "[2]", "6,first": "[2 6]",
		"0": "error: count from 1", "4-2": `error: "4-2"`, "": "error: not a launch", "1,,2": "error: not a launch",
		"-3": "error: not a launch", "1-2-3": "error: not a launch",
	} {
		var selection Selection
		err := selection.AddLaunches(list)
		var chosen []uint64
		for launch := uint64(1); launch <= 6; launch++ {
			if selection.Chooses(launch, "kernel", launch == 2) {
				chosen = append(chosen, launch)
			}
		}
		expect.Result(t, list, want, chosen, err)
	}
}
