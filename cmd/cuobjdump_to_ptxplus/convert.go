package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/output"
	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

func convert(args []string) error {
	c := newCommand("convert [-arch sm_NN] [-annotate] [-o OUT] INPUT")
	out := c.String("o", "-", "write to `OUT`: a file, or a folder that gets a file for each module")
	annotate := c.Bool("annotate", false, "add each SASS instruction and its source line as comments")
	if err := c.parse(args, false); err != nil {
		return err
	}
	if err := output.CheckDistinct(*out, c.Arg(0)); err != nil {
		return err
	}
	prepareHeap(c.Arg(0))
	in, err := program.Open(c.Arg(0), c.arch)
	if err != nil {
		return err
	}
	in.ShowProgress()
	options := emit.Options{Annotate: *annotate, SourceLine: program.SourceLines()}
	if info, err := os.Stat(*out); err == nil && info.IsDir() || strings.HasSuffix(*out, "/") {
		return convertToFolder(in, c.Arg(0), c.arch, options, *out)
	}
	return convertToFile(in, c.arch, options, *out)
}

// isEmpty holds for the module that nvcc adds when it links.
func isEmpty(m *emit.Module) bool { return len(m.Kernels) == 0 && len(m.List.Variables) == 0 }

func convertToFile(in *program.Input, arch instlist.Arch, options emit.Options, path string) error {
	var only *emit.Module
	err := program.Translate(in, arch, options, func(m *emit.Module) error {
		switch {
		case only == nil || isEmpty(only):
			only = m
		case isEmpty(m):
		case m.List.Arch != only.List.Arch:
			return fmt.Errorf("%s: holds code for %s and %s; choose one with -arch, or give -o a folder", in.Name, only.List.Arch, m.List.Arch)
		default:
			return fmt.Errorf("%s: holds several modules; give -o a folder", in.Name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if path == "-" {
		return contents(only)(os.Stdout)
	}
	return writeModule(path, only)
}

// convertToFolder names its files only once every module has converted.
func convertToFolder(in *program.Input, input string, arch instlist.Arch, options emit.Options, folder string) (err error) {
	if os.Mkdir(folder, 0o777) == nil {
		defer func() {
			if err != nil {
				os.Remove(folder)
			}
		}()
	}
	stem := strings.TrimSuffix(filepath.Base(input), filepath.Ext(input))
	if input == "-" {
		stem = "stdin"
	}
	var files []output.Pending
	defer func() {
		for file := range slices.Values(files) {
			file.Discard()
		}
	}()
	var refusals source.List
	err = program.Translate(in, arch, options, func(m *emit.Module) error {
		if m.Report(&refusals); refusals.Err() != nil || isEmpty(m) {
			return nil
		}
		file, err := output.Prepare(filepath.Join(folder, fmt.Sprintf("%s.%d.%s.ptxplus", stem, len(files)+1, m.List.Arch)), contents(m))
		files = append(files, file)
		return err
	})
	if err == nil {
		err = refusals.Err()
	}
	for i := 0; err == nil && i < len(files); i++ {
		err = files[i].Commit()
	}
	return err
}
