package main

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// prepareHeap asks for huge pages under the memory that converting some files will take. Otherwise page faults are a
// fifth of the time, since nearly every page is new.
func prepareHeap(paths ...string) {
	const hugePage, mostPrepared, heapForEachByte = 2 << 20, 64 << 20, 5
	var bytes int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			bytes += heapForEachByte * info.Size()
		}
	}
	if bytes < 2*hugePage {
		return
	}
	// The advice stays with the pages when the collector has freed them for other use.
	if unix.Madvise(make([]byte, min(bytes, mostPrepared)), unix.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
