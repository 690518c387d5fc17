PACKAGES += package-python

.PHONY: package-python

package-python: $(STATIC) $(NOTICES) python-environment
	@MUSTER_BUILD=$(BUILD) $(VENV)/bin/hatchling build -t wheel -d $(DIST)
