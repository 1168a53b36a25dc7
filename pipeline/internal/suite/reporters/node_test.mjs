// A reporter for node --test. It writes one JSON line for each result beside itself, and prints failures.
import { appendFileSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const report = join(dirname(fileURLToPath(import.meta.url)), "node.jsonl");
const write = (fields) => appendFileSync(report, JSON.stringify(fields) + "\n");

// A file that reports no test is itself reported as one. That is a pass only for a plain script.
function wholeFile(file, passed, printed) {
  if (!passed) return { status: "failed", output: printed || "the file exited with an error" };
  if (!/^\s*(await\s+)?(test|it|describe|suite)\(/m.test(readFileSync(file, "utf8"))) {
    return { status: readFileSync(file, "utf8").includes("assert") ? "passed" : "skipped" };
  }
  return { status: "failed", output: printed + "error: the process exited before it ran the file's tests" };
}

export default async function* reporter(events) {
  const names = [];
  const printed = new Map();
  for await (const { type, data } of events) {
    const file = data.file && resolve(data.file.startsWith("file:") ? fileURLToPath(data.file) : data.file);
    if (type === "test:start") names.splice(data.nesting, names.length, data.name);
    if (type === "test:stderr" || type === "test:stdout") {
      printed.set(file, (printed.get(file) ?? "").slice(-16000) + data.message);
      yield data.message;
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details?.error;
    if (resolve(data.name) === file) {
      write({ file, ...wholeFile(file, !error, printed.get(file) ?? "") });
      continue;
    }
    const skipped = data.skip || data.todo;
    if (error?.failureType === "subtestsFailed" || (data.details?.type === "suite" && !error && !skipped)) continue;
    const name = [...names.slice(0, data.nesting), data.name].join(" > ");
    const output = error ? String(error.cause?.stack ?? `${file}:${data.line}: ${error.message}`) : "";
    const status = skipped ? "skipped" : error ? "failed" : "passed";
    write({ file, name, status, output });
    yield `${status}: ${name}\n${output && output + "\n"}`;
  }
  write({ status: "end" });
}
