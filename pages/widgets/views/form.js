// The form lives in the browser, and every message carries all of it: of two quick ones, only the last may arrive.
const PAUSE = 400;
const PATIENCE = 8000;

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  const fresh = root.shown !== data.scrollTo;
  if (fresh) {
    clearTimeout(root.timer);
    root.innerHTML = data.html; // Escaped by its template.
    Object.assign(root, { shown: data.scrollTo, waiting: false, unsent: false });
    root.classList.add("labelling");
  }
  const form = root.querySelector("form");
  const [note, status] = [form.querySelector("textarea"), form.querySelector("[role=status]")];
  const groups = [...form.querySelectorAll("fieldset")];
  const chosen = (group) => group.querySelector(":checked");
  const active = () => groups.findIndex((group) => group.classList.contains("active"));

  const activate = (index) => {
    const group = groups[Math.max(0, Math.min(groups.length - 1, index))];
    groups.forEach((each) => each.classList.toggle("active", each === group));
    group.scrollIntoView({ block: "nearest" });
    const said = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    const explained = [...group.querySelectorAll(".option")].filter((option) => option.dataset.meaning);
    const terms = explained.flatMap((option) => [said("dt", option.firstElementChild.value), said("dd", option.dataset.meaning)]);
    root.querySelector("dl").replaceChildren(...terms);
  };

  const send = (asked) => {
    const open = groups.findIndex((group) => !chosen(group));
    if (root.waiting) return;
    if (asked === "done" && open >= 0) {
      status.textContent = `Choose a value for ${groups[open].firstElementChild.textContent.toLowerCase()} first.`;
      return activate(open);
    }
    clearTimeout(root.timer);
    const values = Object.fromEntries(groups.map(chosen).filter(Boolean).map((input) => [input.name, input.value]));
    const fields = { values, note: note.value, unsure: form.querySelector("[type=checkbox]").checked };
    setTriggerValue("act", ["send", asked, form.dataset.item, fields]);
    root.unsent = false;
    if (asked === "draft") return;
    // Keys that are meant for the next item must not change this one.
    root.waiting = form.inert = true;
    root.timer = setTimeout(() => {
      root.waiting = form.inert = false;
      status.textContent = "The server has not answered, so this may not be saved. Try again.";
    }, PATIENCE);
  };

  form.onsubmit = (event) => event.preventDefault();
  form.oninput = (event) => {
    if (event.target.type === "radio") activate(groups.indexOf(event.target.closest("fieldset")) + 1);
    status.textContent = "";
    clearTimeout(root.timer);
    root.unsent = true;
    root.timer = setTimeout(() => send("draft"), PAUSE);
  };
  form.onclick = (event) => event.target.closest("[data-send]") && send(event.target.closest("[data-send]").dataset.send);
  // Before a click elsewhere can take the form away.
  const flush = (event) => root.unsent && !event.composedPath().includes(form) && send("draft");

  const press = (event) => {
    const [target, key] = [event.composedPath()[0], event.key.length === 1 ? event.key.toUpperCase() : event.key];
    if (target === note) {
      if (key === "Escape") note.blur();
      if (key === "Enter" && (event.ctrlKey || event.metaKey)) send("done");
      return;
    }
    const typing = target.matches?.("textarea, input:not([type=radio], [type=checkbox])");
    const taken = typing || (key === "Enter" && target.matches?.("button, a")) || document.querySelector("[role=dialog]");
    if (taken || root.waiting || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const option = /^[1-9]$/.test(key) && groups[active()].querySelectorAll("input")[key - 1];
    const control = [...form.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
    if (option) {
      option.checked = true;
      form.oninput({ target: option });
    } else if (control) control.click();
    else if (key === "N") note.focus();
    else if (key === "ArrowDown" || key === "ArrowUp") activate(active() + (key === "ArrowDown" ? 1 : -1));
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  if (fresh) activate(groups.findIndex((group) => !chosen(group)));
  root.listening?.abort();
  const listening = (root.listening = new AbortController());
  const whileShown = (listener) => (event) => (root.isConnected ? listener(event) : listening.abort());
  document.addEventListener("keydown", whileShown(press), { capture: true, signal: listening.signal });
  document.addEventListener("pointerdown", whileShown(flush), { capture: true, signal: listening.signal });
}
