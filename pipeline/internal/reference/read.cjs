// Prints, as JSON, what an installed package's type declarations say of a dotted name. Without declarations,
// it loads the package and lists what it exports. Arguments: the module and the name.
const fs = require("node:fs");
const path = require("node:path");
const { builtinModules, createRequire } = require("node:module");

const [specifier, dotted] = process.argv.slice(-2);
const bare = specifier.replace(/^node:/, "");
const builtIn = builtinModules.includes(bare);
const packageName = bare.split("/").slice(0, bare.startsWith("@") ? 2 : 1).join("/");
const parts = dotted.split(".").filter(Boolean);
const keywords = "(?:(?:export|declare|default|abstract|async|static|readonly|get|function|class|interface|type|enum|namespace|const|let|var) )";

function installed(name) {
  for (let dir = process.cwd(); ; dir = path.dirname(dir)) {
    const folder = path.join(dir, "node_modules", name);
    if (fs.existsSync(path.join(folder, "package.json"))) return folder;
    if (dir === path.dirname(dir)) return null;
  }
}

function manifest(folder) {
  return JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
}

function label(folder) {
  return `${manifest(folder).name} ${manifest(folder).version}`;
}

// The declaration file that a path to a script, a declaration or a folder stands for.
function declarationFile(target) {
  const stem = target.replace(/(\.d)?\.[cm]?[jt]s$/, "");
  return [".d.ts", ".d.cts", ".d.mts", "/index.d.ts"].map((ending) => stem + ending).find(fs.existsSync);
}

// The declarations of the imported entry point, and those that it leads to. A package may hold other APIs beside them.
function declarationFiles(folder) {
  const { types, typings, main, exports } = manifest(folder);
  const subpath = "." + bare.slice(packageName.length);
  const targets = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(targets));
  const entries = subpath === "." ? [types, typings, ...targets(exports?.["."] ?? exports), main, "index"] : [...targets(exports?.[subpath]), subpath];
  const files = new Set(entries.filter(Boolean).map((entry) => declarationFile(path.join(folder, entry))).filter(Boolean).slice(0, 1));
  for (const file of files) {
    for (const [, , target] of fs.readFileSync(file, "utf8").matchAll(/(?:from |path=|require\()(["'])(\.[^"']*|[\w/-]+\.d\.ts)\1/g)) {
      const next = declarationFile(path.join(path.dirname(file), target));
      if (next && files.size < 400) files.add(next);
    }
  }
  return [...files];
}

function declarations() {
  const types = installed("@types/" + (builtIn ? "node" : packageName.replace("@", "").replace("/", "__")));
  for (const folder of [builtIn ? null : installed(packageName), types].filter(Boolean)) {
    const files = builtIn ? [path.join(folder, bare + ".d.ts")].filter(fs.existsSync) : declarationFiles(folder);
    if (files.length) return { source: label(folder), text: files.map((file) => fs.readFileSync(file, "utf8")).join("\n") };
  }
  return null;
}

// Every declaration of a name, each with the comment above it. Top-level forms come before members.
function find(text, name) {
  const code = text.replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, (comment) => comment.replace(/[^\n]/g, " "));
  const start = new RegExp(`^[ \\t]*(${keywords}*)${name.replaceAll("$", "\\$")}\\??(?:[(<:]| [{=ei])`, "gm");
  const found = [...code.matchAll(start)].slice(0, 50).map((match) => {
    let end = match.index;
    for (let depth = 0; end < code.length; end++) {
      if ("({[".includes(code[end])) depth++;
      if (")}]".includes(code[end])) depth--;
      if (depth <= 0 && (code[end] === ";" || (code[end] === "\n" && /[^|&=,:\s]/.test(code[end - 1])))) break;
    }
    const above = text.slice(Math.max(match.index - 8000, 0), match.index).trimEnd();
    const comment = above.endsWith("*/") ? above.slice(above.lastIndexOf("/*")) : "";
    return {
      top: match[1] !== "",
      code: code.slice(match.index, end + 1).replace(/\n\s*\n/g, "\n").trim(),
      whole: text.slice(match.index, end + 1),
      comment: comment.replace(/^\s*\/?\*+\/? ?|\s*\*\/$/gm, "").trim(),
    };
  });
  return found.some((f) => f.top) ? found.filter((f) => f.top) : found;
}

function memberLines(text) {
  const line = new RegExp(`^[ \\t]*(?:${keywords}+[\\w$]+|[\\w$]+\\??[(<:]).*`, "gm");
  return (text.match(line) ?? []).slice(0, 5000);
}

function fromDeclarations({ source, text }) {
  let found = [];
  for (const [i, part] of parts.entries()) {
    const renamed = i === 0 && new RegExp(`^export \\{[^}]*?\\b(\\w+) as ${part}\\b`, "m").exec(text);
    found = find(text, renamed ? renamed[1] : part);
    if (!found.length) return { Source: source, Missing: parts.length - i, Members: memberLines(text) };
    text = found.map((f) => f.whole.replace(/^[^{]*\{/, "")).join("\n");
  }
  const signatures = [...new Set(found.map((f) => f.code))].slice(0, 3).join("\n");
  return { Source: source, Text: found.length ? `${signatures}\n${found.find((f) => f.comment)?.comment ?? ""}` : "" };
}

function signature(name, value) {
  return typeof value === "function" ? name + (/^[^(\n]*(\([^)]*\))/.exec(String(value))?.[1] ?? "(...)") : `${name}: ${typeof value}`;
}

async function fromExports() {
  const source = builtIn ? `${bare} in Node ${process.versions.node}` : label(installed(packageName));
  let value;
  try {
    value = createRequire(path.join(process.cwd(), "index.js"))(specifier);
  } catch {
    value = await import(specifier);
  }
  for (const [i, part] of parts.entries()) {
    const owner = [value, value?.prototype, value?.default].find((candidate) => candidate && part in Object(candidate));
    if (!owner) {
      const names = Object.keys(value).filter((name) => !name.startsWith("_"));
      return { Source: source, Missing: parts.length - i, Members: names.map((name) => signature(name, value[name])) };
    }
    value = owner[part];
  }
  return { Source: source, Text: typeof value === "function" ? signature(dotted || bare, value) : "" };
}

(async () => {
  const declared = declarations();
  let answer = declared && fromDeclarations(declared);
  if (!answer || answer.Missing) {
    // Declarations may pass a name on from another package, so only the package itself can say what it exports.
    const loaded = await fromExports().catch(() => null);
    if (!answer || (loaded && (!loaded.Missing || (parts.length === 1 && loaded.Members.length)))) answer = loaded;
  }
  process.stdout.write("\n" + JSON.stringify(answer ?? {}) + "\n", () => process.exit(0));
})();
