# make install, make uninstall, make static and make dist. docs/install.md describes them.
PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/.*define MUSTER_VERSION "\(.*\)"/\1/p' broker/version.h)
STATIC := $(BUILD)/static/muster
NOTICES := $(BUILD)/THIRD-PARTY-NOTICES
IMAGE := $(BUILD)/image
DIST := $(BUILD)/dist
DISTRIBUTED = $(wildcard .ci .clang-* .github .gitignore .python-version *.md LICENSE Makefile \
                         pyproject.toml broker conf docs packages protocol storage tests)

.PHONY: install uninstall static image-files dist

install: $(MUSTER) $(NOTICES)
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(DESTDIR)$(PREFIX)/share/man/man1' \
	    '$(DESTDIR)$(PREFIX)/share/doc/muster'
	install -m 755 $(MUSTER) '$(DESTDIR)$(PREFIX)/bin/muster'
	install -m 644 conf/muster.1 '$(DESTDIR)$(PREFIX)/share/man/man1'
	install -m 644 LICENSE $(NOTICES) conf/muster.properties conf/alerts.yml docs/*.md \
	    '$(DESTDIR)$(PREFIX)/share/doc/muster'

uninstall:
	rm -f '$(DESTDIR)$(PREFIX)/bin/muster' '$(DESTDIR)$(PREFIX)/share/man/man1/muster.1'
	rm -rf '$(DESTDIR)$(PREFIX)/share/doc/muster'

static: $(STATIC) $(NOTICES)

# -static implies -no-pie, and clang warns when it is given both.
$(STATIC): $(call objects,broker/main.c) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(filter-out -no-pie,$(LINK)) $(SHIPPED_LDFLAGS) -o $@ $^ $(LIBRARIES)

# The linker says which files it read. uthash is only headers, so the compiler says where they are.
$(NOTICES): $(call objects,broker/main.c) $(LIBRARY) conf/notices
	@$(LINK) -Wl,-t -o $@.program $(filter-out conf/%,$^) $(LIBRARIES) >$@.inputs
	@echo '#include <uthash.h>' | $(COMPILE) -M -xc - | grep -o '[^ ]*/uthash\.h' >>$@.inputs
	@conf/notices $(abspath $(BUILD)) <$@.inputs >$@
	@rm $@.program $@.inputs

# What conf/Dockerfile puts in an empty image. The link leads the usual data directory to the volume,
# so that an option, a variable or a settings file can each still name another.
image-files: $(STATIC) $(NOTICES)
	@mkdir -p $(IMAGE)
	@cp $^ LICENSE $(IMAGE)
	@ln -sfn data $(IMAGE)/muster-data

# GNU and BSD tar share no option that renames files, hence the link.
dist: $(STATIC) $(NOTICES)
	@mkdir -p $(DIST)
	@cp LICENSE $(NOTICES) $(DIST)
	@cp $(STATIC) $(DIST)/muster-$(VERSION)-$(SYSTEM)-$(MACHINE)
	@ln -sfn '$(CURDIR)' $(BUILD)/muster-$(VERSION)
	@COPYFILE_DISABLE=1 TAR_OPTIONS='--sort=name --owner=0 --group=0' \
	    tar -czf $(DIST)/muster-$(VERSION).tar.gz --exclude=__pycache__ --exclude=node_modules \
	    --exclude=target -C $(BUILD) $(addprefix muster-$(VERSION)/,$(DISTRIBUTED))
	@rm $(BUILD)/muster-$(VERSION)
	@ls $(DIST)/*
