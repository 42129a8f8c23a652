package sweep

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// digests reads a file again only when it has been touched, since a simulator's library is large.
type digests struct {
	mutex sync.Mutex
	known map[string]digest
}

type digest struct {
	stamp stamp
	sum   string
}

// stamp has a file's ctime. Unlike the time of modification, `cp -p` and `mv` cannot set that back.
type stamp struct {
	inode         uint64
	size, changed int64
}

func stampOf(path string) (stamp, error) {
	var status unix.Stat_t
	if err := unix.Stat(path, &status); err != nil {
		return stamp{}, fmt.Errorf("%s: %w", path, err)
	}
	return stamp{status.Ino, status.Size, status.Ctim.Nano()}, nil
}

func (d *digests) of(path string) (string, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	now, err := stampOf(path)
	if err != nil {
		return "", err
	}
	if d.known[path].stamp == now {
		return d.known[path].sum, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	d.known[path] = digest{now, fmt.Sprintf("%x", hash.Sum(nil))}
	return d.known[path].sum, nil
}

// verify refuses files that no longer have their digests.
func (d *digests) verify(sums map[string]string) error {
	for _, path := range slices.Sorted(maps.Keys(sums)) {
		sum, err := d.of(path)
		if err != nil {
			return err
		}
		if sum != sums[path] {
			return fmt.Errorf("%s has changed since the sweep began; if the command writes it, add -ignore", path)
		}
	}
	return nil
}

// checklist is digests as `sha256sum -c` reads them.
func checklist(sums map[string]string) string {
	escape := strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	var text strings.Builder
	for _, path := range slices.Sorted(maps.Keys(sums)) {
		escaped := escape.Replace(path)
		if escaped != path {
			text.WriteByte('\\')
		}
		fmt.Fprintf(&text, "%s  %s\n", sums[path], escaped)
	}
	return text.String()
}
