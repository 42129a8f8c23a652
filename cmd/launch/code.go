package launch

import (
	"cmp"
	"debug/elf"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/parser/dump"
)

// Code is the device code that the simulator is given.
type Code struct {
	Arch instlist.Arch
	// Files are PTXPlus, or PTX if IsPTX is set.
	Files     []File
	IsPTX     bool
	Kernels   []Kernel
	Variables []emit.Variable
}

// File is one text that the simulator loads.
type File struct {
	Text []byte
	// Lines says what each line stands for, from line 1 on. It may be empty.
	Lines []Line
}

// Line is a line of a File.
type Line struct {
	// Kernel is empty outside a kernel.
	Kernel string
	emit.Origin
}

// Kernel is what the simulator and the user need to know of a kernel.
type Kernel struct {
	Name                        string
	Regs, SharedSize, LocalSize int
	// Refusal is why the kernel is not in the files, if it is not.
	Refusal string
}

// Add appends a translated module, without the kernels that were refused.
func (c *Code) Add(m *emit.Module) {
	c.Arch = m.List.Arch
	var file File
	add := func(listing *emit.Listing) {
		file.Text = append(file.Text, listing.Text...)
		for _, origin := range listing.Origins {
			file.Lines = append(file.Lines, Line{listing.Name, origin})
		}
	}
	add(&m.Begin)
	for i := range m.Kernels {
		k := &m.Kernels[i]
		kernel := Kernel{Name: k.Name, Regs: k.Source.Regs, SharedSize: k.Source.SharedSize, LocalSize: k.Source.LocalSize}
		if refusals := m.Refusals(k); len(refusals) > 0 {
			kernel.Refusal = emit.DescribeAt(refusals[0])
		} else {
			add(&k.Listing)
		}
		c.Kernels = append(c.Kernels, kernel)
	}
	add(&m.End)
	c.Files, c.Variables = append(c.Files, file), append(c.Variables, m.Begin.Variables...)
}

// Load translates a program's machine code, or takes its PTX. With arch 0 it
// chooses the newest supported architecture.
func Load(app string, arch instlist.Arch, usePTX bool) (*Code, error) {
	if err := checkLinkage(app); err != nil {
		return nil, err
	}
	arch, err := chooseArch(app, arch)
	if err != nil {
		return nil, err
	}
	in, err := program.Open(app, arch)
	if err != nil {
		return nil, err
	}
	in.ShowProgress()
	code := &Code{}
	err = program.Translate(in, arch, emit.Options{Origins: true}, func(m *emit.Module) error {
		code.Add(m)
		return nil
	})
	if err == nil && usePTX {
		err = code.replaceWithPTX(app)
	}
	return code, err
}

func checkLinkage(app string) error {
	file, err := elf.Open(app)
	if err != nil {
		return fmt.Errorf("%s: not a Linux executable; name the CUDA program itself, not a script", app)
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	if !slices.Contains(libraries, shimName) {
		return fmt.Errorf("%s: does not load %s, so it would bypass the simulator; link it with CUDA 12's `nvcc --cudart shared`", app, shimName)
	}
	return nil
}

func chooseArch(app string, want instlist.Arch) (instlist.Arch, error) {
	in, err := program.Cuobjdump(app, "-lelf")
	if err != nil {
		return 0, err
	}
	names, err := io.ReadAll(in)
	if err = cmp.Or(in.Close(), err); err != nil {
		return 0, err
	}
	var found []instlist.Arch
	for line := range strings.Lines(string(names)) {
		if at := strings.LastIndex(line, "sm_"); at >= 0 {
			number, _ := strconv.Atoi(strings.TrimRight(strings.TrimSuffix(strings.TrimSpace(line[at+3:]), ".cubin"), "a"))
			found = append(found, instlist.Arch(number))
		}
	}
	slices.Sort(found)
	found = slices.Compact(found)
	for _, arch := range slices.Backward(found) {
		if arch.Modern() && (want == 0 || arch == want) {
			return arch, nil
		}
	}
	has, needs := cmp.Or(program.Names(found), "no architecture"), "one of sm_70 to sm_90"
	if want != 0 {
		needs = want.String()
	}
	return 0, fmt.Errorf("%s: has machine code for %s, but %s is needed; compile it with `nvcc -arch=%s`", app, has, needs, cmp.Or(want, 75))
}

// replaceWithPTX keeps the machine code's resources, so that both modes have the same occupancy.
func (c *Code) replaceWithPTX(app string) error {
	in, err := program.Cuobjdump(app, "-ptx")
	if err != nil {
		return err
	}
	modules, err := dump.PTX(in.Name, in)
	if err = cmp.Or(in.Close(), err); err != nil {
		return err
	}
	files := map[instlist.Arch][]File{}
	var newest instlist.Arch
	for _, m := range modules {
		if m.Arch <= c.Arch {
			files[m.Arch], newest = append(files[m.Arch], File{Text: []byte(m.PTX.Text)}), max(newest, m.Arch)
		}
	}
	if newest == 0 {
		return fmt.Errorf("%s: has no PTX for %s; compile it with `nvcc -arch=%[2]s`, or leave out -ptx", app, c.Arch)
	}
	c.Files, c.IsPTX, c.Variables = files[newest], true, nil
	c.Kernels = slices.DeleteFunc(c.Kernels, func(k Kernel) bool { return strings.Contains(k.Name, "$") })
	for i := range c.Kernels {
		c.Kernels[i].Refusal = ""
	}
	return nil
}
