// Package program turns a listing or a binary into translated modules.
package program

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

// Input is a listing that is being read or printed.
type Input struct {
	Name string
	io.Reader
	close func() error
}

// Close ends the input and reports whether cuobjdump failed.
func (in *Input) Close() error { return in.close() }

// binaryMagics start an ELF file, an archive and a fatbin.
var binaryMagics = []string{"\x7fELF", "!<arch>\n", "\x50\xed\x55\xba"}

// Open reads a listing from a file or "-", or has cuobjdump print one. arch may be 0.
func Open(path string, arch instlist.Arch) (*Input, error) {
	if path == "-" {
		return &Input{"standard input", os.Stdin, func() error { return nil }}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// A pipe cannot be read at an offset, and is taken for a listing.
	var start [8]byte
	_, _ = file.ReadAt(start[:], 0)
	for _, magic := range binaryMagics {
		if bytes.HasPrefix(start[:], []byte(magic)) {
			file.Close()
			options := []string{"-elf", "-sass"}
			if arch != 0 {
				options = append(options, "-arch", arch.String())
			}
			return Cuobjdump(path, options...)
		}
	}
	return &Input{path, file, file.Close}, nil
}

// findCuobjdump prefers the toolkit that the simulator uses.
func findCuobjdump() (string, error) {
	if root := os.Getenv("CUDA_INSTALL_PATH"); root != "" {
		if path, err := exec.LookPath(filepath.Join(root, "bin", "cuobjdump")); err == nil {
			return filepath.Abs(path)
		}
	}
	path, err := exec.LookPath("cuobjdump")
	if err != nil {
		return "", errors.New("cuobjdump is needed to read a binary; put it on PATH, or set CUDA_INSTALL_PATH to the CUDA toolkit")
	}
	return path, nil
}

// Cuobjdump runs the user's cuobjdump on a binary.
func Cuobjdump(path string, options ...string) (*Input, error) {
	tool, err := findCuobjdump()
	if err != nil {
		return nil, err
	}
	// An absolute path cannot be mistaken for an option.
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	command := exec.Command(tool, append(options, absolute)...)
	// cuobjdump looks for nvdisasm on PATH.
	command.Env = append(os.Environ(), "PATH="+filepath.Dir(tool)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	var complaint strings.Builder
	command.Stderr = &complaint
	listing, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	return &Input{"listing of " + path, listing, func() error {
		// If the reader gave up early, cuobjdump ends on a broken pipe, which is not its fault.
		listing.Close()
		if err := command.Wait(); err != nil && command.ProcessState.Exited() {
			return fmt.Errorf("%s: cuobjdump failed: %s", path, cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
		}
		return nil
	}}, nil
}
