// The browser's half of a widget. It paints a Scene (see scene.py), and sends clicks, keys and
// requests for the next frame to Python (see widget.py), which holds all the state.
// `draw` and `resize` come from shapes.js, which widget.py puts in front of this file.

// Painting

function paintScene(canvas, scene) {
  const scale = window.devicePixelRatio || 1;
  resize(canvas, Math.round(scene.width * scale), Math.round(scene.height * scale));
  canvas.style.width = `${scene.width}px`;
  const pen = canvas.getContext("2d");
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.fillStyle = scene.paper;
  pen.fillRect(0, 0, scene.width + 1, scene.height + 1);
  draw(pen, scene.shapes);
}

// Turn "the sum `left` is 2" into text and <code> nodes. Nothing in it is read as HTML.
function withCode(text) {
  return text.split("`").map((part, index) => {
    if (index % 2 === 0) return part;
    const code = document.createElement("code");
    code.textContent = part;
    return code;
  });
}

// Sharing the keyboard with JupyterLab

// Say whether the control that has the focus has a use for this key.
function isUsed(event, canvasKeys) {
  const { key, target } = event;
  const withControl = event.ctrlKey || event.metaKey;
  if (target.matches("textarea")) return !/^(Escape|Tab)$/.test(key) && !isSave(event);
  if (withControl || event.altKey || (event.shiftKey && key === "Enter")) return false;
  if (target.matches("canvas")) return canvasKeys.includes(key);
  if (target.matches("button")) return key === "Enter" || key === " ";
  if (target.matches("[type=checkbox]")) return key === " ";
  return target.matches("select, [role=slider]") && /^( |Arrow|Page|Home|End|Enter)/.test(key);
}

function isSave(event) {
  return (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s";
}

// JupyterLab takes plain typing for commands: x cuts the cell, d d deletes it, m makes it Markdown.
// Someone who has just clicked a widget means none of these.
function isTyping(event) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  return !hasModifier && /^(\S|Backspace|Delete)$/.test(event.key);
}

// Runs after the control has had the key. JupyterLab listens further up, on the document.
function keepFromJupyterLab(event, canvasKeys) {
  if (isUsed(event, canvasKeys) || isTyping(event)) event.stopPropagation();
}

// Runs before the control has the key, because ipywidgets' text box lets no key out.
function handBackToJupyterLab(event) {
  const { key, target } = event;
  const cell = target.closest(".jp-Cell");
  if (key === "Escape") {
    if (cell) cell.focus({ preventScroll: true });
    else target.blur();
  } else if (key === "Tab" && !event.shiftKey) {
    offerNextCell(cell);
  } else if (cell && target.matches("textarea") && isSave(event)) {
    event.preventDefault(); // or the browser would offer to save the page
    cell.dispatchEvent(new KeyboardEvent("keydown", event));
  }
}

// JupyterLab makes only the active cell a tab stop, so Tab would skip to some distant link.
function offerNextCell(cell) {
  const next = cell?.nextElementSibling;
  if (next?.tabIndex !== -1) return;
  next.tabIndex = 0;
  setTimeout(() => {
    if (!next.matches(".jp-mod-active")) next.tabIndex = -1;
  });
}

// Shift+Enter runs the cell, and must not press a button too. Stopping keydown would stop both.
function spareButton(event) {
  if (event.key === "Enter" && !isUsed(event, [])) event.preventDefault();
}

// If JupyterLab heard of a click, it would give the keyboard to the cell.
function keepFocus(event) {
  event.stopPropagation();
}

// Listen to the keys of the whole widget. Return a function that stops listening.
function shareKeyboard(model, element) {
  const keep = (event) => keepFromJupyterLab(event, model.get("scene").keys);
  // The box that holds the controls is not round us yet, so look for it when the user acts.
  function listen() {
    const box = element.closest(".lifeteach");
    if (!box) return;
    box.tabIndex = -1; // so that a click which misses the board still leaves the keyboard with us
    box.addEventListener("mousedown", keepFocus);
    box.addEventListener("keydown", handBackToJupyterLab, { capture: true });
    box.addEventListener("keydown", keep);
    box.addEventListener("keypress", spareButton);
  }
  const stop = new AbortController();
  for (const kind of ["focusin", "pointerdown"]) {
    document.addEventListener(kind, listen, { capture: true, signal: stop.signal });
  }
  return () => stop.abort();
}

// Talking to Python

function sendInput(model, canvas) {
  function sendPoint(kind, event) {
    const area = canvas.getBoundingClientRect();
    const scale = model.get("scene").width / area.width;
    const x = (event.clientX - area.left) * scale;
    const y = (event.clientY - area.top) * scale;
    model.send({ kind, x, y });
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId); // so a drag that began elsewhere draws nothing
    sendPoint("click", event);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) sendPoint("drag", event);
  });
  canvas.addEventListener("mousedown", () => canvas.focus({ preventScroll: true }));
  canvas.addEventListener("keydown", (event) => {
    if (!isUsed(event, model.get("scene").keys)) return;
    event.preventDefault();
    model.send({ kind: "key", key: event.key, shift: event.shiftKey });
  });
}

function render({ model, el }) {
  const canvas = el.appendChild(document.createElement("canvas"));
  const caption = el.appendChild(document.createElement("p"));
  const detail = el.appendChild(document.createElement("pre")); // for screen readers only
  const help = el.appendChild(document.createElement("small"));
  let timer;
  let pause = null; // milliseconds between frames, or null if it is not playing
  let framesOnOrder = 0;
  let framesPainted = 0;

  function show() {
    const scene = model.get("scene");
    paintScene(canvas, scene);
    canvas.tabIndex = scene.keys.length ? 0 : -1;
    canvas.setAttribute("role", scene.keys.length ? "application" : "img");
    canvas.setAttribute("aria-label", scene.help);
    canvas.dataset.frames = ++framesPainted; // the tests and benchmarks wait for this to change
    const wanted = scene.pause ?? null; // from the browser's Python, None arrives as undefined
    caption.setAttribute("aria-live", wanted === null ? "polite" : "off");
    caption.replaceChildren(...withCode(scene.description));
    detail.textContent = scene.detail;
    help.textContent = scene.help;

    framesOnOrder = Math.max(0, framesOnOrder - 1);
    if (wanted !== pause) {
      pause = wanted;
      clearInterval(timer);
      if (pause !== null) timer = setInterval(orderFrame, pause);
    }
  }

  // At most two frames are on order: enough to hide the round trip, and never to build a queue.
  function orderFrame() {
    if (framesOnOrder < 2 && canvas.isConnected) {
      framesOnOrder++;
      model.send({ kind: "tick" });
    }
  }

  sendInput(model, canvas);
  const stopSharing = shareKeyboard(model, el);
  model.on("change:scene", show);
  show();
  return () => {
    clearInterval(timer);
    model.off("change:scene", show);
    stopSharing();
  };
}

export default { render };
