package main

import (
	"os"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

func TestCommandsRefuseBeforeWriting(t *testing.T) {
	const stats = `{"mode": "sass", "finished": true, "kernels": [{"name": "f", "launches": 1, "cycles": 1}]}`
	t.Chdir(expect.DirectoryWith(t, "app", "", "a.json", stats))
	t.Setenv("GPGPUSIM_ROOT", "")
	for line, want := range map[string]string{
		"sweep ./app":                                "needs -o DIR",
		"sweep -o out -j 0 ./app":                    "-j has to be",
		"sweep -o out ./missing":                     "./missing",
		"sweep -o out -arch sm_3 ./app":              "the supported architectures",
		"sweep -o out -functional -scoreboard ./app": "-scoreboard needs a timed run",
		"compare -csv a.json a.json a.json":          "the output is also the input",
		"compare -csv out -svg ./out a.json a.json":  "named for two outputs",
		"compare a.json a.json -csv=out":             "has to precede the inputs",
		"gpus a.json":                                "a.json: toml",
		"run -functional -ranges step ./app":         "-ranges need a timed run",
		"compare a.json a.json -csv out":             "has to precede the inputs",
	} {
		expect.Result(t, line, "error: "+want, nil, dispatch(strings.Fields(line)))
	}
	entries, err := os.ReadDir(".")
	expect.Result(t, "files", "2", len(entries), err)
}
