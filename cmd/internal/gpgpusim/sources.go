package gpgpusim

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// oldestCommit is the first of GPGPU-Sim's that marks instructions and requests with their stream.
const oldestCommit = "38b4df5"

// sourceFile is one of the simulator's, by its path from the root.
type sourceFile struct {
	path string
	size int64
	// modified counts nanoseconds.
	modified int64
}

func (f sourceFile) isHeader() bool { return strings.HasPrefix(path.Ext(f.path), ".h") }

// sources lists the hand-written C++, in order.
func (s *Simulator) sources() (sources []sourceFile, err error) {
	for _, directory := range []string{"libcuda", "src"} {
		err := fs.WalkDir(os.DirFS(s.Root), directory, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			isCode := slices.Contains([]string{".h", ".hpp", ".cc", ".cpp"}, path.Ext(name))
			if !isCode || strings.Contains(name, ".tab.") || strings.HasPrefix(entry.Name(), ".") {
				return nil
			}
			info, err := os.Stat(filepath.Join(s.Root, name))
			if err != nil {
				return err
			}
			sources = append(sources, sourceFile{name, info.Size(), info.ModTime().UnixNano()})
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%s does not hold the sources of GPGPU-Sim 4.2: %w", s.Root, err)
		}
	}
	return sources, nil
}

// checkBuilt refuses a simulator that is too old, or that has been edited since it was built.
func (s *Simulator) checkBuilt(sources []sourceFile) error {
	model, err := os.ReadFile(filepath.Join(s.Root, "src", "abstract_hardware_model.h"))
	if err != nil {
		return err
	}
	if !bytes.Contains(model, []byte("get_streamID")) {
		return fmt.Errorf("%s is too old: its instructions do not know their stream (get_streamID); "+
			"`run` needs GPGPU-Sim's commit %s of August 2024, or a later one", s.Root, oldestCommit)
	}
	library, err := os.Stat(s.Library)
	if err != nil {
		return err
	}
	older := func(a, b sourceFile) int { return cmp.Compare(a.modified, b.modified) }
	byAge := slices.SortedFunc(slices.Values(sources), older)
	newest, median := byAge[len(byAge)-1], byAge[len(byAge)/2]
	// A fresh copy is not an edit: its files are all of about one age, and any of them may be newer than the library.
	const copying = 10 * time.Second
	if newest.modified > library.ModTime().UnixNano() && time.Duration(newest.modified-median.modified) > copying {
		return fmt.Errorf("%s has changed since the simulator was built; build that again, or if there is nothing "+
			"to do, touch %s", filepath.Join(s.Root, newest.path), s.Library)
	}
	return nil
}
