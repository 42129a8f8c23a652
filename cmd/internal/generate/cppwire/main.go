// Cppwire writes the C++ twins of the constants and types of package wire.
//
//	cppwire DIRECTORY HEADER
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const opening = `// Generated from the Go package wire, which has the comments, by go generate. Do not edit.
// clang-format off
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace ptxplus::wire {

`

// eachDirective asks for a macro that applies another to each of an enumeration's names.
const eachDirective = "//wire:each"

type generator struct {
	constants, enumerations, structs strings.Builder

	types map[string]*ast.TypeSpec
	// order has the types' names as they were declared.
	order []string
	// listed has the enumerations with an eachDirective.
	listed map[string]bool
	// values has the members of each enumeration.
	values  map[string][]string
	written map[string]bool
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: cppwire DIRECTORY HEADER")
	}
	g := &generator{
		types: map[string]*ast.TypeSpec{}, listed: map[string]bool{}, values: map[string][]string{},
		written: map[string]bool{},
	}
	paths, err := filepath.Glob(filepath.Join(os.Args[1], "*.go"))
	if err != nil {
		log.Fatal(err)
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			log.Fatal(err)
		}
		g.read(file)
	}
	for _, name := range g.order {
		g.write(name)
	}
	header := opening + g.constants.String() + g.enumerations.String() + g.structs.String() +
		"\n}  // namespace ptxplus::wire\n"
	if err := os.WriteFile(os.Args[2], []byte(header), 0o644); err != nil {
		log.Fatal(err)
	}
}

func (g *generator) read(file *ast.File) {
	for _, declaration := range file.Decls {
		group, isGroup := declaration.(*ast.GenDecl)
		if !isGroup {
			continue
		}
		enumeration := ""
		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				g.readType(spec, group.Doc)
			case *ast.ValueSpec:
				if spec.Type != nil {
					enumeration = types.ExprString(spec.Type)
				}
				if group.Tok == token.CONST {
					g.readConstant(spec, enumeration)
				}
			}
		}
	}
}

func (g *generator) readType(spec *ast.TypeSpec, doc *ast.CommentGroup) {
	if !spec.Name.IsExported() {
		return
	}
	name := spec.Name.Name
	g.types[name] = spec
	g.order = append(g.order, name)
	g.listed[name] = doc != nil &&
		slices.ContainsFunc(doc.List, func(c *ast.Comment) bool { return c.Text == eachDirective })
}

// readConstant reads a number, or a member of an enumeration, whose name starts with the enumeration's.
func (g *generator) readConstant(spec *ast.ValueSpec, enumeration string) {
	name := spec.Names[0].Name
	if enumeration == "" {
		fmt.Fprintf(&g.constants, "constexpr unsigned k%s = %s;\n", name, types.ExprString(spec.Values[0]))
		return
	}
	// C++ numbers the members from 0, so any other value would differ between the two sides.
	if len(spec.Values) > 0 && (types.ExprString(spec.Values[0]) != "iota" || len(g.values[enumeration]) > 0) {
		log.Fatalf("%s: the members of %s have to count from 0, in one group", name, enumeration)
	}
	g.values[enumeration] = append(g.values[enumeration], lowerCamel(strings.TrimPrefix(name, enumeration)))
}

var leadingCapitals = regexp.MustCompile(`^[A-Z]+([A-Z][a-z])|^[A-Z]+`)

// lowerCamel turns DRAMBytes into dramBytes.
func lowerCamel(name string) string {
	match := leadingCapitals.FindStringSubmatch(name)
	length := len(match[0]) - len(match[1])
	return strings.ToLower(name[:length]) + name[length:]
}

// write declares a type after those that it holds.
func (g *generator) write(name string) {
	if g.written[name] {
		return
	}
	g.written[name] = true
	layout, isStruct := g.types[name].Type.(*ast.StructType)
	if !isStruct {
		values := g.values[name]
		fmt.Fprintf(&g.enumerations, "\nenum class %s : %s {\n  %s,\n};\n", name, g.cppType(g.types[name].Type),
			strings.Join(values, ",\n  "))
		if g.listed[name] {
			fmt.Fprintf(&g.enumerations, "\n#define PTXPLUS_EACH_%s(each) \\\n  each(%s)\n", strings.ToUpper(name),
				strings.Join(values, ") \\\n  each("))
		}
		return
	}
	var members strings.Builder
	var fields []string
	for _, field := range layout.Fields.List {
		for _, fieldName := range field.Names {
			member := lowerCamel(fieldName.Name)
			fmt.Fprintf(&members, "  %s %s{};\n", g.cppType(field.Type), member)
			fields = append(fields, member)
		}
	}
	fmt.Fprintf(&g.structs, "\nstruct %s {\n  static constexpr const char* kName = %[1]q;\n%s", name, &members)
	fmt.Fprintf(&g.structs, "  template <class Visit> void fields(Visit& visit) { visit(%s); }\n};\n",
		strings.Join(fields, ", "))
}

var basicTypes = map[string]string{"bool": "bool", "byte": "uint8_t", "float64": "double", "string": "std::string"}

func (g *generator) cppType(expression ast.Expr) string {
	if list, isList := expression.(*ast.ArrayType); isList {
		switch length := list.Len.(type) {
		case nil:
			return "std::vector<" + g.cppType(list.Elt) + ">"
		case *ast.Ident:
			return fmt.Sprintf("std::array<%s, k%s>", g.cppType(list.Elt), length.Name)
		default:
			return fmt.Sprintf("std::array<%s, %s>", g.cppType(list.Elt), types.ExprString(length))
		}
	}
	name := types.ExprString(expression)
	if g.types[name] != nil {
		g.write(name)
		return name
	}
	if basic, found := basicTypes[name]; found {
		return basic
	}
	return name + "_t"
}
