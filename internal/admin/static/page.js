// The server renders all markup. This script posts forms, and puts the pieces that the
// server streams in their places.

const notice = document.querySelector("#notice");
let fading;

export function tell(text, trouble = false) {
  notice.textContent = text ?? "";
  notice.classList.toggle("trouble", trouble);
  clearTimeout(fading);
  if (!trouble) fading = setTimeout(tell, 4000 + 60 * notice.textContent.length);
}
notice.addEventListener("click", () => tell(""));

export const newID = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// post shows the server's answer. Its result has ok if the form was taken, and lost if
// nobody knows: it must then be posted again under the same id.
export async function post(path, body) {
  try {
    const response = await fetch(path, { method: "POST", body });
    const result = { ...(await response.json()), ok: response.ok };
    tell(result.notice, !result.ok);
    return result;
  } catch {
    tell(notice.dataset.notSent, true);
    return { lost: true };
  }
}

const posting = new WeakSet();
const unconfirmed = new Map();
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const path = form.getAttribute("action") ?? location.pathname;
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (posting.has(form) || (question && !confirm(question))) return;
  const content = path + fields;
  fields.set("id", unconfirmed.get(content) ?? newID());
  posting.add(form);
  const result = await post(path, fields);
  if (!result.next) posting.delete(form);
  if (result.lost) unconfirmed.set(content, fields.get("id"));
  else unconfirmed.delete(content);
  if (result.next) {
    sessionStorage.notice = result.notice ?? "";
    location.assign(result.next);
  } else if (result.version) {
    form.elements.version.value = result.version;
    form.elements.content.defaultValue = fields.get("content");
  } else if (result.ok) {
    form.reset();
  }
});
tell(sessionStorage.notice);
delete sessionStorage.notice;

addEventListener("beforeunload", (event) => {
  const editor = document.querySelector("#content");
  if (editor && editor.value !== editor.defaultValue) event.preventDefault();
});

// morph makes a node like another, and keeps what the visitor has focused, opened or typed.
// Elements with an id are only ever matched by it, so no button changes its meaning.
function morph(old, next) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  if (old.isEqualNode(next)) return;
  for (const { name } of [...old.attributes]) if (name !== "open" && !next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const spare = Map.groupBy(old.childNodes, keyOf);
  const children = [...next.childNodes].map((child) => {
    const kept = blank(child) ? undefined : spare.get(keyOf(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  const focused = document.activeElement;
  children.forEach((child, i) => old.childNodes[i] === child || old.insertBefore(child, old.childNodes[i] ?? null));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

// White space is not kept: matching it would move elements, which ends what is being typed in them.
const blank = (node) => node.nodeType === Node.TEXT_NODE && !node.data.trim();
const keyOf = (node) => blank(node) ? "" : node.nodeName + (node.getAttribute?.("id") ?? (node.nodeName === "BUTTON" ? node.value : ""));

// A click is ignored if it is the second of a double click, or on a button that has only just
// come under the pointer: either may be meant for the card that was there before.
let pointer = [0, 0];
let newcomer = {};
const pointedAt = () => document.elementFromPoint(...pointer)?.closest("button");
document.addEventListener("pointermove", (event) => (pointer = [event.clientX, event.clientY]));
document.addEventListener("click", (event) => {
  const button = event.target.closest?.("form[method=post] button");
  if (button && (event.detail > 1 || (event.detail && button === newcomer.button && Date.now() - newcomer.at < 700))) event.preventDefault();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

function place(html) {
  const before = pointedAt();
  const pieces = Object.assign(document.createElement("template"), { innerHTML: html });
  document.dispatchEvent(new Event("placing"));
  for (const piece of [...pieces.content.children]) {
    const old = document.getElementById(piece.id);
    if (old) morph(old, piece);
    else document.querySelector("#chat")?.append(piece);
  }
  document.dispatchEvent(new Event("placed"));
  if (pointedAt() !== before) newcomer = { button: pointedAt(), at: Date.now() };
}

// A browser allows a site few connections, so a page that is out of sight holds none.
let stream;
function follow() {
  stream?.close();
  if (document.hidden || !document.body.dataset.stream) return;
  stream = new EventSource(document.body.dataset.stream);
  stream.onmessage = (event) => place(JSON.parse(event.data));
  stream.onopen = () => notice.textContent === notice.dataset.offline && tell("");
  stream.onerror = ({ target }) => {
    tell(notice.dataset.offline, true);
    if (target.readyState === EventSource.CLOSED) setTimeout(() => target === stream && follow(), 3000);
  };
}
document.addEventListener("visibilitychange", follow);
addEventListener("pagehide", () => stream?.close());
follow();
