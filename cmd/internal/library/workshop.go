package library

// Compiles and links in one directory.

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/cmd/libptxplus"
)

// part is source files that are compiled as one, which is several times faster where they share most of their headers.
type part struct {
	name     string
	patterns []string
	flags    []string
}

func (p part) object() string { return path.Join(sourceDirectory, p.name+".o") }

func objectsOf(parts []part) (objects []string) {
	for _, p := range parts {
		objects = append(objects, p.object())
	}
	return objects
}

// workshop is the directory of one build.
type workshop struct {
	*compiler
	ctx       context.Context
	directory string
}

// build calls work with the sources in place.
func (c *compiler) build(ctx context.Context, directory string, work func(workshop) error) error {
	if _, err := exec.LookPath(c.command[0]); err != nil {
		const advice = "install one, or name it in CXX"
		return fmt.Errorf("`run` needs a C++ compiler, and there is no %s; %s", c.command[0], advice)
	}
	defer os.RemoveAll(filepath.Join(directory, sourceDirectory))
	if err := os.CopyFS(filepath.Join(directory, sourceDirectory), libptxplus.Sources); err != nil {
		return err
	}
	return work(workshop{c, ctx, directory})
}

func (w workshop) writeSource(name, text string) (string, error) {
	relative := path.Join(sourceDirectory, name)
	return relative, os.WriteFile(filepath.Join(w.directory, relative), []byte(text), 0o666)
}

func (w workshop) compile(parts []part) error {
	var commands [][]string
	for _, p := range parts {
		var all strings.Builder
		for _, pattern := range p.patterns {
			files, _ := fs.Glob(libptxplus.Sources, pattern)
			for _, file := range files {
				fmt.Fprintf(&all, "#include %q\n", file)
			}
		}
		source, err := w.writeSource(p.name+".cc", all.String())
		if err != nil {
			return err
		}
		commands = append(commands, slices.Concat(w.flags, p.flags, []string{"-c", source, "-o", p.object()}))
	}
	return w.runAll(commands)
}

// sharedObject is what to link.
type sharedObject struct {
	name, soname string
	// exports is its version script.
	exports string
	inputs  []string
}

// noInputs links an empty library.
var noInputs = []string{"-nostdlib", "-x", "c++", os.DevNull, "-x", "none"}

func (w workshop) link(libraries ...sharedObject) error {
	var commands [][]string
	for _, library := range libraries {
		script, err := w.writeSource(library.name+".map", library.exports)
		if err != nil {
			return err
		}
		options := "-Wl,-soname," + library.soname + ",--version-script=" + script
		command := []string{"-shared", "-pthread", "-o", library.name, options}
		commands = append(commands, append(command, library.inputs...))
	}
	return w.runAll(commands)
}

// runAll runs the compiler on each list of arguments, side by side.
func (w workshop) runAll(commands [][]string) error {
	group, ctx := errgroup.WithContext(w.ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxCompilers))
	for _, arguments := range commands {
		group.Go(func() error {
			complaint, err := system.RunTool(ctx, w.directory, slices.Concat(w.command, arguments)...)
			if err != nil {
				// The first errors are the cause of the others.
				const shown = 30
				lines := strings.Split(complaint, "\n")
				return fmt.Errorf("%w\n%s", err, strings.Join(lines[:min(len(lines), shown)], "\n"))
			}
			return nil
		})
	}
	return group.Wait()
}
