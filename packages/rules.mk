# Each folder here has a rules.mk, which adds to this list a target that writes into $(DIST).
PACKAGES :=

include $(wildcard packages/*/rules.mk)

.PHONY: packages

packages: dist $(PACKAGES)
