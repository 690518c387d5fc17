// The command line that tests/harness/workers.py describes.
const { readFileSync } = require("node:fs");

const [role, bootstrap, topic, group] = process.argv.slice(2);

module.exports = {
  brokers: bootstrap.split(","),
  topic,
  group,
  scratch: `${topic}-scratch`,
  retiredGroup: `${group}-retired`,
  input: () =>
    [...readFileSync(0, "utf8").matchAll(/^(.*?):(.*)$/gm)].map(([, key, value]) => ({
      key,
      value,
    })),
  print: (...words) => console.log(words.join(" ")),
  sum: (offsets) => offsets.reduce((total, offset) => total + Number(offset), 0),
  main: (roles) => roles[role](),
};
