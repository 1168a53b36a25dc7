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
 * Makes the children of shown match those of wanted. It changes as little as it can, so that the selection,
 * the focus, scrolling and the folds stay as the reader left them.
 * @param {Element} shown
 * @param {Element} wanted
 */
function patch(shown, wanted) {
  const [before, after] = [[...shown.childNodes], [...wanted.childNodes]];
  after.forEach((node, i) => {
    const old = before[i];
    if (!old) {
      shown.append(node);
    } else if (old instanceof Text && node instanceof Text) {
      if (node.data.startsWith(old.data)) old.appendData(node.data.slice(old.length));
      else old.data = node.data;
    } else if (old instanceof Element && node instanceof Element && old.tagName === node.tagName && old.id === node.id) {
      patchElement(old, node);
    } else {
      old.replaceWith(node);
    }
  });
  for (const old of before.slice(after.length)) old.remove();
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

/** @param {string} view */
function followView(view) {
  let version = "";
  /** @type {Element | null} */
  let task = null;
  let fresh = true;
  repeat(VIEW_EVERY_MS, async (current) => {
    const answer = await get(view, version);
    if (!current()) return;
    // Anything else comes from a proxy, or from nobody.
    const ours = answer.getResponseHeader("Content-Security-Policy") !== null;
    element("offline").hidden = ours || answer.status === 304;
    if (answer.status === 401) return askForToken();
    if (!ours || answer.status === 304 || !answer.responseXML) return;
    version = answer.getResponseHeader("ETag") ?? "";
    if (fresh) {
      element("view").replaceChildren();
      scrollTo(0, 0);
      fresh = false;
    }
    patch(element("view"), answer.responseXML.body);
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

function openView() {
  if (location.hash.startsWith("#token=")) {
    keepToken(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token") ?? "");
    history.replaceState(null, "", "#runs");
  }
  const view = /^#((?:runs|run|stats)(?:\?.*)?)$/.exec(location.hash)?.[1] ?? "runs";
  element("to-runs").ariaCurrent = String(view.startsWith("run"));
  element("to-stats").ariaCurrent = String(view.startsWith("stats"));
  visit++;
  followView(view);
  followStream();
}

element("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (element("token"));
  keepToken(input.value.trim());
  input.value = "";
  openView();
});
element("sign-out").addEventListener("click", () => {
  keepToken("");
  openView();
});
addEventListener("hashchange", openView);

try {
  token = localStorage.getItem(TOKEN_KEY) ?? "";
} catch {
  // See keepToken.
}
openView();
