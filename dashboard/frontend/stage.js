// Shows the element tree that Python draws, and lets its boxes be moved. It knows corners, and no metric.
const SVG = "http://www.w3.org/2000/svg";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [MOST_GROWTH, MOST_TEXT_GROWTH] = [3.5, 1.25];
// Pixels kept free under the picture. In a narrow window, the lesson's buttons and text are there.
const [MARGIN, MARGIN_WHEN_NARROW, NARROW] = [20, 230, 640];

// Elements are updated in place, which keeps the focus and the grip on a box, and lets CSS animate a change.
function patch(parent, children) {
  children.forEach((child, at) => {
    const isText = typeof child === "string";
    let element = parent.childNodes[at];
    if (element?.nodeName.toLowerCase() !== (isText ? "#text" : child[0])) {
      const fresh = isText ? document.createTextNode("") : create(child[0], parent);
      element ? element.replaceWith(fresh) : parent.append(fresh);
      element = fresh;
    }
    if (isText) {
      if (element.data !== child) element.data = child;
      return;
    }
    const [, attributes, inside] = child;
    for (const name of element.getAttributeNames()) if (!(name in attributes)) element.removeAttribute(name);
    for (const [name, value] of Object.entries(attributes)) {
      if (element.getAttribute(name) !== value) element.setAttribute(name, value);
    }
    patch(element, inside);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function create(tag, parent) {
  const isDrawing = tag === "svg" || parent.namespaceURI === SVG;
  return isDrawing ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function cornersOf(box) {
  const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => Number(box.getAttribute(name)));
  return [x, y, x + width, y + height];
}

function place(box, [x1, y1, x2, y2]) {
  const sides = { x: x1, y: y1, width: x2 - x1, height: y2 - y1 };
  for (const [name, value] of Object.entries(sides)) box.setAttribute(name, value);
}

// `edges` index the corners that follow the move; without them the whole box does.
function shifted(box, corners, [dx, dy], edges) {
  const { width, height } = box.ownerSVGElement.viewBox.baseVal;
  const moved = [...corners];
  [[dx, width], [dy, height]].forEach(([shift, limit], axis) => {
    const [low, high] = [corners[axis], corners[axis + 2]];
    const within = (least, most) => Math.min(Math.max(Math.round(shift), least), most);
    if (!edges) [axis, axis + 2].forEach((edge) => (moved[edge] += within(-low, limit - high)));
    else if (edges[axis] === axis) moved[axis] += within(-low, high - low - 1);
    else moved[axis + 2] += within(low + 1 - high, limit - high);
  });
  return moved;
}

function pointOf(event, box) {
  const toGrid = box.ownerSVGElement.getScreenCTM().inverse();
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(toGrid);
}

function move(box, corners, how) {
  if (corners.join() === cornersOf(box).join()) return;
  place(box, corners);
  live.move?.(box.dataset.box, corners.join("_"), how);
}

// Where the active box can go: whole, or by the corner that is held.
function nearby(root, key) {
  const box = root.querySelector(`[data-box=${key}]`);
  if (!box || live.focused !== key) return [];
  const { width, height } = box.ownerSVGElement.viewBox.baseVal;
  const span = (reach) => Array.from({ length: 2 * reach + 1 }, (_, at) => at - reach);
  const shifts = span(width).flatMap((dx) => span(height).map((dy) => [dx, dy]));
  shifts.sort((a, b) => Math.hypot(...a) - Math.hypot(...b));
  const corners = cornersOf(box);
  return [...new Set(shifts.map((shift) => shifted(box, corners, shift, root.stage.grip?.edges).join("_")))];
}

function wire(root, stage) {
  root.onpointerdown = (event) => {
    const box = event.target.closest("[data-box]");
    if (!box || event.button) return;
    event.preventDefault();
    box.focus({ preventScroll: true });
    root.setPointerCapture(event.pointerId);
    const edges = event.target.dataset.edges?.split(",").map(Number);
    stage.grip = { box, edges, corners: cornersOf(box), from: pointOf(event, box) };
  };
  root.onpointermove = (event) => {
    if (!stage.grip) return;
    const { box, edges, corners, from } = stage.grip;
    const to = pointOf(event, box);
    move(box, shifted(box, corners, [to.x - from.x, to.y - from.y], edges));
  };
  root.onpointerup = root.onpointercancel = () => {
    stage.grip = null;
    live.release?.();
  };
  root.onkeydown = (event) => {
    const box = event.target.closest("[data-box]");
    if (!box || !(event.key in ARROWS)) return;
    event.preventDefault();
    move(box, shifted(box, cornersOf(box), ARROWS[event.key], event.shiftKey ? [2, 3] : undefined), { byKey: true });
  };
  for (const type of ["pointerover", "focusin"]) {
    root.addEventListener(type, ({ target }) => {
      const box = target.closest("[data-box]");
      if (box && !stage.grip) live.focus?.(box.dataset.box);
    });
  }
  // Browsers do not all honour touch-action inside an SVG, and would scroll the page instead.
  const holdPage = (event) => event.target.closest("[data-box], [data-mask]") && event.preventDefault();
  root.addEventListener("touchstart", holdPage, { passive: false });
}

// Enlarges the picture as far as the window allows. It keeps its size while a control is dragged.
function fill(root, host) {
  const top = host.getBoundingClientRect().top + (host.closest('[data-testid="stMain"]')?.scrollTop ?? 0);
  const room = Math.round(innerHeight - top - (innerWidth <= NARROW ? MARGIN_WHEN_NARROW : MARGIN));
  const wanted = [root.stage.layout, room, root.clientWidth].join();
  if (wanted === root.stage.filled) return;
  root.stage.filled = wanted;
  const fits = (growth) => {
    root.style.setProperty("--grow", growth);
    root.style.setProperty("--text-grow", innerWidth <= NARROW ? 1 : Math.min(growth, MOST_TEXT_GROWTH));
    const parts = [root, ...root.querySelectorAll(".row > *")];
    return root.offsetHeight <= room && parts.every((part) => part.scrollWidth <= part.clientWidth + 8);
  };
  let [low, high] = [1, MOST_GROWTH];
  while (high - low > 0.02) {
    const middle = (low + high) / 2;
    fits(middle) ? (low = middle) : (high = middle);
  }
  fits(low);
}

function keepFilling(root, host) {
  // A frame later, since an observer must not resize what it watches.
  const refill = () => requestAnimationFrame(() => root.isConnected && fill(root, host));
  const observer = new ResizeObserver(refill);
  observer.observe(host.closest('[data-testid="stMainBlockContainer"]'));
  observer.observe(document.documentElement);
  addEventListener("resize", refill);
  fill(root, host);
  return () => {
    observer.disconnect();
    removeEventListener("resize", refill);
  };
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".stage");
  if (!root.stage) {
    wire(root, (root.stage = {}));
    wireMask(root);
  }
  root.classList.toggle("presented", data.presented);
  root.lang = data.language;
  const paint = (pieces) => {
    patch(root, [(pieces ?? data).picture]);
    // The picture may be older than the pointer.
    for (const box of root.querySelectorAll("[data-box]")) {
      const pending = live.pending[box.dataset.box];
      if (pending) place(box, pending.split("_").map(Number));
    }
    restoreMask(root);
  };
  const send = (move) => setStateValue("move", move);
  const control = (key) => ({ send, nearby: () => nearby(root, key), show: () => paint() });
  const leaves = [follow(data.key, paint), ...data.controls.map((key) => addControl(key, control(key)))];
  root.stage.layout = data.layout;
  if (data.layout) leaves.push(keepFilling(root, parentElement.host));
  return () => leaves.forEach((leave) => leave());
}
