# Each folder here has a rules.mk, which adds its targets to these lists.
QUICK_TESTS :=   # make test
FULL_TESTS :=    # make test-full, besides the quick ones
LINTERS :=       # make lint

export ASAN_OPTIONS ?= detect_stack_use_after_return=1

include $(wildcard tests/*/rules.mk)

C_FILES = $(call find,broker protocol storage tests,*.[ch])

.PHONY: test test-full lint lint-format lint-tidy lint-warnings lint-shell format

test:
	@conf/install-packages build test
	@$(MAKE) --no-print-directory $(QUICK_TESTS)

test-full: test
	@conf/install-packages clients
	@$(MAKE) --no-print-directory $(FULL_TESTS)

lint:
	@conf/install-packages build test lint
	@$(MAKE) --no-print-directory lint-format lint-warnings lint-tidy lint-ladders lint-shell $(LINTERS)

format:
	@clang-format-22 -i $(C_FILES)

lint-format:
	@clang-format-22 --dry-run --Werror $(C_FILES)

lint-warnings:
	@$(MAKE) --no-print-directory BUILD=build/strict CFLAGS='-O2 -Werror' all

lint-tidy: $(patsubst %,tidy/%,$(filter %.c,$(C_FILES)))

# `make tidy/FILE.c` checks one file.
tidy/%: $(GENERATED_HEADERS)
	@clang-tidy-22 --quiet $* -- $(LANGUAGE) $(SYSTEM_CPPFLAGS) $(WARNINGS) -Werror \
	    -fno-caret-diagnostics

lint-shell:
	@shellcheck $$(grep -rlE '^#!/(usr/)?bin/(env )?(ba)?sh' .ci conf tests)

lint-ladders: python-environment
	@$(PYTHON) -m harness.ladder
