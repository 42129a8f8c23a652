package main

import (
	"fmt"
	"strconv"
	"strings"
)

const sourceOpening = `// Generated from api.tsv by go generate. Do not edit.
// clang-format off
#include "cuda/generated.h"

#include "cuda/driver/driver.h"

namespace ptxplus::runtime {

// A function may be called with more arguments than it takes, so none is declared.
#define MISSING(name, advice)              \
  EXPORT int exported_##name() asm(#name); \
  int exported_##name() { return refuseMissing(#name, advice); }

`

const sourceEnding = `
const ErrorText* errorText(int code) {
  static constexpr ErrorText kTexts[] = {
%s  };
  for (const ErrorText& text : kTexts) {
    if (text.code == code) return &text;
  }
  return nullptr;
}

int firstReleaseOf(const std::string& symbol) {
%s  return 0;
}

}  // namespace ptxplus::runtime
`

// source is the C++ of all the functions that are not written by hand, and of the tables.
func (t *table) source() string {
	var functions, releases, errors strings.Builder
	for _, f := range t.functions {
		t.writeFunction(&functions, f)
		if f.since != "" {
			fmt.Fprintf(&releases, "  if (symbol == %q) return %s;\n", f.name, f.since)
		}
	}
	for _, e := range t.errors {
		runtimeName, driverName := quotedOrNull(e.runtimeName), quotedOrNull(e.driverName)
		fmt.Fprintf(&errors, "      {%s, %s, %s, %q},\n", e.code, runtimeName, driverName, e.text)
	}
	return sourceOpening + functions.String() + fmt.Sprintf(sourceEnding, &errors, &releases)
}

func (t *table) writeFunction(out *strings.Builder, f function) {
	if f.how == "missing" {
		fmt.Fprintf(out, "MISSING(%s, %q)\n", f.name, t.advice[f.target])
		if f.stream != "" {
			fmt.Fprintf(out, "MISSING(%s_%s, %q)\n", f.name, f.stream, t.advice[f.target])
		}
		return
	}
	// What C++ calls the function.
	name := f.name
	if macro := forwarders[f.how]; macro != "" {
		fmt.Fprintf(out, "%s(%s, %s, %s)\n", macro, f.name, f.target, f.arguments)
		name = "exported_" + f.name
	}
	if f.stream != "" {
		fmt.Fprintf(out, "PER_THREAD(%s_%s, %s, %s)\n", f.name, f.stream, name, f.arguments)
	}
}

func quotedOrNull(name string) string {
	if name == "" {
		return "nullptr"
	}
	return strconv.Quote(name)
}
