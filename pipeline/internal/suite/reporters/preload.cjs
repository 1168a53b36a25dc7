// Node loads this before every program of a test command. Wherever in a chain of scripts a test runner starts,
// it gets the flags in preload.json that make it write a report.
const fs = require("fs");
const path = require("path");

const { flags, only, ownReport } = JSON.parse(fs.readFileSync(path.join(__dirname, "preload.json"), "utf8"));
const program = process.argv[1] || "";
const args = process.argv.slice(2);
let runner = path.basename(program).replace(/^_|\.[cm]?js$/g, "");
if (runner === "react-scripts" && args[0] === "test") runner = "jest";

/** @returns {string[]} the flags for this version of Mocha. It is also kept from stopping at the first failure. */
function mochaFlags() {
  process.argv = process.argv.filter((arg) => arg !== "--bail" && arg !== "-b");
  const canIgnore = fs.existsSync(path.join(fs.realpathSync(program), "../../lib/cli")); // both came with version 6
  return flags.mocha.filter((flag) => canIgnore || !flag.startsWith("--ignore"));
}

// What a runner or a test starts is left alone.
if (!process.env.PULLWRIGHT_IN_RUNNER) {
  if (process.env.NODE_TEST_CONTEXT) {
    process.env.PULLWRIGHT_IN_RUNNER = "1";
    if (only && !only.includes(path.resolve(program))) process.exit(0);
  } else if (Array.isArray(flags[runner])) {
    process.env.PULLWRIGHT_IN_RUNNER = "1";
    const runsNoTests = args.some((arg) => /^(--|--help|--version|--listTests|--showConfig|--clearCache|bench)$/.test(arg));
    if (!runsNoTests && !new RegExp(ownReport).test([runner, ...args, ""].join(" "))) {
      const report = path.join(__dirname, `${runner}-${Date.now()}-${process.pid}.json`);
      fs.writeFileSync(report, ""); // it stays empty if the process is ended
      const added = (runner === "mocha" ? mochaFlags() : flags[runner]).filter((flag) => !args.includes(flag));
      process.argv.push(...added.map((flag) => flag.replace("$REPORT", () => report)));
      // Jest has read its arguments by then. With one worker it runs the tests in this process, where they can see them.
      if (runner === "jest") setImmediate(() => process.argv.splice(2 + args.length));
    }
  }
}
