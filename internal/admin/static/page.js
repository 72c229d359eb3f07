// The server renders all markup. This script posts events, and puts the pieces
// that the server streams in their places.

const scroller = document.querySelector("main");
const chat = document.querySelector("#chat");
const notice = document.querySelector("#notice");
const composer = document.querySelector("#composer");
const input = composer.elements.text;

const newID = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const scrollToEnd = () => (scroller.scrollTop = scroller.scrollHeight);

// post shows the server's answer, and reports whether the event was taken.
async function post(path, fields) {
  try {
    const response = await fetch(path, { method: "POST", body: new URLSearchParams(fields) });
    notice.textContent = await response.text();
    return response.ok;
  } catch {
    notice.textContent = notice.dataset.notSent;
    return false;
  }
}

// A message that failed goes back in the box and keeps its id, so that sending
// it again cannot double it. Messages are posted one by one, to keep their order.
let failed = {};
let posting = Promise.resolve();
composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = input.value;
  if (!text.trim()) return;
  const message = failed.text === text ? failed : { id: newID(), text };
  failed = {};
  input.value = "";
  posting = posting.then(async () => {
    if (!(await post("/send", message))) {
      failed = message;
      input.value = [text, input.value].filter(Boolean).join("\n");
    }
    scrollToEnd();
  });
});

input.addEventListener("keydown", (event) => {
  // The Enter that ends IME composition must not send. Safari marks it only by its key code.
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) {
    event.preventDefault();
    composer.requestSubmit();
  }
});

chat.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button) post("/press", { id: newID(), button: button.value });
});

function place(html) {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  const pieces = Object.assign(document.createElement("template"), { innerHTML: html });
  for (const piece of [...pieces.content.children]) {
    const old = document.getElementById(piece.id);
    if (old) old.replaceWith(piece);
    else chat.append(piece);
  }
  if (atEnd) scrollToEnd();
}

if (chat.dataset.revision) {
  const stream = new EventSource("/events?revision=" + chat.dataset.revision);
  stream.onmessage = (event) => place(JSON.parse(event.data));
  stream.onerror = () => (notice.textContent = notice.dataset.offline);
  stream.onopen = () => (notice.textContent = "");
  scrollToEnd();
}
