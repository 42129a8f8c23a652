// Package output writes files so that a failure or a kill never leaves one half written.
package output

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// CheckDistinct refuses an output that is one of the inputs.
func CheckDistinct(path string, inputs ...string) error {
	out, err := os.Stat(path)
	if err != nil || !out.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
			return fmt.Errorf("%s: the output is also the input %s", path, input)
		}
	}
	return nil
}

// CheckWritable finds out early whether Write could create a file, and that it is no input.
// An empty path, a pipe and a device pass untried.
func CheckWritable(path string, inputs ...string) error {
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil
	}
	pending, err := Prepare(path, func(io.Writer) error { return nil })
	pending.Discard()
	return errors.Join(err, CheckDistinct(path, inputs...))
}

// Pending is a finished file that has not taken its name yet.
type Pending struct{ temporary, path string }

// Commit gives the file its name.
func (p Pending) Commit() error {
	if p.temporary == "" {
		return nil
	}
	return os.Rename(p.temporary, p.path)
}

// Discard removes the file unless it was committed.
func (p Pending) Discard() {
	if p.temporary != "" {
		os.Remove(p.temporary)
	}
}

// Write replaces a file with what produce writes.
func Write(path string, produce func(io.Writer) error) error {
	return write(path, rand.Uint64(), produce)
}

// Update is Write for a file that one process replaces again and again, and so may well be killed while it writes.
// The temporary file has the same name each time, so the next update removes one that was left.
func Update(path string, produce func(io.Writer) error) error {
	number := uint64(crc32.ChecksumIEEE([]byte(filepath.Base(path))))
	os.Remove(temporaryFor(followLinks(path), number))
	return write(path, number, produce)
}

func write(path string, number uint64, produce func(io.Writer) error) error {
	pending, err := prepare(path, number, produce)
	if err != nil {
		return err
	}
	defer pending.Discard()
	return pending.Commit()
}

func temporaryFor(path string, number uint64) string {
	return filepath.Join(filepath.Dir(path), fmt.Sprintf(".ptxplus-%016x", number))
}

// IsStream reports whether a path is a pipe, a device or one of our descriptors, which cannot be replaced.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	// /dev/stdout is a link to a regular file when the shell redirects it.
	descriptor := path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
	return err == nil && (descriptor || !info.Mode().IsRegular())
}

// Prepare writes a file beside path. A pipe or a device is written in place instead.
func Prepare(path string, produce func(io.Writer) error) (Pending, error) {
	return prepare(path, rand.Uint64(), produce)
}

func prepare(path string, number uint64, produce func(io.Writer) error) (pending Pending, err error) {
	info, err := os.Stat(path)
	exists := err == nil
	if IsStream(path) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return pending, err
		}
		return pending, explain(path, fill(file, produce))
	}
	pending.path = followLinks(path)
	pending.temporary = temporaryFor(pending.path, number)
	file, err := os.OpenFile(pending.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return Pending{}, explain(path, err)
	}
	if exists {
		err = file.Chmod(info.Mode().Perm())
	}
	err = errors.Join(err, fill(file, produce))
	if err != nil {
		pending.Discard()
		return Pending{}, explain(path, err)
	}
	return pending, nil
}

// followLinks returns the file that a link leads to, even if that does not exist yet.
func followLinks(path string) string {
	const mostLinks = 40 // as in Linux
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			// filepath.Join would drop "..", which is wrong after a link to a directory.
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return path
}

func fill(file *os.File, produce func(io.Writer) error) error {
	buffer := bufio.NewWriter(file)
	err := produce(buffer)
	if err == nil {
		err = buffer.Flush()
	}
	return errors.Join(err, file.Close())
}

// explain names the output instead of the temporary file.
func explain(path string, err error) error {
	if cause, found := errors.AsType[*fs.PathError](err); found {
		return fmt.Errorf("%s: cannot write: %w", path, cause.Err)
	}
	return err
}
