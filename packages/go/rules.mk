PACKAGES += package-go

.PHONY: package-go

package-go:
	@rm -rf $(BUILD)/muster-go
	@mkdir -p $(BUILD)/muster-go $(DIST)
	@cp LICENSE packages/go/go.mod packages/go/*.go $(BUILD)/muster-go
	@COPYFILE_DISABLE=1 tar -czf $(DIST)/muster-go-$(VERSION).tar.gz -C $(BUILD) muster-go
