package gpu

// The simulator states the size of shared memory in several options, which have to agree.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// carveOutsKiB are the sizes that shared memory can take from L1, in order.
func (c *Configuration) carveOutsKiB() (sizes []int) {
	if adaptive, isSet := c.lookUp("gpgpu_adaptive_cache_config"); !isSet || adaptive == "0" {
		return nil
	}
	for text := range strings.SplitSeq(c.value("gpgpu_shmem_option"), ",") {
		if size, err := strconv.Atoi(text); err == nil {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	return sizes
}

// withSharedMemorySettled makes the other options follow -gpgpu_shmem_size, or whichever of them the user has typed.
func (c *Configuration) withSharedMemorySettled(typed []Option) *Configuration {
	const (
		size        = "gpgpu_shmem_size"
		defaultSize = "gpgpu_shmem_sizeDefault"
		carveOuts   = "gpgpu_shmem_option"
		unified     = "gpgpu_unified_l1d_size"
	)
	isTyped := func(name string) bool {
		return slices.ContainsFunc(typed, func(o Option) bool { return o.Name == name })
	}
	sizes := c.carveOutsKiB()
	text := c.value(size)
	switch {
	case isTyped(size):
	case isTyped(defaultSize):
		text = c.value(defaultSize)
	case isTyped(carveOuts) && len(sizes) > 0:
		text = strconv.Itoa(slices.Max(sizes) << 10)
	}
	bytes, valid := parseInteger(text)
	if !valid {
		return c
	}
	options := []Option{{size, text}, {defaultSize, text}}
	if len(sizes) > 0 {
		largest, formerLargest := int(bytes+1023)>>10, slices.Max(sizes)
		sizes = append(slices.DeleteFunc(sizes, func(kib int) bool { return kib >= largest }), largest)
		options = append(options, Option{carveOuts, commaList(sizes)})
		// If nothing would be left of L1, the array that the two share grows, in steps of L1's own size.
		total, _ := strconv.Atoi(c.value(unified))
		if step := cacheBytes(c.value("gpgpu_cache:dl1")) >> 10; largest >= total && step > 0 && !isTyped(unified) {
			total += (max(largest-formerLargest, largest-total+1) + step - 1) / step * step
			options = append(options, Option{unified, strconv.Itoa(total)})
		}
	}
	return c.withChanged(options)
}

// cacheBytes is the size of a cache such as S:64:128:16,L:B:m:L:P, or 0.
func cacheBytes(description string) int {
	var kind rune
	var sets, lineBytes, ways int
	if _, err := fmt.Sscanf(description, "%c:%d:%d:%d,", &kind, &sets, &lineBytes, &ways); err != nil {
		return 0
	}
	return sets * lineBytes * ways
}
