# The program and its unit tests with another compiler, and for another processor. Each is a whole
# build, so neither is part of `make test-full`.
ARM64_SYSROOT = $(MUSTER_TEST_CACHE)/arm64

.PHONY: test-clang test-arm64

test-clang:
	@conf/install-packages build test clang-22
	@$(MAKE) --no-print-directory BUILD=build/clang CC=clang-22 CFLAGS='-O2 -Werror' all run-unit

# The emulator is slow, hence Check's longer timeouts.
test-arm64:
	@conf/install-packages build test g++-aarch64-linux-gnu qemu-user
	@test -e $(ARM64_SYSROOT)/ready || tests/portability/arm64-sysroot $(ARM64_SYSROOT)
	@CK_TIMEOUT_MULTIPLIER=20 $(MAKE) --no-print-directory BUILD=build/arm64 \
	    CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar CFLAGS='-O2 -Werror' \
	    CPPFLAGS='$(addprefix -isystem $(ARM64_SYSROOT)/usr/include,/ /aarch64-linux-gnu)' \
	    LDFLAGS=-L$(ARM64_SYSROOT)/usr/lib/aarch64-linux-gnu \
	    EMULATOR='qemu-aarch64 -L /usr/aarch64-linux-gnu' static run-unit
