// What a project gets if it installs this folder. The packed package leaves it out.
exports.start = undefined; // So that an import by name gets as far as the message.
throw new Error(
  "This folder is the source of muster's package, and holds no program. " +
    'Run "make package-node" in muster\'s source tree, and install build/dist/muster-*.tgz.',
);
