// Shows a Scene, and sends clicks, keys and requests for the next frame to Python.
// `draw` comes from shapes.js, which widget.py puts in front of this file.

function codeIfOdd(text, k) {
  return k % 2 ? Object.assign(document.createElement("code"), { textContent: text }) : text;
}

// Say whether a control has a use for a key. JupyterLab gets every other one.
function uses(control, event, canvasKeys) {
  const { key } = event;
  if (event.ctrlKey || event.metaKey) return control.matches("textarea") && /^[ayz]$/i.test(key);
  if (event.altKey || (event.shiftKey && key === "Enter")) return false;
  if (control.matches("canvas")) return canvasKeys.includes(key);
  if (control.matches("button")) return key === "Enter" || key === " ";
  if (control.matches("[type=checkbox]")) return key === " ";
  if (control.matches("[role=slider]")) return /^(Arrow|Page|Home|End)/.test(key);
  return /^(.$|Arrow|Page|Home|End|Enter)/.test(key); // a menu, or somewhere to type
}

// Shift+Enter runs the cell, and must not also press a button. Stopping the keydown would stop both.
function spareControl(event) {
  if (event.key === "Enter" && !uses(event.target, event, [])) event.preventDefault();
}

// JupyterLab makes only the active cell a tab stop, so Tab would skip to some distant link.
function offerNextCell(cell) {
  const next = cell?.nextElementSibling;
  if (next?.tabIndex !== -1) return;
  next.tabIndex = 0;
  setTimeout(() => next.matches(".jp-mod-active") || (next.tabIndex = -1));
}

function render({ model, el }) {
  const canvas = el.appendChild(document.createElement("canvas"));
  const caption = el.appendChild(document.createElement("p"));
  const help = el.appendChild(document.createElement("small"));
  let timer, pause = null, waiting = 0, frames = 0;

  function paint() {
    const scene = model.get("scene");
    const scale = window.devicePixelRatio || 1;
    const [width, height] = [Math.round(scene.width * scale), Math.round(scene.height * scale)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.style.width = `${scene.width}px`;
    const pen = canvas.getContext("2d");
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.fillStyle = scene.paper;
    pen.fillRect(0, 0, scene.width + 1, scene.height + 1);
    draw(pen, scene.shapes);
    canvas.tabIndex = scene.keys.length ? 0 : -1;
    canvas.setAttribute("role", scene.keys.length ? "application" : "img");
    canvas.setAttribute("aria-label", scene.help);
    help.textContent = scene.help;
    canvas.dataset.frames = ++frames;
    caption.setAttribute("aria-live", scene.pause === null ? "polite" : "off");
    caption.replaceChildren(...scene.description.split("`").map(codeIfOdd));

    waiting = Math.max(0, waiting - 1);
    if (scene.pause !== pause) {
      pause = scene.pause;
      clearInterval(timer);
      if (pause !== null) timer = setInterval(tick, pause);
    }
  }

  // At most two frames are on order: enough to hide the round trip, and never to build a queue.
  function tick() {
    if (waiting < 2 && canvas.isConnected) {
      waiting++;
      model.send({ kind: "tick" });
    }
  }

  function point(event, kind) {
    const box = canvas.getBoundingClientRect();
    const scale = model.get("scene").width / box.width;
    model.send({ kind, x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale });
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId); // so a drag that began elsewhere draws nothing
    point(event, "click");
  });
  canvas.addEventListener("pointermove", (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) point(event, "drag");
  });
  canvas.addEventListener("mousedown", (event) => {
    event.stopPropagation(); // or JupyterLab gives the keyboard to the cell
    canvas.focus({ preventScroll: true });
  });

  function keydown(event) {
    const { target, key } = event;
    const cell = target.closest(".jp-Cell");
    if (uses(target, event, model.get("scene").keys)) {
      event.stopPropagation(); // JupyterLab listens further up, on the document
      if (target !== canvas) return;
      event.preventDefault();
      model.send({ kind: "key", key, shift: event.shiftKey });
    } else if (key === "Escape") {
      cell ? cell.focus({ preventScroll: true }) : target.blur();
    } else if (key === "Tab" && !event.shiftKey) {
      offerNextCell(cell);
    }
  }
  canvas.addEventListener("keydown", keydown);
  // The box that holds our controls is not yet around us, so wait until something has the focus.
  function listen() {
    const box = el.closest(".lifeteach");
    box?.addEventListener("keydown", keydown);
    box?.addEventListener("keypress", spareControl);
  }
  document.addEventListener("focusin", listen);

  model.on("change:scene", paint);
  paint();
  return () => {
    clearInterval(timer);
    model.off("change:scene", paint);
    document.removeEventListener("focusin", listen);
  };
}

export default { render };
