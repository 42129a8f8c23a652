package sweep

import (
	"debug/elf"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/gpu"
	"cuobjdump_to_ptxplus/cmd/internal/system"
)

// inputs collects the files that a point's figures depend on. One too many costs only a needless run.
type inputs struct {
	// working is the working directory, and sweep the sweep's, which holds no input.
	working, sweep string
	paths          map[string]bool
	// named has the files that each file of options names. Points share it, since most have the same configurations.
	named map[optionsFile][]string
}

// optionsFile is a file of the simulator's options, with the directory that its relative paths start from.
type optionsFile struct{ name, directory string }

func (in *inputs) clone() *inputs {
	return &inputs{in.working, in.sweep, maps.Clone(in.paths), in.named}
}

// add reports whether a path is a regular file that was not known yet.
func (in *inputs) add(path string) bool {
	path = from(in.working, path)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || in.paths[path] || strings.HasPrefix(path, "/dev/") {
		return false
	}
	in.paths[path] = true
	return true
}

// addTree adds a file, or all those under a directory.
func (in *inputs) addTree(root string) error {
	root = from(in.working, root)
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		in.add(root)
		return err
	}
	return fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		if path == in.sweep {
			return fs.SkipDir
		}
		in.add(path)
		return err
	})
}

// addCommand adds what all points share.
func (in *inputs) addCommand(request Request) error {
	in.add(request.Tool)
	in.addProgram(request.Program)
	for _, argument := range request.Command[1:] {
		in.addProgram(argument)
		if _, value, found := strings.Cut(argument, "="); found {
			in.addProgram(value)
		}
	}
	for _, path := range request.inputs {
		if err := in.addTree(path); err != nil {
			return fmt.Errorf("-input: %w", err)
		}
	}
	for _, path := range request.ignored {
		delete(in.paths, from(in.working, path))
	}
	return nil
}

// addProgram adds a file and the libraries that it finds outside the system's directories, where kernels may be.
func (in *inputs) addProgram(path string) {
	if !in.add(path) {
		return
	}
	file, err := elf.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	origin := filepath.Dir(from(in.working, path))
	rpath, _ := file.DynString(elf.DT_RPATH)
	runpath, _ := file.DynString(elf.DT_RUNPATH)
	search := strings.Join(slices.Concat(rpath, []string{os.Getenv("LD_LIBRARY_PATH")}, runpath), ":")
	search = strings.NewReplacer("$ORIGIN", origin, "${ORIGIN}", origin).Replace(search)
	libraries, _ := file.ImportedLibraries()
	for _, library := range libraries {
		if strings.Contains(library, "/") {
			in.addProgram(library)
			continue
		}
		for directory := range strings.SplitSeq(search, ":") {
			in.addProgram(filepath.Join(directory, library))
		}
	}
}

func (in *inputs) addOption(o option, value string) error {
	value = strings.Trim(value, `"`)
	switch {
	case o.flag == "code" && value != "":
		return in.addTree(value)
	case o.flag == "gpu", o.flag == "set" && o.name == "config":
		in.addOptionsFile(value, in.working)
	case !o.isSwitch:
		in.add(value)
	}
	return nil
}

// addSimulator adds the build, which may be nil, and the configuration of a name, which may be empty.
func (in *inputs) addSimulator(simulator *gpgpusim.Simulator, config string) error {
	chosen, err := gpu.Catalog{Simulator: simulator}.Chosen(config)
	if err != nil {
		return err
	}
	if chosen != nil {
		in.addConfiguration(chosen.Directory)
	}
	if simulator == nil {
		return nil
	}
	in.add(simulator.Library)
	// Which default a run takes is not known until its program has shown its code.
	if config == "" {
		for _, path := range system.PathsIn(simulator.TestedConfigurations(), "*/"+gpu.ConfigName) {
			in.addConfiguration(filepath.Dir(path))
		}
	}
	return nil
}

func (in *inputs) addConfiguration(directory string) {
	in.addOptionsFile(gpu.ConfigName, directory)
	// The power model reads these by default, without being given their names.
	for _, path := range system.PathsIn(directory, "accelwattch*.xml") {
		in.add(path)
	}
}

// addOptionsFile adds a file of the simulator's options, and the files that their values name.
func (in *inputs) addOptionsFile(name, directory string) {
	key := optionsFile{name, directory}
	if _, known := in.named[key]; !known {
		found := &inputs{working: directory, paths: map[string]bool{}}
		found.scanOptions(name)
		in.named[key] = slices.Collect(maps.Keys(found.paths))
	}
	for _, path := range in.named[key] {
		in.paths[path] = true
	}
}

func (in *inputs) scanOptions(name string) {
	if !in.add(name) {
		return
	}
	// A file that cannot be read is reported when its digest is taken.
	text, _ := os.ReadFile(from(in.working, name))
	previous := ""
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		for _, word := range optionWord().FindAllString(line, -1) {
			word = strings.Trim(word, `"`)
			if previous == "-config" {
				in.scanOptions(word)
			} else {
				in.add(word)
			}
			previous = word
		}
	}
}

var optionWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|\S+`) })
