# make install-java, and the jars of make packages. docs/jvm.md describes them.
PACKAGES += package-java
LINTERS += lint-java

JAVA_BUILD := $(abspath $(BUILD))/java
JAVA_ARTIFACTS := muster-junit muster-spring-kafka
JAVA_PROGRAM = resources/muster-junit/muster/bin/$(SYSTEM)-$(subst arm64,aarch64,$(MACHINE))
JAVA_FILES = $(call find,packages tests,*.java)
JAVA_FORMATTER := $(MUSTER_TEST_CACHE)/google-java-format-2.0.0-all-deps.jar
MAVEN := mvn --quiet --batch-mode
BUILD_JAVA = $(MAVEN) -f packages/java -Drevision=$(VERSION)

.PHONY: install-java package-java java-resources lint-java format-java

install-java: java-resources
	@$(BUILD_JAVA) -Dmuster.build=$(JAVA_BUILD) install
	@echo "Installed $(JAVA_ARTIFACTS:%=muster:%:$(VERSION))"

package-java: java-resources
	@$(BUILD_JAVA) -Dmuster.build=$(JAVA_BUILD) package
	@mkdir -p $(DIST)
	@cp $(foreach name,$(JAVA_ARTIFACTS),$(JAVA_BUILD)/$(name)/$(name)-$(VERSION).jar) $(DIST)

# From scratch, since Maven would also pack what an earlier build left.
java-resources: $(STATIC) $(NOTICES)
	@rm -rf $(JAVA_BUILD)
	@mkdir -p $(JAVA_BUILD)/$(JAVA_PROGRAM) $(JAVA_ARTIFACTS:%=$(JAVA_BUILD)/resources/%/META-INF)
	@cp $(STATIC) $(JAVA_BUILD)/$(JAVA_PROGRAM)/muster
	@cp LICENSE $(NOTICES) $(JAVA_BUILD)/resources/muster-junit/META-INF
	@cp LICENSE $(JAVA_BUILD)/resources/muster-spring-kafka/META-INF

lint-java: $(JAVA_FORMATTER)
	@java -jar $< --aosp --dry-run --set-exit-if-changed $(JAVA_FILES)
	@$(BUILD_JAVA) -Dmuster.build=$(abspath $(BUILD))/java-lint compile

# FILES narrows it.
format-java: $(JAVA_FORMATTER)
	@java -jar $< --aosp --replace $(or $(FILES),$(JAVA_FILES))

$(MUSTER_TEST_CACHE)/google-java-format-%-all-deps.jar:
	@$(MAVEN) -f conf dependency:copy -DoutputDirectory=$(@D) \
	    -Dartifact=com.google.googlejavaformat:google-java-format:$*:jar:all-deps
