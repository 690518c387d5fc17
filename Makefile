# `make` builds build/muster. README.md lists the other targets.

# SANITIZE=1 builds under AddressSanitizer and UndefinedBehaviorSanitizer, in a folder of its own.
ifdef SANITIZE
BUILD ?= build/sanitized
CFLAGS ?= -O1 -g -fno-omit-frame-pointer
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
endif
# PORTABLE=1 builds, on Linux, the code that macOS takes in place of Linux's own calls.
ifdef PORTABLE
BUILD ?= build/portable
endif
BUILD ?= build
CFLAGS ?= -O2 -g

include conf/toolchain.mk

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
            -Wno-missing-field-initializers -Wno-unused-parameter -Wno-format-truncation \
            -Wno-unknown-warning-option
GENERATED := $(BUILD)/generated
LANGUAGE := -std=c23 -D_GNU_SOURCE -I. -I$(GENERATED)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(SYSTEM_CPPFLAGS) $(CFLAGS) $(SANITIZERS) \
          $(SYSTEM_CFLAGS)
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) $(SYSTEM_LDFLAGS)

find = $(sort $(shell find $(1) -name '$(2)' -not -path '*/node_modules/*' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(patsubst $(GENERATED)/%,generated/%,$(1)))

DECLARATIONS := $(call find,broker protocol storage,*.msg)
API_DECLARATIONS := $(filter protocol/messages/%,$(DECLARATIONS))
GENERATED_HEADERS := $(DECLARATIONS:%=$(GENERATED)/%.h) $(GENERATED)/protocol/messages.h \
                     $(GENERATED)/broker/cli/commands.list $(GENERATED)/broker/control/routes.list
GENERATED_SOURCES := $(DECLARATIONS:%=$(GENERATED)/%.c) $(GENERATED)/catalog.c \
                     $(GENERATED)/built_in_scenarios.c $(GENERATED)/page_files.c
GENERATOR_SOURCES := $(wildcard protocol/generate/*.c)
SOURCES := $(filter-out broker/main.c $(GENERATOR_SOURCES),$(call find,broker protocol storage,*.c))
GENERATE := $(BUILD)/generate
LIBRARY := $(BUILD)/libmuster.a
MUSTER := $(BUILD)/muster

.DEFAULT_GOAL := all
.PHONY: all run clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(MUSTER)

$(MUSTER): $(call objects,broker/main.c) $(LIBRARY)
	@echo "LD $@"
	@$(LINK) -o $@ $^ $(LIBRARIES)

$(LIBRARY): $(call objects,$(SOURCES) $(GENERATED_SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/objects/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/objects/generated/%.o: $(GENERATED)/%.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	@$(COMPILE) --embed-dir=. -MMD -MP -c -o $@ $<

$(GENERATE): $(GENERATOR_SOURCES) protocol/generate/declaration.h protocol/support/arena.c \
             protocol/support/memory.c | toolchain
	@mkdir -p $(@D)
	@$(HOST_CC) $(LANGUAGE) $(WARNINGS) -o $@ $(filter %.c,$^)

$(GENERATED)/%.msg.h: %.msg $(GENERATE)
	@mkdir -p $(@D)
	@$(GENERATE) header $< >$@

$(GENERATED)/%.msg.c: %.msg $(GENERATE)
	@mkdir -p $(@D)
	@$(GENERATE) tables $< >$@

# The folders are prerequisites too, so that removing a file counts as a change.
$(GENERATED)/protocol/messages.h: protocol/messages
	@mkdir -p $(@D)
	@printf '#include "%s.h"\n' $(API_DECLARATIONS) >$@

$(GENERATED)/%.list: %
	@mkdir -p $(@D)
	@printf 'LISTED(%s)\n' $(basename $(notdir $(sort $(wildcard $</*.c)))) >$@

$(GENERATED)/catalog.c: $(API_DECLARATIONS) protocol/messages $(GENERATE)
	@mkdir -p $(@D)
	@$(GENERATE) catalog $(API_DECLARATIONS) >$@

$(GENERATED)/built_in_scenarios.c: $(shell find protocol/scenarios -type d) $(GENERATE)
	@mkdir -p $(@D)
	@$(GENERATE) embed built_in_scenarios $(call find,protocol/scenarios,*.scenario) >$@

$(GENERATED)/page_files.c: broker/control/page $(GENERATE)
	@mkdir -p $(@D)
	@$(GENERATE) embed page_files $(wildcard broker/control/page/*) >$@

run:
	@conf/install-packages build
	@$(MAKE) --no-print-directory all >&2
	@$(MUSTER) $(ARGS)

clean:
	rm -rf build

include tests/rules.mk conf/install.mk conf/settings.mk packages/rules.mk
-include $(call find,$(BUILD)/objects,*.d)
