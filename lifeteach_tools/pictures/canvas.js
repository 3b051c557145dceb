// Paints a Scene (see scene.py), and sends clicks, keys and requests for the next frame to Python.

const sheet = document.createElement("canvas"); // where a bitmap is put together

const painters = {
  path(pen, shape) {
    pen.beginPath();
    for (const [x, y] of shape.points) pen.lineTo(x, y);
    if (shape.fill) pen.fill();
    if (shape.stroke) {
      pen.strokeStyle = shape.stroke;
      pen.lineWidth = shape.weight;
      pen.setLineDash(shape.dashed ? [3 * shape.weight, 2 * shape.weight] : []);
      pen.stroke();
    }
  },
  disc(pen, shape) {
    pen.beginPath();
    pen.arc(shape.x, shape.y, shape.radius, 0, 2 * Math.PI);
    pen.fill();
  },
  text(pen, shape) {
    const family = shape.mono
      ? '"DejaVu Sans Mono", Menlo, Consolas, monospace'
      : '"DejaVu Sans", system-ui, sans-serif';
    pen.font = `${shape.bold ? "bold " : ""}${shape.size}px ${family}`;
    pen.textAlign = shape.align;
    pen.fillText(shape.text, shape.x, shape.y + shape.size * 0.35);
  },
  stamp(pen, shape) {
    for (const [x, y] of shape.places) {
      pen.translate(x, y);
      draw(pen, shape.shapes);
      pen.translate(-x, -y);
    }
  },
  bitmap(pen, shape) {
    // Where several cells share a screen pixel, its darkness is the fraction that are alive.
    const { rows, columns } = shape;
    const shift = shape.width * pen.getTransform().a <= columns / 2 ? 1 : 0;
    const [width, height] = [(columns + shift) >> shift, (rows + shift) >> shift];
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer).fill(0x33291f); // INK, as BGR, see-through
    const bits = new Uint8Array(shape.bits.buffer, shape.bits.byteOffset, shape.bits.byteLength);
    const opacity = (255 >> (2 * shift)) << 24;
    for (let i = 0, k = 0; i < rows; i++) {
      const row = (i >> shift) * width;
      for (let j = 0; j < columns; j++, k++) {
        pixels[row + (j >> shift)] += -((bits[k >> 3] >> (7 - (k & 7))) & 1) & opacity;
      }
    }
    if (sheet.width !== width || sheet.height !== height) Object.assign(sheet, { width, height });
    sheet.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = shape.width * pen.getTransform().a < width;
    pen.drawImage(sheet, shape.x, shape.y, shape.width, shape.height);
  },
};

function draw(pen, shapes) {
  for (const shape of shapes) {
    if (shape.fill) pen.fillStyle = shape.fill;
    painters[shape.kind](pen, shape);
  }
}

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
