// Paints a Scene (see scene.py), and sends clicks, keys and requests for the next frame to Python.

const KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End", "Enter", " "];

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

function render({ model, el }) {
  const canvas = el.appendChild(document.createElement("canvas"));
  canvas.tabIndex = 0;
  canvas.setAttribute("role", "application");
  const caption = el.appendChild(document.createElement("p"));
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
    canvas.setAttribute("aria-label", scene.help);
    canvas.dataset.frames = ++frames;
    caption.setAttribute("aria-live", scene.pause === null ? "polite" : "off");
    caption.textContent = scene.description;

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

  canvas.addEventListener("pointerdown", (event) => event.button === 0 && point(event, "click"));
  canvas.addEventListener("pointermove", (event) => event.buttons === 1 && point(event, "drag"));
  canvas.addEventListener("mousedown", (event) => {
    event.stopPropagation(); // or JupyterLab gives the keyboard to the cell
    canvas.focus({ preventScroll: true });
  });
  canvas.addEventListener("keydown", (event) => {
    if (!KEYS.includes(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    model.send({ kind: "key", key: event.key, shift: event.shiftKey });
  });
  // Keep JupyterLab's own shortcuts away from the arrows, Enter and Space in all our controls.
  const shield = (event) =>
    event.target.closest?.(".lifeteach") &&
    event.target.setAttribute("data-lm-suppress-shortcuts", "true");
  document.addEventListener("focusin", shield);

  model.on("change:scene", paint);
  paint();
  return () => {
    clearInterval(timer);
    model.off("change:scene", paint);
    document.removeEventListener("focusin", shield);
  };
}

export default { render };
