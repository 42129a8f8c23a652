package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/parser"
	"cuobjdump_to_ptxplus/parser/dump"
)

// TestListingsLoad has the simulator load every module of large listings, such as cuBLAS's.
func TestListingsLoad(t *testing.T) {
	needSimulator(t)
	for _, path := range filepath.SplitList(setting(t, "PTXPLUS_LISTINGS", "listings")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			file, modules, kernels := must(os.Open(path)), 0, 0
			defer file.Close()
			for texts, err := range dump.Modules(path, file) {
				check(err)
				m := emit.Translate(must(parser.Parse(texts.PTX, texts.SASS, texts.ELF)), emit.Options{})
				modules, kernels = modules+1, kernels+len(m.Kernels)
				t.Run(fmt.Sprint(modules), func(t *testing.T) {
					if _, err := ptxplus(m); err != nil {
						t.Error(err)
					}
					requireLoads(t, m)
				})
			}
			t.Logf("%d modules with %d kernels", modules, kernels)
		})
	}
}
