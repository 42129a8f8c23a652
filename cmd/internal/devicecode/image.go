package devicecode

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/instlist"
)

// image is device code as a program hands it over: a fatbin, a cubin, or PTX.
type image struct {
	// origin names it in messages. It is the path of the executable or library that holds it, if there is one.
	origin   string
	contents []byte
	digest   string
	members  []member
}

// member is the code for one architecture in an image.
type member struct {
	// name is what cuobjdump calls it.
	name  string
	arch  instlist.Arch
	isPTX bool
	// specific marks code such as sm_90a's, which may use features of that one GPU.
	specific bool
}

// noCode is the error for an image that the simulated GPU cannot load. The program gets CUDA's error, and goes on.
type noCode struct{ error }

// IsUnrunnable tells such an error from a failure of ours.
func IsUnrunnable(err error) bool {
	_, found := errors.AsType[noCode](err)
	return found
}

const imageName = "image"

var (
	fatbinMagic = []byte{0x50, 0xed, 0x55, 0xba}
	// listedMember matches a line such as "ELF file    2: image.2.sm_75.cubin".
	listedMember = regexp.MustCompile(`(?m): (\S*(sm_\d+)([a-z]?)\.(cubin|ptx))\s*$`)
	ptxTarget    = regexp.MustCompile(`(?m)^\s*\.target\s+(sm_\d+)([a-z]?)`)
)

func (im *image) isFatbin() bool { return bytes.HasPrefix(im.contents, fatbinMagic) }

func (t *Translator) openImage(ctx context.Context, origin string, contents []byte) (*image, error) {
	im := &image{origin: origin, contents: contents, digest: fmt.Sprintf("%x", sha256.Sum256(contents))}
	if !im.isFatbin() && !bytes.HasPrefix(contents, []byte(elf.ELFMAG)) {
		im.contents = bytes.TrimRight(contents, "\x00")
		target := ptxTarget.FindSubmatch(im.contents)
		if target == nil {
			return nil, noCode{fmt.Errorf("%s: is not a fatbin, a cubin or PTX", origin)}
		}
		arch, _ := instlist.ParseArch(string(target[1]))
		im.members = []member{{arch: arch, isPTX: true, specific: len(target[2]) > 0}}
		return im, nil
	}
	const listName = "list"
	entry, err := t.entry(ctx, "members", []string{im.digest}, func(entry, work string) error {
		list, err := t.cuobjdump(ctx, im, work, "-lelf", "-lptx")
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(entry, listName), []byte(list), 0o600)
	})
	if err != nil {
		return nil, err
	}
	list, err := os.ReadFile(filepath.Join(entry, listName))
	im.members = parseMembers(string(list))
	return im, err
}

func parseMembers(list string) []member {
	var members []member
	for _, match := range listedMember.FindAllStringSubmatch(list, -1) {
		arch, _ := instlist.ParseArch(match[2])
		m := member{name: match[1], arch: arch, isPTX: match[4] == "ptx", specific: match[3] != ""}
		members = append(members, m)
	}
	return members
}

// cuobjdump runs that program on an image, in a directory.
func (t *Translator) cuobjdump(ctx context.Context, im *image, directory string, options ...string) (string, error) {
	if err := os.WriteFile(filepath.Join(directory, imageName), im.contents, 0o600); err != nil {
		return "", err
	}
	command := slices.Concat([]string{t.cuobjdumpPath}, options, []string{imageName})
	printed, err := system.RunTool(ctx, directory, command...)
	if err := errors.Join(context.Cause(ctx), checkRoom(directory)); err != nil {
		return "", err
	}
	if err != nil {
		return "", noCode{fmt.Errorf("%s: cuobjdump cannot read its device code: %w: %s", im.origin, err, printed)}
	}
	return printed, nil
}

// checkRoom fails on a full disk, where a tool may have written part of a file without saying so.
func checkRoom(directory string) error {
	return os.WriteFile(filepath.Join(directory, "room"), make([]byte, 1<<16), 0o600)
}

// extract writes a member into a directory, and returns its path.
func (t *Translator) extract(ctx context.Context, im *image, m member, directory string) (string, error) {
	if !im.isFatbin() {
		path := filepath.Join(directory, imageName)
		return path, os.WriteFile(path, im.contents, 0o600)
	}
	option := "-xelf"
	if m.isPTX {
		option = "-xptx"
	}
	_, err := t.cuobjdump(ctx, im, directory, option, m.name)
	return filepath.Join(directory, m.name), err
}
