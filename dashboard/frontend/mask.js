// Lets a lesson's mask be painted, by a pointer or by keys. It knows which pixels have paint, and no metric.
const pixelsOf = (mask) => [...mask.querySelector(".pixels").children];
const hasPaint = (pixel) => pixel.classList.contains("painted");

function sizeOf(mask) {
  const { width, height } = mask.firstChild.viewBox.baseVal;
  return [height, width];
}

// Nothing outside the grid.
function pixelAt(mask, [row, column]) {
  const [height, width] = sizeOf(mask);
  const isInside = row >= 0 && row < height && column >= 0 && column < width;
  return isInside ? mask.querySelector(".pixels").children[row * width + column] : undefined;
}

function placeOfPointer(event, mask) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(mask.firstChild.getScreenCTM().inverse());
  return [Math.floor(y), Math.floor(x)];
}

// A quick stroke skips pixels, so the whole line between two places is painted.
function stroke(mask, from, to, isPaint, how) {
  const steps = Math.max(1, ...to.map((at, axis) => Math.abs(at - from[axis])));
  const placeAt = (step) => from.map((at, axis) => Math.round(at + ((to[axis] - at) * step) / steps));
  const line = Array.from({ length: steps + 1 }, (_, step) => pixelAt(mask, placeAt(step)));
  const changed = line.filter((pixel) => pixel && hasPaint(pixel) !== isPaint);
  if (!changed.length) return;
  for (const pixel of changed) pixel.classList.toggle("painted", isPaint);
  // As `Mask.parse` reads it: a hexadecimal number with a bit for each pixel.
  const bits = pixelsOf(mask).map((pixel) => Number(hasPaint(pixel)));
  live.move?.(mask.dataset.mask, BigInt(`0b${bits.join("")}`).toString(16), how);
}

// After each picture, which knows no cursor and may be older than the pointer.
function restoreMask(root) {
  const mask = root.querySelector("[data-mask]");
  if (!mask) return;
  const [row, column] = (root.brush.cursor ??= sizeOf(mask).map((length) => Math.floor(length / 2)));
  mask.querySelector(".cursor").setAttribute("transform", `translate(${column} ${row})`);
  const pending = live.pending[mask.dataset.mask];
  if (!pending) return;
  const pixels = pixelsOf(mask);
  const bits = BigInt(`0x${pending}`).toString(2).padStart(pixels.length, "0");
  pixels.forEach((pixel, at) => pixel.classList.toggle("painted", bits[at] === "1"));
}

function wireMask(root) {
  const brush = (root.brush = {});
  root.addEventListener("pointerdown", (event) => {
    const mask = event.target.closest("[data-mask]");
    const place = mask && !event.button && placeOfPointer(event, mask);
    if (!place || !pixelAt(mask, place)) return;
    root.setPointerCapture(event.pointerId);
    brush.held = { mask, place, isPaint: !hasPaint(pixelAt(mask, place)), pointer: event.pointerId };
    brush.cursor = place;
    stroke(mask, place, place, brush.held.isPaint);
  });
  root.addEventListener("pointermove", (event) => {
    if (brush.held?.pointer !== event.pointerId) return;
    const { mask, place, isPaint } = brush.held;
    brush.held.place = placeOfPointer(event, mask);
    if (pixelAt(mask, brush.held.place)) brush.cursor = brush.held.place;
    stroke(mask, place, brush.held.place, isPaint);
  });
  for (const type of ["pointerup", "pointercancel"]) root.addEventListener(type, () => (brush.held = null));
  root.addEventListener("keydown", (event) => {
    const mask = event.target.closest("[data-mask]");
    if (!mask) return;
    const from = brush.cursor;
    const [to, isPaint] = [placeAfter(event, from, sizeOf(mask)), hasPaint(pixelAt(mask, from))];
    if (!to && ![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (!to) stroke(mask, from, from, !isPaint, { byKey: true });
    else if (event.shiftKey) stroke(mask, from, to, isPaint, { byKey: true });
    brush.cursor = to ?? from;
    restoreMask(root);
  });
}
