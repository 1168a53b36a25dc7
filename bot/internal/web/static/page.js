// @ts-check
// Shows the view that the address names, such as #run?repo=shop&id=1a2b3c4d, and keeps it up to date.

const VIEW_EVERY_MS = 1000;
const STREAM_EVERY_MS = 200;
const TIMEOUT_MS = 60_000;
const TOKEN_KEY = `pullwright token ${location.pathname}`;

/**
 * @param {string} id of an element of index.html
 * @returns {HTMLElement}
 */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

let token = "";
/** Counts the views that were opened. An answer for an earlier one is dropped. */
let visit = 0;
/** @type {Map<string, number>} How far each view was scrolled, for the Back button. */
const places = new Map();
let shownView = "";

/** @param {string} value the new token, or "" to forget it */
function keepToken(value) {
  token = /^[!-~]*$/.test(value) ? value : "invalid"; // a header can hold nothing else
  try {
    if (token) localStorage.setItem(TOKEN_KEY, token);
    else localStorage.removeItem(TOKEN_KEY);
  } catch {
    // Without storage, the token lasts until a reload.
  }
}

/**
 * Unlike fetch, XMLHttpRequest parses the answer itself, so no string here is ever taken as mark-up.
 * @param {string} view
 * @param {string} version the ETag of what is shown
 * @returns {Promise<XMLHttpRequest>} its status is 0 if the server is away
 */
function get(view, version) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("GET", `view/${view}`);
    request.responseType = "document";
    request.timeout = TIMEOUT_MS;
    if (token) request.setRequestHeader("Authorization", `Bearer ${token}`);
    if (version) request.setRequestHeader("If-None-Match", version);
    request.onloadend = () => resolve(request);
    request.send();
  });
}

/**
 * Nodes with one key stand for one thing. Those that have no name of their own are told apart by their order.
 * @param {Node} node
 * @returns {string}
 */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const fold = node.tagName === "DETAILS" ? node.firstElementChild?.textContent?.replace(/[\d\s]+/g, "") : "";
  return `${node.tagName} ${node.id || node.getAttribute("data-key") || node.getAttribute("href") || fold}`;
}

/**
 * Makes the children of shown match those of wanted. It changes as little as it can, so that the selection,
 * the focus, scrolling and the folds stay as the reader left them.
 * @param {Element} shown
 * @param {Element} wanted
 */
function patch(shown, wanted) {
  const unused = Map.groupBy([...shown.childNodes].reverse(), keyOf);
  const pairs = [...wanted.childNodes].map((node) => ({ node, old: unused.get(keyOf(node))?.pop() }));
  for (const old of [...unused.values()].flat()) old.remove();
  let next = shown.firstChild;
  for (const { node, old } of pairs) {
    if (old === next) next = old.nextSibling;
    else shown.insertBefore(old ?? node, next);
    if (old instanceof Text && node instanceof Text) {
      if (node.data.startsWith(old.data)) old.appendData(node.data.slice(old.length));
      else old.data = node.data;
    } else if (old instanceof Element && node instanceof Element) {
      patchElement(old, node);
    }
  }
}

/**
 * @param {Element} shown
 * @param {Element} wanted
 */
function patchElement(shown, wanted) {
  if (shown.id === "live" || shown.isEqualNode(wanted)) return; // the stream is polled on its own
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  patch(shown, wanted);
}

/**
 * Calls step until another view is opened. It rests while the tab is hidden, and longer after a slow answer.
 * @param {number} everyMs
 * @param {(current: () => boolean) => Promise<void>} step
 */
async function repeat(everyMs, step) {
  const mine = visit;
  const current = () => visit === mine;
  for (let first = true; current(); first = false) {
    const start = performance.now();
    if (first || !document.hidden) await step(current);
    await new Promise((resolve) => setTimeout(resolve, Math.max(everyMs, Math.min(3 * (performance.now() - start), 10 * everyMs))));
  }
}

function askForToken() {
  visit++;
  element("view").replaceChildren();
  element("refused").hidden = !token;
  element("sign-in").hidden = false;
  element("sign-out").hidden = true;
  document.title = "Pullwright";
  keepToken("");
  element("token").focus();
}

/** Clears the page without asking the server, which may be away. */
function signOut() {
  keepToken("");
  askForToken();
}

/**
 * Scrolls a wide graph to the task at work, once for each task.
 * @param {Element | null} last the task that it returned before
 * @returns {Element | null}
 */
function revealTask(last) {
  const task = document.querySelector("#tasks .task.busy");
  const graph = task?.closest(".graph");
  if (task && graph && task !== last) {
    const [box, frame] = [task.getBoundingClientRect(), graph.getBoundingClientRect()];
    graph.scrollBy((box.left + box.right - frame.left - frame.right) / 2, 0);
  }
  return task;
}

/**
 * @param {string} view
 * @param {boolean} fresh is false to keep what is shown, and patch it into the new view
 */
function followView(view, fresh) {
  let version = "";
  /** @type {Element | null} */
  let task = null;
  repeat(VIEW_EVERY_MS, async (current) => {
    const answer = await get(view, version);
    if (!current()) return;
    // Anything else comes from a proxy, or from nobody.
    const ours = answer.getResponseHeader("Content-Security-Policy") !== null;
    element("offline").hidden = ours || answer.status === 304;
    if (answer.status === 401) return askForToken();
    if (!ours || answer.status === 304 || !answer.responseXML) return;
    version = answer.getResponseHeader("ETag") ?? "";
    const focused = document.activeElement;
    if (fresh) element("view").replaceChildren();
    patch(element("view"), answer.responseXML.body);
    if (fresh) scrollTo(0, places.get(view) ?? 0);
    else if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true }); // its row moved
    [fresh, shownView] = [false, view];
    task = revealTask(task);
    element("sign-in").hidden = true;
    element("sign-out").hidden = !token;
    document.title = `${element("view").querySelector("h1")?.textContent} · Pullwright`;
  });
}

function followStream() {
  let version = "";
  repeat(STREAM_EVERY_MS, async (current) => {
    const panel = document.getElementById("live");
    if (!panel) return;
    const answer = await get(`live?${panel.dataset.query}`, version);
    if (!current() || answer.status !== 200 || !answer.responseXML) return;
    version = answer.getResponseHeader("ETag") ?? "";
    patch(panel, answer.responseXML.body);
  });
}

/** @param {boolean} fresh as for followView */
function openView(fresh = true) {
  places.set(shownView, scrollY);
  if (location.hash.startsWith("#token=")) {
    keepToken(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token") ?? "");
    history.replaceState(null, "", "#runs");
  }
  const view = /^#((?:runs|run|stats)(?:\?.*)?)$/.exec(location.hash)?.[1] ?? "runs";
  element("to-runs").ariaCurrent = String(view.startsWith("run"));
  element("to-stats").ariaCurrent = String(view.startsWith("stats"));
  visit++;
  followView(view, fresh);
  followStream();
}

element("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (element("token"));
  keepToken(input.value.trim());
  input.value = "";
  openView();
});
element("sign-out").addEventListener("click", signOut);
addEventListener("storage", (event) => {
  if (event.key !== TOKEN_KEY && event.key !== null) return;
  if (!event.newValue) return signOut(); // another tab has
  token = event.newValue;
  openView();
});
element("view").addEventListener("input", (event) => {
  const query = new URLSearchParams(location.hash.split("?")[1]);
  query.set("q", /** @type {HTMLInputElement} */ (event.target).value);
  query.delete("page");
  history.replaceState(null, "", `#runs?${query}`);
  openView(false);
});
addEventListener("hashchange", () => openView());
history.scrollRestoration = "manual"; // a view arrives too late for the browser's own

try {
  token = localStorage.getItem(TOKEN_KEY) ?? "";
} catch {
  // See keepToken.
}
openView();
