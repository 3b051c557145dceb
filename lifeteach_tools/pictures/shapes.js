// Paints the shapes of a Scene (see scene.py) on a canvas, for canvas.js and painter_browser.py.
// The second runs in a web worker, so nothing here may use `document`.

const INK = 0x33291f; // scene.py's INK, in the order in which a pixel is stored: blue, green, red
const scratch = new OffscreenCanvas(1, 1); // where a bitmap is put together

// One function for each kind of shape.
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
    const screenPixels = shape.width * pen.getTransform().a;
    const image = imageOf(shape, screenPixels <= shape.columns / 2);
    resize(scratch, image.width, image.height);
    scratch.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = screenPixels < image.width;
    pen.drawImage(scratch, shape.x, shape.y, shape.width, shape.height);
  },
};

// Give each cell a pixel. If `halved`, four cells share one, and each gives it a quarter shade.
function imageOf({ rows, columns, bits }, halved) {
  const shift = halved ? 1 : 0;
  const image = new ImageData((columns + shift) >> shift, (rows + shift) >> shift);
  const pixels = new Uint32Array(image.data.buffer).fill(INK); // transparent, so far
  const bytes = new Uint8Array(bits.buffer, bits.byteOffset, bits.byteLength);
  const opacity = (halved ? 63 : 255) << 24;
  let cell = 0;
  for (let i = 0; i < rows; i++) {
    const rowStart = (i >> shift) * image.width;
    for (let j = 0; j < columns; j++, cell++) {
      const alive = (bytes[cell >> 3] >> (7 - (cell & 7))) & 1;
      // -1 is all ones. An `if` here is slower, since a random board gives no pattern to predict.
      pixels[rowStart + (j >> shift)] += -alive & opacity;
    }
  }
  return image;
}

// Setting a canvas's size is slow, even when it is the size that it has already.
function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

function draw(pen, shapes) {
  for (const shape of shapes) {
    if (shape.fill) pen.fillStyle = shape.fill;
    painters[shape.kind](pen, shape);
  }
}
