package emit_test

import (
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
)

func TestBulkCopyReadsTheRegistersThatItNames(t *testing.T) {
	list, err := parseKernel(120, "UTMALDG.2D [UR200], [UR130]", "EXIT")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := emit.Write(&out, list); err != nil {
		t.Fatal(err)
	}
	const want = "{$ur200,$ur201}, {$ur130,$ur131}, {$ur202,$ur203}"
	if _, code, _ := strings.Cut(out.String(), ".sass"); !strings.Contains(code, want) {
		t.Errorf("the operands %s are not in%s", want, code)
	}
}
