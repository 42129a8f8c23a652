# GPGPU-Sim's own Makefile calls `make depend`, `make` and `make clean` here.
GO ?= go
NAME = cuobjdump_to_ptxplus
OUTPUT_DIR = $(if $(SIM_OBJ_FILES_DIR),$(SIM_OBJ_FILES_DIR)/$(NAME),build)
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
# Inside another project's checkout, the recorded commit would be that project's.
BUILD = CGO_ENABLED=0 $(GO) build -trimpath -buildvcs=$(if $(wildcard .git),auto,false)

.PHONY: all depend clean dist

# Go knows what is out of date.
all:
	$(BUILD) -o "$(OUTPUT_DIR)/$(NAME)" ./cmd/$(NAME)

depend:

clean:
	rm -f "$(OUTPUT_DIR)/$(NAME)"
	rm -rf dist

dist: $(PLATFORMS:%=dist-%)

dist-%:
	rm -rf dist/$(NAME)-$*
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) $(BUILD) -o dist/$(NAME)-$*/$(NAME) ./cmd/$(NAME)
	cp -R README.md CHANGELOG.md docs examples dist/$(NAME)-$*/
	tar -C dist -czf dist/$(NAME)-$*.tar.gz $(NAME)-$*
	rm -rf dist/$(NAME)-$*
