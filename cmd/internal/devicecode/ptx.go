package devicecode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/instlist"
)

// ptx returns the paths of the PTX that goes with an image's machine code, as the simulator's parser can read it.
func (t *Translator) ptx(ctx context.Context, im *image, arch instlist.Arch) ([]string, error) {
	key := []string{im.digest, arch.String()}
	m, found := im.ptxFor(arch)
	if !found {
		origin, _ := system.Stamp(im.origin)
		key = append(key, origin)
	}
	entry, err := t.entry(ctx, "ptx", key, func(entry, work string) error {
		if found {
			path, err := t.extract(ctx, im, m, work)
			if err != nil {
				return err
			}
			return writeSimplified(entry, path)
		}
		paths, err := t.linkedPTX(ctx, im.origin, arch, work)
		if err != nil {
			return err
		}
		return writeSimplified(entry, paths...)
	})
	if err != nil {
		return nil, err
	}
	return system.PathsIn(entry, "*.ptx"), nil
}

func writeSimplified(directory string, paths ...string) error {
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		name := filepath.Join(directory, fmt.Sprintf("%06d.ptx", i))
		if err := os.WriteFile(name, []byte(simplifyPTX(string(text), i)), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// linkedPTX extracts the PTX of a program's source files. Code that was linked with -rdc has none of its own.
func (t *Translator) linkedPTX(ctx context.Context, program string, arch instlist.Arch, into string) ([]string, error) {
	if filepath.IsAbs(program) {
		// It finds nothing in a program that has no PTX, which is reported below.
		_, _ = system.RunTool(ctx, into, t.cuobjdumpPath, "-xptx", "all", "-all", program)
	}
	if err := errors.Join(context.Cause(ctx), checkRoom(into)); err != nil {
		return nil, err
	}
	for older := arch; older > 0; older-- {
		paths := system.PathsIn(into, "*."+older.String()+".ptx")
		if len(paths) > 0 {
			return paths, nil
		}
	}
	return nil, fmt.Errorf("%s: has no PTX for %s; compile it with `nvcc -arch=%[2]s`, or leave out -ptx",
		program, arch)
}

var (
	debugLine    = regexp.MustCompile(`^\s*(\.loc\s|\.file\s|\$L__(func_begin|func_end|tmp)\d+:)`)
	debugSection = regexp.MustCompile(`^\s*\.section\s+\.debug_`)
	debugTarget  = regexp.MustCompile(`^(\s*\.target\s.*?),\s*debug\b`)
)

// simplifyPTX blanks what -lineinfo and -G add, most of which the simulator's parser cannot read. It also numbers
// the string literals of a module's n-th file, since the simulator reads all of its files into one scope.
func simplifyPTX(ptx string, n int) string {
	for _, prefix := range []string{"$str", "__unnamed"} {
		ptx = strings.ReplaceAll(ptx, prefix, fmt.Sprintf("%s_%d_", prefix, n))
	}
	var out strings.Builder
	inSection := false
	for line := range strings.Lines(ptx) {
		inSection = inSection || debugSection.MatchString(line)
		if inSection || debugLine.MatchString(line) {
			out.WriteByte('\n')
		} else {
			out.WriteString(debugTarget.ReplaceAllString(line, "$1"))
		}
		inSection = inSection && !strings.Contains(line, "}")
	}
	return out.String()
}
