package decode

// Naming the instruction at an address, for faults and profiles.

import (
	"fmt"
	"strings"

	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// Place is a slot, with the function that it is in.
type Place struct {
	Function string
	*ptxplus.Slot
	// isFirst tells that it starts the function.
	isFirst bool
}

// Place finds the slot at an address that the kernel has executed.
func (k *Kernel) Place(address uint32) (place Place, found bool) {
	declared, _ := k.Module.functionAt(address)
	if declared == nil {
		return Place{}, false
	}
	if k.slots[declared.Address] == nil {
		// Decoding has reported any fault in them.
		k.slots[declared.Address], _ = k.Module.Slots(declared)
	}
	slots := k.slots[declared.Address]
	index, found := slotAt(slots, address-declared.Address, 0)
	if !found {
		return Place{}, false
	}
	return Place{declared.Name, &slots[index], index == 0}, true
}

// Describe names the instruction at an address for the message of a fault, as in " at 0x80 (app.cu:9), EXIT".
func (k *Kernel) Describe(address, caller uint32) string {
	place, found := k.Place(address)
	if !found {
		return ""
	}
	// The driver's functions have no source, so the call is shown.
	if call, found := k.Place(caller); found && place.isFirst && len(place.Frames) == 0 {
		place = call
	}
	var text strings.Builder
	fmt.Fprintf(&text, " at %#x", place.Offset)
	if place.Function != k.Declared.Name {
		fmt.Fprintf(&text, " of %s", place.Function)
	}
	if len(place.Frames) > 0 && place.Frames[0].File != "" {
		fmt.Fprintf(&text, " (%s:%d)", place.Frames[0].File, place.Frames[0].Line)
	}
	fmt.Fprintf(&text, ", %s", place.SASS)
	return text.String()
}
