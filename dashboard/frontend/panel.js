// One photo with its shapes. Panels that share a camera zoom and pan together.
// A camera is the photo's point in the middle of the pane, and a zoom at which 1 fits the whole photo.
const MOST_ZOOM = 60;
const EDGE_SHARE = 0.2; // Zoomed in, a case at the photo's edge need not be at the pane's.
const TAG_HEIGHT = 16;
const MOST_TAGS = 40;
const SMALL_AREA = 60 * 60;

const areaOf = ([x1, y1, x2, y2]) => Math.max(x2 - x1, 0) * Math.max(y2 - y1, 0);
const shared = (a, b) => areaOf([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
ruler.font = "600 11px sans-serif";

class Panel {
  // `owner` has the `camera`, and is told of what the pointer does.
  constructor(owner) {
    this.owner = owner;
    [this.backdrop, this.veil, this.layer] = [svgElement("g", {}), svgElement("path", { class: "veil" }), svgElement("g", {})];
    this.svg = svgElement("svg", {}, this.backdrop, this.veil, this.layer);
    [this.title, this.pane, this.tags] = [textElement("small"), textElement("div", "", "pane"), textElement("div", "", "tags")];
    this.pane.append(this.svg, this.tags);
    this.element = textElement("div", "", "panel");
    this.element.append(this.title, this.pane);
    this.listen();
    new ResizeObserver(() => this.aim()).observe(this.pane);
  }

  show({ photo, size }, { title, note }, shapes) {
    const key = `${photo} ${size}`;
    if (key !== this.key) this.backdrop.replaceChildren(drawBackdrop(photo, [0, 0, ...size], size));
    Object.assign(this, { key, size, shapes, outlines: shapes.filter((shape) => !shape.picture), hasPhoto: Boolean(photo), drawn: shapes.map(drawShape) });
    this.title.textContent = this.title.title = note ? `${title} · ${note}` : title;
    this.layer.replaceChildren(...this.drawn.toReversed());
  }

  // The veil has a hole for each shape of the chosen case.
  light(lit, chosen, isDimmed) {
    this.lit = lit;
    this.shapes.forEach((shape, at) => this.drawn[at].classList.toggle("lit", lit.has(shape)));
    this.svg.classList.toggle("dimmed", (this.isDimmed = isDimmed));
    const boxes = this.outlines.filter((shape) => chosen.has(shape)).map((shape) => shape.corners);
    const [x1, y1, x2, y2] = [0, 1, 2, 3].map((side) => (side < 2 ? Math.min : Math.max)(...boxes.map((box) => box[side])));
    const [width, height] = this.size;
    const hole = `M${clamp(x1, 0, width)} ${clamp(y1, 0, height)}V${clamp(y2, 0, height)}H${clamp(x2, 0, width)}V${clamp(y1, 0, height)}Z`;
    this.veil.setAttribute("d", boxes.length && this.hasPhoto ? `M0 0H${width}V${height}H0Z${hole}` : "");
    this.aim();
  }

  aim() {
    const { clientWidth: width, clientHeight: height } = this.pane;
    if (!this.lit || !width || !height) return;
    const { camera } = this.owner;
    this.scale = camera.zoom * Math.min(width / this.size[0], height / this.size[1]);
    const span = [width / this.scale, height / this.scale];
    camera.centre = camera.centre.map((at, axis) => {
      const slack = Math.max(this.size[axis] - span[axis] * (1 - EDGE_SHARE * clamp(camera.zoom - 1.5, 0, 1)), 0) / 2;
      return clamp(at, this.size[axis] / 2 - slack, this.size[axis] / 2 + slack);
    });
    this.corner = camera.centre.map((at, axis) => at - span[axis] / 2);
    this.svg.setAttribute("viewBox", [...this.corner, ...span].join(" "));
    this.placeTags([0, 0, width, height]);
  }

  // A tag stands outside its box, clear of other tags and of small shapes. Without such a place, its row must do.
  placeTags(pane) {
    const onScreen = ({ corners }) => corners.map((value, side) => (value - this.corner[side % 2]) * this.scale);
    const taken = this.outlines.map(onScreen).filter((box) => areaOf(box) < SMALL_AREA);
    const rest = this.isDimmed ? [] : this.outlines.filter((shape) => !this.lit.has(shape) && !(shape.is_truth && shape.group === "tp"));
    const tags = [...this.outlines.filter((shape) => this.lit.has(shape)), ...rest.slice(0, MOST_TAGS)].flatMap((shape) => {
      const [x1, y1, x2, y2] = onScreen(shape);
      const width = ruler.measureText(shape.title).width + 6;
      const [left, above, below] = [clamp(x1, 0, pane[2] - width), y1 - TAG_HEIGHT - 3, y2 + 3];
      const rows = shape.is_truth ? [below, above] : [above, below];
      const inside = areaOf([x1, y1, x2, y2]) > 4 * SMALL_AREA ? [[left + 3, Math.max(y1, 0) + 3]] : [];
      const place = [...rows.flatMap((y) => [[left, y], [x2 - width, y]]), [x2 + 3, y1], [x1 - width - 3, y1], ...inside]
        .map(([x, y]) => [x, y, x + width, y + TAG_HEIGHT])
        .find((box) => shared(box, pane) > 0.95 * areaOf(box) && !taken.some((other) => shared(box, other)));
      if (!place || !shared([x1, y1, x2, y2], pane)) return [];
      taken.push(place);
      const tag = textElement("span", shape.title);
      Object.assign(tag.style, { left: `${place[0]}px`, top: `${place[1]}px`, background: shape.colour });
      return [tag];
    });
    this.tags.replaceChildren(...tags);
  }

  pointAt({ clientX, clientY }) {
    const { left, top } = this.pane.getBoundingClientRect();
    return [clientX - left, clientY - top].map((at, axis) => this.corner[axis] + at / this.scale);
  }

  // The smallest, so that one inside another can be reached.
  shapeAt(event) {
    const [[x, y], slack] = [this.pointAt(event), 3 / this.scale];
    const under = this.outlines.filter((shape) => shared(shape.corners.map((at, side) => at + (side < 2 ? -slack : slack)), [x, y, x + slack, y + slack]));
    return under.sort((a, b) => areaOf(a.corners) - areaOf(b.corners))[0];
  }

  listen() {
    const { pane, owner } = this;
    let drag = null;
    pane.addEventListener("wheel", (event) => {
      event.preventDefault();
      owner.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), this.pointAt(event));
    }, { passive: false });
    pane.onpointerdown = (event) => {
      drag = { from: this.pointAt(event), start: [event.clientX, event.clientY], hasMoved: false };
      pane.setPointerCapture(event.pointerId);
    };
    pane.onpointermove = (event) => {
      if (!drag) return this.corner && owner.hover(this.shapeAt(event));
      drag.hasMoved ||= Math.hypot(event.clientX - drag.start[0], event.clientY - drag.start[1]) > 4;
      const here = this.pointAt(event);
      owner.look(owner.camera.centre.map((at, axis) => at + drag.from[axis] - here[axis]), owner.camera.zoom);
    };
    pane.onpointerup = (event) => {
      if (drag && !drag.hasMoved) owner.choose(this.shapeAt(event));
      drag = null;
    };
    pane.onpointercancel = () => (drag = null);
    pane.onpointerleave = () => owner.hover();
    pane.ondblclick = () => owner.fit();
  }
}
