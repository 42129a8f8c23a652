package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"cuobjdump_to_ptxplus/cmd/internal/output"
)

// Work is a plan that has its directory to itself, until it is closed.
type Work struct {
	*Plan
	// Pending are the indexes of the points that are still to run.
	Pending []int
	// Notices say why earlier results are not used.
	Notices []string
	lock    *os.File
}

// Begin makes the directory describe the plan, and finds which points it has already.
func (p *Plan) Begin() (*Work, error) {
	if err := p.checkDirectory(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(p.directory, 0o777); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(p.directory, lockName), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	w := &Work{Plan: p, lock: lock}
	// Some clusters' file systems have no locks, which is no reason to stop.
	if errors.Is(unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		err = fmt.Errorf("%s: another sweep is running there", p.directory)
	} else {
		err = w.prepare()
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Close lets another sweep use the directory.
func (w *Work) Close() { w.lock.Close() }

// checkDirectory refuses one that has anything but a sweep in it.
func (p *Plan) checkDirectory() error {
	_, err := Open(p.directory)
	if !errors.Is(err, errNoSweep) {
		return err
	}
	entries, _ := os.ReadDir(p.directory)
	for _, entry := range entries {
		if entry.Name() != lockName && !strings.HasPrefix(entry.Name(), ".ptxplus-") {
			return fmt.Errorf("%w, and is not empty", err)
		}
	}
	return nil
}

func (w *Work) prepare() error {
	if earlier, err := Open(w.directory); err == nil {
		w.noteDropped(earlier)
		for i := range earlier.Points {
			// Only links are removed, and not what the user has put in the place of one.
			if _, err := os.Readlink(w.link(i)); err == nil {
				os.Remove(w.link(i))
			}
		}
	}
	err := output.Write(w.Path(), func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(w.Sweep)
	})
	if err != nil {
		return err
	}
	for i, point := range w.Points {
		// Links are for people, and nothing reads them.
		_ = os.Symlink(point.Folder, w.link(i))
		if w.Failure(point) == nil {
			doubt := w.checkPrograms(point)
			if doubt == nil {
				continue
			}
			if !slices.Contains(w.Notices, doubt.Error()) {
				w.Notices = append(w.Notices, doubt.Error())
			}
		}
		w.Pending = append(w.Pending, i)
		if err := w.prepareFolder(point); err != nil {
			return err
		}
	}
	return nil
}

func (w *Work) link(index int) string { return filepath.Join(w.directory, strconv.Itoa(index+1)) }

func (w *Work) prepareFolder(point Point) error {
	if err := os.MkdirAll(w.path(point, ""), 0o777); err != nil {
		return err
	}
	// A stale point must not pass for a finished one while it waits for its turn.
	if status, _ := os.ReadFile(w.path(point, statusName)); strings.TrimSpace(string(status)) == "0" {
		if err := os.Remove(w.path(point, statusName)); err != nil {
			return err
		}
	}
	return os.WriteFile(w.path(point, inputsName), []byte(checklist(point.inputs)), 0o666)
}

// noteDropped tells of finished points that the plan no longer has.
func (w *Work) noteDropped(earlier *Sweep) {
	dropped := 0
	for _, point := range earlier.Points {
		kept := slices.ContainsFunc(w.Points, func(p Point) bool { return p.Folder == point.Folder })
		if !kept && earlier.Failure(point) == nil {
			dropped++
		}
	}
	if dropped == 0 {
		return
	}
	cause := "the command, its options, its files or its environment"
	for _, path := range slices.Sorted(maps.Keys(w.Inputs)) {
		if sum, known := earlier.Inputs[path]; known && sum != w.Inputs[path] {
			cause = path
			break
		}
	}
	w.Notices = append(w.Notices, fmt.Sprintf("%s changed, so %d of the earlier points will not be used; "+
		"their folders stay", cause, dropped))
}
