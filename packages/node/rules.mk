PACKAGES += package-node
NODE_BUILD := $(BUILD)/node
NODE_SYSTEM = $(subst macos,darwin,$(SYSTEM))-$(subst x86_64,x64,$(subst aarch64,arm64,$(MACHINE)))

.PHONY: package-node node-library

$(NODE_BUILD)/tools/ready: packages/node/package.json packages/node/package-lock.json
	@mkdir -p $(@D)
	@cp $^ $(@D)
	@cd $(@D) && npm ci --engine-strict --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

node-library: $(NODE_BUILD)/tools/ready
	@rm -rf $(NODE_BUILD)/muster
	@$(NODE_BUILD)/tools/node_modules/.bin/tsc -p packages/node --outDir $(NODE_BUILD)/muster/lib \
	    --typeRoots $(NODE_BUILD)/tools/node_modules/@types

package-node: node-library $(STATIC) $(NOTICES)
	@mkdir -p $(NODE_BUILD)/muster/bin/$(NODE_SYSTEM) $(DIST)
	@cp $(STATIC) $(NODE_BUILD)/muster/bin/$(NODE_SYSTEM)
	@cp LICENSE $(NOTICES) packages/node/package.json $(NODE_BUILD)/muster
	@cd $(NODE_BUILD)/muster && npm pkg delete scripts && \
	    npm pkg set version=$(VERSION) main=lib/index.js bin.muster=bin/$(NODE_SYSTEM)/muster && \
	    npm pack --loglevel=error --pack-destination '$(abspath $(DIST))'
