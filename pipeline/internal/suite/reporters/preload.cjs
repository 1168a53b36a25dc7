// Node loads this before every program of a test command. Wherever in a chain of scripts a test runner starts,
// it gets the flags in preload.json that make it write a report.
const fs = require("fs");
const path = require("path");

const { flags, only } = JSON.parse(fs.readFileSync(path.join(__dirname, "preload.json"), "utf8"));
const program = process.argv[1] || "";
const args = process.argv.slice(2);
let runner = path.basename(program).replace(/^_|\.[cm]?js$/g, "");
if (runner === "react-scripts" && args[0] === "test") runner = "jest";

// What a runner or a test starts is left alone.
if (!process.env.PULLWRIGHT_IN_RUNNER) {
  if (process.env.NODE_TEST_CONTEXT) {
    process.env.PULLWRIGHT_IN_RUNNER = "1";
    if (only && !only.includes(path.resolve(program))) process.exit(0);
  } else if (Array.isArray(flags[runner])) {
    process.env.PULLWRIGHT_IN_RUNNER = "1";
    const own = runner === "mocha" ? /^(-R|--reporter)(=|$)/ : /^--(outputFile|watch$)/;
    if (!args.some((arg) => own.test(arg) || /^(--|--help|--version|--listTests|--showConfig|--clearCache|bench)$/.test(arg))) {
      const report = path.join(__dirname, `${runner}-${Date.now()}-${process.pid}.json`);
      fs.writeFileSync(report, ""); // it stays empty if the process is ended
      process.argv.push(...flags[runner].filter((flag) => !args.includes(flag)).map((flag) => flag.replace("$REPORT", () => report)));
      // Jest has read its arguments by then. With one worker it runs the tests in this process, where they can see them.
      if (runner === "jest") setImmediate(() => process.argv.splice(2 + args.length));
    }
  }
}
