# Each folder here has a rules.mk, which adds to this list a target that writes into $(DIST).
PACKAGES :=

include $(wildcard packages/*/rules.mk)

.PHONY: packages renew-shapes

packages: dist $(PACKAGES)

renew-shapes: python-environment
	@$(PYTHON) packages/translate_shapes.py go | gofmt >packages/go/shapes.go
	@$(PYTHON) packages/translate_shapes.py typescript >packages/node/src/shapes.ts
