package main

import (
	"errors"
	"io"
	"os"
	"runtime/debug"

	"cuobjdump_to_ptxplus/cmd/internal/output"
	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/lexer/source"
	"cuobjdump_to_ptxplus/parser"
)

// convertPaths is the form in which the simulator calls its converter.
func convertPaths(ptxPath, sassPath, elfPath, outPath string) error {
	if err := output.CheckDistinct(outPath, ptxPath, sassPath, elfPath); err != nil {
		return err
	}
	// Nearly all memory lives until the one module is written, so frequent collections would find little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	prepareHeap(ptxPath, sassPath, elfPath)
	ptx, ptxErr := source.ReadFile(ptxPath)
	sass, sassErr := source.ReadFile(sassPath)
	elf, elfErr := source.ReadFile(elfPath)
	if err := errors.Join(ptxErr, sassErr, elfErr); err != nil {
		return err
	}
	list, err := parser.Parse(ptx, sass, elf)
	if err != nil {
		return err
	}
	return writeModule(outPath, emit.Translate(list, emit.Options{}))
}

func writeModule(path string, module *emit.Module) error {
	var refusals source.List
	module.Report(&refusals)
	if refusals.Err() != nil {
		return &refusals
	}
	return output.Write(path, contents(module))
}

func contents(module *emit.Module) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := module.WriteTo(w)
		return err
	}
}
