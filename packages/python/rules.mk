PACKAGES += package-python

.PHONY: package-python

package-python: $(STATIC) $(NOTICES) python-environment
	@MUSTER_BUILD=$(BUILD) MUSTER_TARGET=$(SYSTEM)-$(MACHINE) \
	    $(VENV)/bin/hatchling build -t wheel -d $(DIST)
