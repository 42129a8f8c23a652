package decode

// What kind of instruction a slot is, for the simulator's schedulers and for its power model.

import (
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// describeKind goes by the first step that does more than compute.
func describeKind(timing *wire.SlotTiming, sass sassText, steps []step) {
	registerWritten := false
	for i, s := range steps {
		timing.Kind = kindOf(s, sass)
		if timing.Kind == wire.KindCompute {
			registerWritten = registerWritten ||
				slices.ContainsFunc(s.results, func(v value) bool { return !v.isScratch })
			continue
		}
		if s.modifiers != nil {
			timing.Access, timing.Arrival = s.modifiers.Access, s.modifiers.Arrival
		}
		if s.op == wire.OpReadTexture {
			timing.Access.Space = wire.SpaceTexture
		}
		timing.HasAddress = s.addressed && !registerWritten
		timing.AddressOperation, timing.AddressOperand = uint8(i), uint8(len(s.results))
		return
	}
}

func kindOf(s step, sass sassText) wire.Kind {
	switch s.op {
	case wire.OpIsInSpace:
		return wire.KindCompute
	case wire.OpLoadConstant, wire.OpNoteConstant, wire.OpReadTexture, wire.OpLoadSurface, wire.OpStoreSurface:
		return wire.KindAccess
	case wire.OpBranch, wire.OpBranchIfConverged, wire.OpBranchIfDiverged, wire.OpPop:
		switch sass.opcode {
		case "CALL", "CAL", "JCAL":
			return wire.KindCall
		case "RET":
			return wire.KindReturning
		}
		return wire.KindBranch
	case wire.OpExit:
		return wire.KindExit
	case wire.OpArrive:
		return wire.KindBarrier
	case wire.OpWait:
		return choose(wire.WaitKind(s.immediate) == wire.WaitKindFence, wire.KindFence, wire.KindCompute)
	}
	return choose(s.addressed, wire.KindAccess, wire.KindCompute)
}

// estimatePowers are for MUFU's functions. The power model was calibrated with reciprocals among the exponentials.
var estimatePowers = map[string]wire.Power{
	".RSQ": wire.PowerRoot, ".SQR": wire.PowerRoot, ".LG2": wire.PowerLogarithm,
	".EX2": wire.PowerExponential, ".RCP": wire.PowerExponential,
}

// powerOf uses the classes that AccelWattch, the simulator's power model, was calibrated with.
func powerOf(sass sassText, work wire.Work) wire.Power {
	opcode := strings.TrimPrefix(sass.opcode, "U")
	multiplies := strings.Contains(opcode, "FMA") || strings.Contains(opcode, "MUL")
	switch {
	case work == wire.WorkOther:
		return wire.PowerOther
	case work == wire.WorkTensor:
		return wire.PowerTensor
	case work == wire.WorkTexture:
		return wire.PowerTexture
	case opcode == "MUFU":
		power, found := estimatePowers[sass.modifiers[:min(len(sass.modifiers), len(".RSQ"))]]
		return choose(found, power, wire.PowerSine)
	case strings.HasPrefix(opcode, "D"):
		return choose(multiplies || opcode == "DMMA", wire.PowerWideMultiply, wire.PowerWide)
	case opcode == "FLO":
		return wire.PowerInteger
	case work == wire.WorkSingle || strings.HasPrefix(opcode, "F") || strings.HasPrefix(opcode, "H") ||
		strings.HasPrefix(opcode, "I2F"):
		return choose(multiplies, wire.PowerSingleMultiply, wire.PowerSingle)
	case strings.HasPrefix(sass.modifiers, ".MOV") || strings.HasPrefix(sass.modifiers, ".IADD"):
		return wire.PowerInteger
	case work == wire.WorkIntegerMultiply || opcode == "LEA" || strings.HasPrefix(opcode, "ISCADD"):
		return wire.PowerIntegerMultiply
	}
	return wire.PowerInteger
}
