// Paints the shapes of a Scene (see scene.py) on a canvas, for canvas.js and painter_browser.py.
// The second runs in a web worker, so nothing here may use `document`.

const sheet = new OffscreenCanvas(1, 1); // where a bitmap is put together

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
