// Grammar runs golex on each .l file and goyacc on each .y file that it is given.
// Both tools exit 0 after conflicts or invalid Go, so it checks for them.
package main

import (
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	for _, spec := range os.Args[1:] {
		if err := generate(spec); err != nil {
			fmt.Fprintf(os.Stderr, "grammar: %s: %v\n", spec, err)
			os.Exit(1)
		}
	}
}

func generate(spec string) error {
	target := spec + ".go"
	args := []string{"run", "modernc.org/golex", "-o", target, spec}
	if filepath.Ext(spec) == ".y" {
		args = []string{"run", "golang.org/x/tools/cmd/goyacc", "-l", "-v", "", "-o", target, spec}
	}
	tool := exec.Command("go", args...)
	tool.Stderr = os.Stderr
	complaints, err := tool.Output()
	if err != nil {
		return err
	}
	if len(complaints) > 0 {
		return fmt.Errorf("%s", complaints)
	}
	code, err := os.ReadFile(target)
	if err != nil {
		return err
	}
	if name, isLexer := strings.CutSuffix(spec, ".l"); isLexer {
		if code, err = tabulate(code, name); err != nil {
			return err
		}
	}
	if code, err = format.Source(code); err != nil {
		return err
	}
	return os.WriteFile(target, code, 0o644)
}
