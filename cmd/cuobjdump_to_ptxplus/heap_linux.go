package main

import (
	"os"
	"runtime"
	"syscall"
)

// prepareHeap asks for huge pages in the part of the heap that converting a
// text will use. Faulting it in 4 KiB at a time can take as long as the work.
func prepareHeap(path string) {
	const perByte, least, most = 12, 4 << 20, 192 << 20
	if info, err := os.Stat(path); err == nil && perByte*info.Size() >= least {
		// The advice stays with the addresses once the collector has freed them.
		_ = syscall.Madvise(make([]byte, min(perByte*info.Size(), most)), syscall.MADV_HUGEPAGE)
		runtime.GC()
	}
}
