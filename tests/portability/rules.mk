# The program and its tests with macOS's code, with another compiler, and for another processor.
FULL_TESTS += test-portable
LINTERS += lint-workflows
ARM64_SYSROOT = $(MUSTER_TEST_CACHE)/arm64-$(firstword $(shell cksum tests/portability/arm64-sysroot))

.PHONY: test-portable test-clang test-arm64 lint-workflows

lint-workflows:
	@conf/install-packages clients
	@go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 .github/workflows/*.yml

test-portable:
	@$(MAKE) --no-print-directory PORTABLE=1 CFLAGS='-O2 -Werror' test-system-quick

test-clang:
	@conf/install-packages build test clang-22
	@$(MAKE) --no-print-directory BUILD=build/clang CC=clang-22 CFLAGS='-O2 -Werror' all run-unit

# Debian's cross GCC is too old for C23, so it supplies only the linker and the runtime libraries.
# The emulator is slow, hence Check's longer timeouts.
test-arm64:
	@conf/install-packages build test clang-22 g++-aarch64-linux-gnu qemu-user
	@test -e $(ARM64_SYSROOT)/ready || tests/portability/arm64-sysroot $(ARM64_SYSROOT)
	@CK_TIMEOUT_MULTIPLIER=20 PKG_CONFIG_LIBDIR=$(ARM64_SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
	    PKG_CONFIG_SYSROOT_DIR=$(ARM64_SYSROOT) $(MAKE) --no-print-directory BUILD=build/arm64 \
	    CC='clang-22 --target=aarch64-linux-gnu' HOST_CC='$(HOST_CC)' AR=aarch64-linux-gnu-ar \
	    CFLAGS='-O2 -Werror' \
	    CPPFLAGS='$(addprefix -isystem $(ARM64_SYSROOT)/usr/include,/ /aarch64-linux-gnu)' \
	    LDFLAGS=-L$(ARM64_SYSROOT)/usr/lib/aarch64-linux-gnu \
	    EMULATOR='qemu-aarch64 -L /usr/aarch64-linux-gnu' build/arm64/static/muster run-unit
