// The chat's composer: sending, attachments, and completion of paths after an @.

import { newID, post } from "./page.js";

const scroller = document.querySelector("#scroller");
const scrollToEnd = () => (scroller.scrollTop = scroller.scrollHeight);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

const composer = document.querySelector("#composer");
if (composer) {
  let atEnd;
  document.addEventListener("placing", () => (atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80));
  document.addEventListener("placed", () => atEnd && scrollToEnd());
  scrollToEnd();
  compose(composer.elements.text, attachments(), completion(composer.elements.text));
}

function compose(input, attached, takesKey) {
  // A message that failed goes back in the box and keeps its id, so that sending it again
  // cannot double it. Messages are posted one by one, to keep their order.
  let lost = {};
  let posting = Promise.resolve();
  composer.addEventListener("submit", (event) => {
    event.preventDefault();
    const [text, files] = [input.value, attached.take()];
    if (!text.trim() && !files.length) return;
    const id = lost.text === text && lost.files === files.length ? lost.id : newID();
    const body = new FormData();
    body.set("id", id);
    body.set("text", text);
    for (const file of files) body.append("file", file);
    [input.value, lost] = ["", {}];
    posting = posting.then(async () => {
      const result = await post("/send", body);
      if (result.lost) lost = { id, text, files: files.length };
      if (!result.ok) {
        input.value = [text, input.value].filter(Boolean).join("\n");
        attached.add(files);
      }
      scrollToEnd();
    });
  });

  input.addEventListener("keydown", (event) => {
    // A key that an IME takes is not for us. Safari marks its last Enter only by the key code.
    if (event.isComposing || event.keyCode === 229) return;
    if (takesKey(event)) {
      event.preventDefault();
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      composer.requestSubmit();
    }
  });
}

function attachments() {
  const [list, picker] = [composer.querySelector("#attached"), composer.querySelector("[type=file]")];
  let files = [];
  const set = (next) => {
    files = next;
    list.replaceChildren(...files.map((file) => {
      const item = make("li");
      item.append(make("button", {
        type: "button", textContent: `📎 ${file.name} ×`, ariaLabel: `${list.dataset.remove}: ${file.name}`,
        onclick: () => set(files.filter((other) => other !== file)),
      }));
      return item;
    }));
  };
  const add = (more) => set([...files, ...more]);
  composer.querySelector("#attach").onclick = () => picker.click();
  picker.onchange = () => (add(picker.files), (picker.value = ""));
  // What is copied from a spreadsheet comes as a picture too, and is meant as text.
  composer.addEventListener("paste", ({ clipboardData }) => clipboardData.types.includes("text/plain") || add(clipboardData.files));
  document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  document.addEventListener("drop", (event) => event.dataTransfer.files.length && (event.preventDefault(), add(event.dataTransfer.files)));
  return { add, take: () => [files, set([])][0] };
}

// completion returns what offers it a key, and reports whether it took that.
function completion(input) {
  const list = composer.querySelector("#paths");
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  const typed = () => /(?:^|[\s、。「（])[@＠]([^\s@＠]*)$/.exec(input.value.slice(0, input.selectionStart))?.[1];
  let folder, shown = [], active = 0;

  const show = (paths, cut) => {
    shown = paths;
    list.replaceChildren(...paths.map((path, i) => make("li", { id: "path-" + i, role: "option", textContent: path, onmousedown: (event) => (event.preventDefault(), pick(path)) })));
    list.hidden = !paths.length;
    list.classList.toggle("cut", Boolean(cut));
    move(0);
  };
  const move = (to) => {
    active = (to + shown.length) % shown.length;
    [...list.children].forEach((item, i) => (item.ariaSelected = i === active));
    if (shown.length) input.setAttribute("aria-activedescendant", "path-" + active);
    else input.removeAttribute("aria-activedescendant");
  };
  const close = () => ((folder = undefined), show([]));
  const pick = (path) => {
    input.setRangeText(`@${path} `, input.selectionStart - typed().length - 1, input.selectionStart, "end");
    close();
  };

  input.addEventListener("input", async () => {
    if (typed() === undefined) return close();
    const asked = (folder ??= fetch("/paths").then((response) => response.json()).catch(() => ({})));
    const { paths, cut } = await asked;
    if (asked !== folder || typed() === undefined) return;
    const wanted = fold(typed());
    const rank = (path) => (fold(path).lastIndexOf(wanted) > fold(path).lastIndexOf("/") ? 0 : 1e6) + path.length;
    show((paths ?? []).filter((path) => fold(path).includes(wanted)).map((path) => [rank(path), path]).sort((a, b) => a[0] - b[0]).slice(0, 8).map((ranked) => ranked[1]), cut);
  });
  input.addEventListener("blur", close);

  return ({ key, shiftKey }) => {
    if (shown.length && typed() === undefined) close(); // the caret has moved
    const take = () => pick(shown[active]);
    const act = { ArrowDown: () => move(active + 1), ArrowUp: () => move(active - 1), Enter: take, Tab: take, Escape: close }[key];
    if (!shown.length || !act || shiftKey) return false;
    act();
    return true;
  };
}
