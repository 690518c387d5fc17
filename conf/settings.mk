.PHONY: settings-page

# Renews the tables of docs/settings.md, below its marker.
settings-page: $(MUSTER)
	@{ sed '/^<!-- The rest is/q' docs/settings.md && echo && $(MUSTER) settings --all; } >$(BUILD)/settings.md
	@mv $(BUILD)/settings.md docs/settings.md
