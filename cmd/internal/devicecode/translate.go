// Package devicecode turns the device code that a program hands over into files of PTXPlus, and of PTX.
package devicecode

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/instlist"
)

// Translator turns images into files, and keeps those in the cache.
type Translator struct {
	cache         cache.Cache
	workspace     string
	cuobjdumpPath string
	// identity changes with this program and with cuobjdump.
	identity string
}

// NewTranslator finds the tools. The workspace is for files that are needed only on the way.
func NewTranslator(c cache.Cache, workspace string) (*Translator, error) {
	cuobjdump, err := program.FindTool("cuobjdump")
	if err != nil {
		return nil, err
	}
	tool, toolErr := system.Stamp(cuobjdump)
	self, selfErr := ownBuild()
	return &Translator{c, workspace, cuobjdump, tool + self}, errors.Join(toolErr, selfErr)
}

// Request says what GPU an image is for.
type Request struct {
	GPU instlist.Arch
	// Named tells that the user has chosen it.
	Named   bool
	WithPTX bool
}

// Files are the paths of one module.
type Files struct {
	PTXPlus string
	// VirtualArch is that of the PTX that the machine code was compiled from.
	VirtualArch instlist.Arch
	PTX         []string
}

// Translate gives the files of the code that a driver would pick from an image.
func (t *Translator) Translate(ctx context.Context, origin string, contents []byte, request Request) (Files, error) {
	im, err := t.openImage(ctx, origin, contents)
	if err != nil {
		return Files{}, err
	}
	m, err := im.choose(request.GPU, request.Named)
	if err != nil {
		return Files{}, err
	}
	files, err := t.ptxPlus(ctx, im, m, request.GPU)
	if err == nil && request.WithPTX {
		files.PTX, err = t.ptx(ctx, im, m.arch)
	}
	return files, err
}

// PreferredArch is the GPU to simulate for an image, or 0 if it has no say.
func (t *Translator) PreferredArch(ctx context.Context, origin string, contents []byte) (instlist.Arch, error) {
	im, err := t.openImage(ctx, origin, contents)
	if IsUnrunnable(err) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	return im.preferredArch(), nil
}

// ownBuild identifies this program's code, wherever it has been copied.
func ownBuild() (string, error) {
	file, err := elf.Open("/proc/self/exe")
	if err != nil {
		return "", err
	}
	defer file.Close()
	note := file.Section(".note.go.buildid")
	if note == nil {
		return system.Stamp("/proc/self/exe")
	}
	id, err := note.Data()
	return string(id), err
}

// entry returns a directory of the cache. If that is new, fill gets it, and another directory to work in.
func (t *Translator) entry(ctx context.Context, kind string, key []string,
	fill func(entry, work string) error) (string, error) {
	return t.cache.Entry(ctx, kind, append(key, t.identity), func(entry string) error {
		work, err := os.MkdirTemp(t.workspace, kind)
		if err != nil {
			return err
		}
		defer os.RemoveAll(work)
		return fill(entry, work)
	})
}

// ptxPlus translates a member. PTX is first compiled for the GPU, as a driver would.
func (t *Translator) ptxPlus(ctx context.Context, im *image, m member, gpu instlist.Arch) (Files, error) {
	const codeName, archName = "module.ptxplus", "virtual-arch"
	key := []string{im.digest, m.name}
	var compiler *ptxas
	if m.isPTX {
		var err error
		if compiler, err = findPtxas(gpu, m.specific); err != nil {
			return Files{}, err
		}
		key = append(key, compiler.stamp, compiler.target)
	}
	entry, err := t.entry(ctx, "ptxplus", key, func(entry, work string) error {
		path, err := t.extract(ctx, im, m, work)
		if err == nil && compiler != nil {
			path, err = compiler.compile(ctx, im.origin, path)
		}
		if err != nil {
			return err
		}
		text, err := translateCubin(ctx, path)
		if err != nil {
			return fmt.Errorf("%s: cannot translate its machine code: %w", im.origin, err)
		}
		arch, err := virtualArch(path)
		return errors.Join(err,
			os.WriteFile(filepath.Join(entry, codeName), text, 0o600),
			os.WriteFile(filepath.Join(entry, archName), []byte(arch.String()), 0o600))
	})
	if err != nil {
		return Files{}, err
	}
	name, err := os.ReadFile(filepath.Join(entry, archName))
	if err != nil {
		return Files{}, err
	}
	arch, err := instlist.ParseArch(string(name))
	return Files{PTXPlus: filepath.Join(entry, codeName), VirtualArch: arch}, err
}

func translateCubin(ctx context.Context, path string) ([]byte, error) {
	var text bytes.Buffer
	write := func(m program.Module) error { return m.WriteRunnable(&text) }
	err := program.Translate(ctx, program.Request{Paths: []string{path}}, write)
	return text.Bytes(), err
}
