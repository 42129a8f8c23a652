module cuobjdump_to_ptxplus

go 1.26.0

require (
	github.com/BurntSushi/toml v1.6.0
	github.com/google/pprof v0.0.0-20261118010117-084b33a85f63
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724
	github.com/pmezard/go-difflib v1.0.0
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
	golang.org/x/tools v0.54.0
	honnef.co/go/tools v0.8.2
	modernc.org/golex v1.1.0
)

require (
	golang.org/x/exp v0.0.0-20231110203233-9a3e6036ecaa // indirect
	golang.org/x/exp/typeparams v0.0.0-20231108232855-2478ac86f678 // indirect
	golang.org/x/mod v0.44.0 // indirect
	modernc.org/fileutil v1.2.0 // indirect
	modernc.org/lex v1.1.1 // indirect
	modernc.org/lexer v1.0.5 // indirect
)
