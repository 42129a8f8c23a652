package program

import (
	"os"
	"strings"
	"sync"
)

// maxSourceSize keeps a listing from making us read something huge.
const maxSourceSize = 16 << 20

// SourceLines returns a lookup for emit.Options that reads each file once.
func SourceLines() func(file string, line int) string {
	var files sync.Map
	return func(file string, line int) string {
		load, _ := files.LoadOrStore(file, sync.OnceValue(func() []string {
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
				return nil
			}
			text, _ := os.ReadFile(file)
			return strings.Split(string(text), "\n")
		}))
		if lines := load.(func() []string)(); line >= 1 && line <= len(lines) {
			return lines[line-1]
		}
		return ""
	}
}
