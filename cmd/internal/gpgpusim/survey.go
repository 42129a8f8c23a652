package gpgpusim

// How a simulator's sources differ from the stock ones.

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// AllSources is the name under which Survey.Code has the whole simulator.
const AllSources = "*"

// Survey is digests of a simulator.
type Survey struct {
	// Build is that of its library.
	Build string
	// Headers is that of all that our bridge may include.
	Headers string
	// Code has those of the functions and files that matter to us. They leave out comments and spacing.
	Code map[string]string
}

// Differs tells whether a function or a file is other than the stock one.
func (s *Survey) Differs(name string) bool { return s.Code[name] != stock().code[name] }

// Stock tells which of the library's shortcuts are right for this simulator.
func (s *Survey) Stock() wire.Stock {
	return wire.Stock{
		Everything:   !s.Differs(AllSources),
		Pipelines:    !slices.ContainsFunc(pipelineFunctions, s.Differs),
		KernelSearch: !slices.ContainsFunc(kernelSearchFunctions, s.Differs),
		Cores:        !slices.ContainsFunc(coreCode, s.Differs),
		Crossbar:     !slices.ContainsFunc(crossbarCode, s.Differs),
		Dram:         !slices.ContainsFunc(dramCode, s.Differs),
	}
}

// Survey reads the sources, unless it has done so since they last changed. They must be those of the build.
func (s *Simulator) Survey(ctx context.Context, store cache.Cache) (*Survey, error) {
	const fileName = "survey.json"
	sources, err := s.sources()
	if err != nil {
		return nil, err
	}
	if err := s.checkBuilt(sources); err != nil {
		return nil, err
	}
	built, err := system.Stamp(s.Library)
	if err != nil {
		return nil, err
	}
	key := append(watchedNames(), built, fmt.Sprint(sources))
	entry, err := store.Entry(ctx, "survey", key, func(entry string) error {
		survey, err := s.readSurvey(sources)
		if err != nil {
			return err
		}
		text, err := json.Marshal(survey)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(entry, fileName), text, 0o600)
	})
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(entry, fileName))
	if err != nil {
		return nil, err
	}
	survey := &Survey{}
	return survey, json.Unmarshal(text, survey)
}

func digest(text string) string {
	const kept = 8
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:kept])
}

func (s *Simulator) readSurvey(sources []sourceFile) (*Survey, error) {
	library, err := os.ReadFile(s.Library)
	if err != nil {
		return nil, err
	}
	code := map[string]string{}
	for _, name := range watchedNames() {
		code[name] = ""
	}
	var headers, all strings.Builder
	for _, source := range sources {
		text, err := os.ReadFile(filepath.Join(s.Root, source.path))
		if err != nil {
			return nil, err
		}
		if source.isHeader() {
			fmt.Fprintln(&headers, source.path, digest(string(text)))
		}
		tokens := tokensOf(text)
		whole := strings.Join(tokens, " ")
		fmt.Fprintln(&all, source.path, digest(whole))
		if _, watched := code[source.path]; watched {
			code[source.path] = whole
		}
		for name, definition := range definitions(tokens) {
			if earlier, watched := code[name]; watched {
				code[name] = earlier + strings.Join(definition, " ")
			}
		}
	}
	code[AllSources] = all.String()
	for name, text := range code {
		code[name] = digest(text)
	}
	return &Survey{Build: digest(string(library)), Headers: digest(headers.String()), Code: code}, nil
}
