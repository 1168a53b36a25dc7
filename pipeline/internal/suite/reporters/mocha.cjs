// A reporter for every version of Mocha. Its own JSON reporter can write to a file only since version 9.
const fs = require("fs");

module.exports = function (runner, options) {
  const report = { passes: [], failures: [], pending: [] };
  const addTo = (list) => (test, error) =>
    list.push({ fullTitle: test.fullTitle().trim(), file: test.file || test.parent.file, err: error && { stack: String(error.stack || error) } });
  runner.on("pass", addTo(report.passes));
  runner.on("fail", addTo(report.failures));
  runner.on("pending", addTo(report.pending));
  runner.on("end", () => fs.writeFileSync(options.reporterOptions.output, JSON.stringify(report)));
};
