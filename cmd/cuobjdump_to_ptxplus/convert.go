package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/output"
	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

const convertDescription = "Write the PTXPlus of each module. Several modules need -o DIR/.\n" + inputsDescription

func convertCommand(args []string) error {
	c := newCommand("convert [-arch sm_NN] [-annotate] [-o OUT] INPUT...", convertDescription)
	var arch instlist.Arch
	c.archVar(&arch, archOfInputsUsage)
	out := c.String("o", "-", "write to `OUT`: a file, - for standard output, or DIR/ for one file per module")
	annotate := c.Bool("annotate", false, "add each SASS instruction and its source line as comments")
	if err := c.parseWithInputs(args); err != nil {
		return err
	}
	if err := output.CheckDistinct(*out, c.Args()...); err != nil {
		return err
	}
	request := program.Request{
		Paths:   c.Args(),
		Arch:    arch,
		Options: emit.Options{Annotate: *annotate, SourceLine: program.SourceLines()},
	}
	if info, err := os.Stat(*out); err == nil && info.IsDir() || strings.HasSuffix(*out, "/") {
		return convertToDirectory(request, *out)
	}
	return convertToFile(request, *out)
}

func convertToFile(request program.Request, path string) error {
	var only *emit.Module
	err := translateInputs(request, func(m program.Module) error {
		switch {
		case only == nil || only.List.Empty():
			only = m.Module
		case m.List.Empty():
		case m.List.Arch != only.List.Arch:
			return fmt.Errorf("%s: there is code for %s and %s; choose one with -arch, or give -o a directory",
				m.List.SASS.Name, only.List.Arch, m.List.Arch)
		default:
			return fmt.Errorf("%s: there are several modules; give -o a directory", m.List.SASS.Name)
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

// convertToDirectory names its files only once every module has converted.
func convertToDirectory(request program.Request, directory string) (err error) {
	created := os.Mkdir(directory, 0o777) == nil
	var files []output.Pending
	defer func() {
		for _, file := range files {
			file.Discard()
		}
		if created && err != nil {
			os.Remove(directory)
		}
	}()
	var refusals source.List
	// Inputs of one name share a count, so that no two files get the same name.
	counts := map[string]int{}
	err = translateInputs(request, func(m program.Module) error {
		m.Report(&refusals)
		if refusals.Err() != nil || m.List.Empty() {
			return nil
		}
		stem := stemOf(m.Path)
		counts[stem]++
		path := filepath.Join(directory, fmt.Sprintf("%s.%d.%s.ptxplus", stem, counts[stem], m.List.Arch))
		if err := output.CheckDistinct(path, request.Paths...); err != nil {
			return err
		}
		file, err := output.Prepare(path, contents(m.Module))
		files = append(files, file)
		return err
	})
	if err != nil {
		return err
	}
	if err := refusals.Err(); err != nil {
		return err
	}
	for _, file := range files {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func stemOf(input string) string {
	if input == program.StandardInput {
		return "stdin"
	}
	return strings.TrimSuffix(filepath.Base(input), filepath.Ext(input))
}
