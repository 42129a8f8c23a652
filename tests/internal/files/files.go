// Package files reads and writes the tests' files.
package files

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"

	"cuobjdump_to_ptxplus/tests/internal/must"
)

// Read decompresses a file whose name ends in .gz.
func Read(path string) string {
	data := must.Get(os.ReadFile(path))
	if filepath.Ext(path) == ".gz" {
		data = must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(data)))))
	}
	return string(data)
}

// Write compresses a file whose name ends in .gz.
func Write(path, text string) {
	data := []byte(text)
	if filepath.Ext(path) == ".gz" {
		var packed bytes.Buffer
		w := must.Get(gzip.NewWriterLevel(&packed, gzip.BestCompression))
		must.Get(w.Write(data))
		must.Do(w.Close())
		data = packed.Bytes()
	}
	must.Do(os.WriteFile(path, data, 0o666))
}
