// Changes only what differs, which keeps the focus and the open folds, and spares the layout of a large table.
function become(shown, wanted) {
  const nodes = [...wanted.childNodes];
  nodes.forEach((node, place) => {
    const old = shown.childNodes[place];
    if (!old) return shown.append(node);
    if (old.isEqualNode(node)) return;
    const same = old.nodeType === Node.ELEMENT_NODE && old.nodeName === node.nodeName && old.dataset.key === node.dataset.key;
    if (!same) return old.replaceWith(node);
    for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
      if (name === "open" || old.getAttribute(name) === node.getAttribute(name)) continue;
      if (node.hasAttribute(name)) old.setAttribute(name, node.getAttribute(name));
      else old.removeAttribute(name);
    }
    become(old, node);
  });
  while (shown.childNodes.length > nodes.length) shown.lastChild.remove();
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  // A height is meant for a window of 900 pixels, and grows or shrinks with the real one, by its share.
  root.style.maxHeight = data.height ? `max(220px, calc(${data.height}px + (100vh - 900px) * ${data.growth}))` : "";
  root.classList.toggle("boxed", Boolean(data.height));

  if (root.shown !== data.html) {
    const wanted = document.createElement("template");
    wanted.innerHTML = root.shown = data.html; // Escaped by its template.
    become(root, wanted.content);
  }
  if (root.scrolledTo !== data.scrollTo) {
    root.scrolledTo = data.scrollTo;
    requestAnimationFrame(() => {
      if (root.querySelector(".drawing")) zoom(0, 0.7);
      const here = root.querySelector(".here")?.getBoundingClientRect();
      root.scrollTop = here ? root.scrollTop + here.top - root.getBoundingClientRect().top - 70 : 0;
    });
  }

  // A drawing is zoomed by a factor, or with 0 to fit the width.
  const zoom = (factor, least = 0.3) => {
    const fit = Math.min(1, (root.clientWidth - 16) / root.querySelector(".drawing").dataset.width);
    root.zoomed = Math.max(least, Math.min(2.5, factor ? root.zoomed * factor : fit));
    root.style.setProperty("--zoom", root.zoomed);
    root.scrollLeft = (root.scrollWidth - root.clientWidth) / 2;
  };
  root.onwheel = (event) => {
    if (!event.ctrlKey || !root.querySelector(".drawing")) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 1.1 : 0.9);
  };

  root.onclick = (event) => {
    if (event.target.dataset.zoom) zoom(Number(event.target.dataset.zoom));
    const button = event.target.closest("[data-do]");
    if (!button) return;
    const act = JSON.parse(button.dataset.do);
    if (act[0] === root.querySelector("[data-selects]")?.dataset.selects) {
      root.querySelector(".selected")?.classList.remove("selected");
      button.classList.add("selected");
    }
    setTriggerValue("act", act);
  };

  // Dragging over line numbers picks a range.
  const lineAt = (event) => Number(event.target.closest("tr")?.dataset.line);
  let range = null;
  const paint = () => {
    for (const row of root.querySelectorAll("[data-line]")) {
      const line = Number(row.dataset.line);
      row.classList.toggle("dragged", Boolean(range) && Math.min(...range) <= line && line <= Math.max(...range));
    }
  };
  root.onmousedown = (event) => {
    if (event.button !== 0 || !event.target.closest(".pickable .n")) return;
    event.preventDefault();
    range = [lineAt(event), lineAt(event)];
    paint();
    const finish = () => {
      setTriggerValue("act", ["range", Math.min(...range), Math.max(...range)]);
      range = null;
      paint();
    };
    window.addEventListener("mouseup", finish, { once: true });
  };
  root.onmouseover = (event) => {
    if (range && lineAt(event)) {
      range[1] = lineAt(event);
      paint();
    }
  };
}
