package wire

import (
	"bufio"
	"bytes"
	"reflect"
	"testing"
)

func TestOnlyAWholeMessageIsRead(t *testing.T) {
	sent := LaunchFigures{
		Launch: 1 << 40, Grid: [3]int64{1, -2, 3}, Timed: true, Timing: Timing{Watts: 2.5},
		Slots: []SlotCounters{{Address: 16}, {Threads: 32}},
	}
	var stream bytes.Buffer
	if err := Write(&stream, sent); err != nil {
		t.Fatal(err)
	}
	for size := range stream.Len() + 1 {
		got, err := Read(bufio.NewReader(bytes.NewReader(stream.Bytes()[:size])))
		if whole := size == stream.Len(); whole != (err == nil) || whole && !reflect.DeepEqual(got, &sent) {
			t.Errorf("%d of %d bytes give %+v, %v", size, stream.Len(), got, err)
		}
	}
}
