# The compiler, the libraries, and the flags that differ between Linux and macOS.
# Everything that builds or installs muster keeps to GNU make 3.81, which macOS has.

is_c23 = $(shell echo __STDC_EMBED_FOUND__ | $(1) -std=c23 -E -P - 2>/dev/null | grep -x 1)
# Debian 12 and 13 have no GCC that is new enough.
ifeq ($(origin CC),default)
CC := $(if $(call is_c23,cc),cc,clang-22)
COMPILER_ADVICE := cc is not one. Run "conf/install-packages build", then try again
else
COMPILER_ADVICE := CC names $(CC). Leave CC unset, run "conf/install-packages build", then try again
endif
# Builds the code generator, so a cross build sets it.
HOST_CC ?= $(CC)
TARGET := $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null))
MACHINE := $(firstword $(TARGET))

PKG_CONFIG ?= pkg-config
MODULES := $(shell $(PKG_CONFIG) --exists libuv-static 2>/dev/null && echo libuv-static || echo libuv) \
           jansson libevent_pthreads libevent libssl libcrypto zlib liblz4 libzstd
ask_modules = $(shell $(PKG_CONFIG) --static $(1) $(MODULES) 2>/dev/null)
SYSTEM_CPPFLAGS := $(patsubst -I%,-isystem %,$(call ask_modules,--cflags-only-I))
# Snappy's makers publish no file for pkg-config.
MODULE_FLAGS := $(patsubst -l:lib%.a,-l%,$(call ask_modules,--libs)) -lsnappy

ifeq ($(filter darwin% macos%,$(TARGET)),)
SYSTEM := linux
# A position-dependent program has no tables to relocate, so it starts sooner and stays smaller.
SYSTEM_CFLAGS := -fno-pie -ffunction-sections -fdata-sections
SYSTEM_LDFLAGS := -no-pie -Wl,--gc-sections
SHIPPED_LDFLAGS := -static -s
RUNTIME := -l:libstdc++.a -static-libgcc -pthread
archive = -l:lib$(1).a
else
SYSTEM := macos
PORTABLE := 1
HOMEBREW := $(shell brew --prefix 2>/dev/null)
SYSTEM_CPPFLAGS += $(HOMEBREW:%=-isystem %/include)
MODULE_FLAGS += $(HOMEBREW:%=-L%/lib)
SYSTEM_LDFLAGS := -Wl,-dead_strip
# macOS has no static libc. Its libSystem, libc++ and zlib are on every Mac.
SHIPPED_LDFLAGS := -Wl,-S -Wl,-x
RUNTIME := -lc++
# Apple's linker prefers a shared library unless it is given the archive's path.
archive = $(firstword $(wildcard $(patsubst -L%,%/lib$(1).a,$(filter -L%,$(MODULE_FLAGS)))) -l$(1))
endif

ifdef PORTABLE
# For the tests.
export MUSTER_PORTABLE := 1
SYSTEM_CPPFLAGS += -include protocol/support/portable.h
endif

# Archives, because loading these as shared objects would triple the start time.
LIBC_PARTS := -lc -ldl -lm -lpthread -lrt
LIBRARIES := $(foreach flag,$(MODULE_FLAGS),$(if $(filter-out $(LIBC_PARTS),$(filter -l%,$(flag))), \
                 $(call archive,$(flag:-l%=%)),$(flag))) $(RUNTIME)

.PHONY: toolchain

toolchain:
	$(if $(call is_c23,$(CC)),,$(error muster needs a C23 compiler such as GCC 16 or clang 22, and $(COMPILER_ADVICE)))
	@$(PKG_CONFIG) --exists --print-errors $(MODULES) || \
	    { echo 'muster needs these libraries. Run "conf/install-packages build", then try again.' >&2; exit 1; }
