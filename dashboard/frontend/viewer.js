// The whole-image viewer. The server sends `slides`: the open one, `at`, and its neighbours, so that a step
// shows at once and is reported afterwards. A slide has a photo and a panel of shapes for each model.
// With `review`, each slide is a suspect to decide on.
const KEYS = { ArrowLeft: "previous", ArrowRight: "next", Escape: "close", f: "fit", 0: "fit", "+": "closer", "=": "closer", "-": "further" };
const REVIEW_KEYS = { a: "accept", r: "reject", c: "relabel", s: "next", u: "undo", z: "undo" };
const SMALLEST_CASE = 0.16;
const MOST_MATCHES = 8;

const keyOf = (slide) => `${slide.id} ${slide.image}`;

class Viewer {
  camera = { centre: [0, 0], zoom: 1 };
  panels = [];
  pending = [];
  hidden = new Set();
  rows = new Map();

  constructor(root) {
    this.root = root;
    this.find = (name) => root.querySelector(`.${name}`);
    for (const button of root.querySelectorAll("[data-do]")) button.onclick = (event) => this.click(button.dataset.do, event);
    this.find("rival").onchange = ({ target }) => (this.send("rival", target.value), target.blur());
    this.find("only").onchange = ({ target }) => (this.draw(), target.blur());
    this.find("relabel input").oninput = () => this.listMatches();
    const onKey = (event) => (root.isConnected ? this.press(event) : removeEventListener("keydown", onKey, true));
    addEventListener("keydown", onKey, true);
  }

  update(data, report) {
    Object.assign(this, { data, report, pending: this.pending.filter((action) => action.serial > data.done) });
    for (const each of this.root.querySelectorAll("[data-word]")) each.textContent = data.words[each.dataset.word];
    for (const each of this.root.querySelectorAll("[data-title]")) each.title = each.ariaLabel = data.words[each.dataset.title];
    this.find("rival").hidden = !data.rivals?.length;
    this.find("rival").replaceChildren(...(data.rivals ?? []).map(([value, text]) => new Option(text, value, false, value === data.rival)));
    this.find("play").hidden = !data.plays;
    this.find("review").hidden = !data.review;
    this.find("progress").textContent = data.review?.progress ?? "";
    this.find("switches").replaceChildren(...data.switches.map((each) => this.drawSwitch(...each)));
    for (const { photo } of data.slides) if (photo) new Image().src = photo;
    const hasPending = this.pending.length > 0;
    this.open(hasPending ? (data.slides.find((slide) => keyOf(slide) === keyOf(this.slide)) ?? this.slide) : data.slides[data.at]);
    if (this.awaitsNext && !hasPending) {
      this.awaitsNext = false;
      this.step(1);
    }
  }

  drawSwitch(text, group, colour) {
    const button = Object.assign(textElement("button", text), { ariaPressed: !this.hidden.has(group) });
    if (colour) button.style.setProperty("--outcome", colour);
    button.onclick = () => {
      button.ariaPressed = this.hidden.delete(group) || !this.hidden.add(group);
      this.draw();
    };
    return button;
  }

  open(slide) {
    const isNew = !this.slide || keyOf(slide) !== keyOf(this.slide);
    this.slide = slide;
    for (const name of ["position", "image", "heading", "reason", "fix", "verdict"]) this.find(name).textContent = slide[name] ?? "";
    const enabled = { previous: this.neighbour(-1), next: this.neighbour(1), undo: this.data.review?.canUndo };
    for (const name in enabled) for (const button of this.root.querySelectorAll(`[data-do=${name}]`)) button.disabled = !enabled[name];
    if (isNew) {
      [this.chosen, this.hovered, this.find("relabel").hidden, this.find("rows").scrollTop] = [{ side: 0, id: slide.focus }, null, true, 0];
      this.camera = this.cameraFor(slide);
      const [only, focus] = [this.find("only"), slide.panels[0].shapes.filter((each) => !slide.focus || each.id === slide.focus)];
      if (!focus.some((shape) => shape.name === only.value)) only.value = "";
    }
    this.draw();
  }

  // The whole photo, unless the case would be too small to judge.
  cameraFor({ size, panels, focus }) {
    const shape = panels[0].shapes.find((each) => each.id === focus);
    if (!shape) return { centre: size.map((side) => side / 2), zoom: 1 };
    const [x1, y1, x2, y2] = shape.corners;
    const zoom = Math.min(SMALLEST_CASE / Math.max((x2 - x1) / size[0], (y2 - y1) / size[1]), 5);
    return { centre: [(x1 + x2) / 2, (y1 + y2) / 2], zoom: zoom > 1.5 ? zoom : 1 };
  }

  draw() {
    const panels = (this.slide === this.data.slides[this.data.at] && this.frame?.panels) || this.slide.panels;
    const [select, only] = [this.find("only"), this.find("only").value];
    const names = [...new Set([only, ...panels.flatMap((panel) => panel.shapes.map((shape) => shape.name))])].filter(Boolean).sort();
    select.replaceChildren(new Option(this.data.words.anyClass, ""), ...names.map((name) => new Option(name, name, false, name === only)));
    const isShown = (shape) => !this.hidden.has(shape.group) && !this.hidden.has(shape.is_truth ? "truth" : "model") && (!only || shape.name === only);
    if (this.panels.length !== panels.length) {
      this.panels = panels.map(() => new Panel(this));
      this.find("panels").replaceChildren(...this.panels.map((panel) => panel.element));
    }
    this.sides = panels.map((panel) => panel.shapes);
    panels.forEach((panel, side) => this.panels[side].show(this.slide, panel, panel.shapes.filter(isShown)));
    const opened = this.related({ side: 0, id: this.slide.focus });
    const weight = (shape) => opened.has(shape) + (shape.id === this.slide.focus);
    this.rows.clear();
    const lists = this.panels.map(({ shapes }, side) => [
      ...(panels.length > 1 ? [textElement("h4", panels[side].title)] : []),
      ...shapes.toSorted((a, b) => weight(b) - weight(a)).map((shape) => this.drawRow(shape)),
    ]);
    this.find("rows").replaceChildren(...lists.flat());
    this.light();
  }

  drawRow(shape) {
    const row = textElement("button", "", shape.is_truth ? "row truth" : "row");
    row.style.setProperty("--outcome", shape.colour);
    row.append(textElement("b", shape.title), textElement("small", shape.note), textElement("span", shape.reason));
    row.onpointerenter = row.onfocus = () => this.hover(shape, false);
    row.onpointerleave = row.onblur = () => this.hover();
    row.onclick = () => this.choose(shape);
    this.rows.set(shape, row);
    return row;
  }

  // A shape and its partner; in the other model's panel, the same object and its partner there.
  related(mark) {
    const withPartner = (shapes, id) => {
      const shape = shapes?.find((each) => each.id === id);
      return shape ? [shape, ...shapes.filter((each) => each.id === shape.partner)] : [];
    };
    const pair = withPartner(this.sides[mark?.side], mark?.id);
    const object = pair.find((shape) => shape.is_truth)?.id;
    return new Set(this.sides.flatMap((shapes, side) => (side === mark?.side ? pair : withPartner(shapes, object))));
  }

  light() {
    const chosen = this.related(this.chosen);
    const lit = new Set([...chosen, ...this.related(this.hovered)]);
    for (const panel of this.panels) panel.light(lit, chosen, lit.size > 0);
    for (const [shape, row] of this.rows) row.classList.toggle("lit", lit.has(shape));
  }

  markOf(shape) {
    return shape && { side: this.sides.findIndex((shapes) => shapes.includes(shape)), id: shape.id };
  }

  hover(shape, findsRow = true) {
    if (shape?.id === this.hovered?.id) return;
    this.hovered = this.markOf(shape);
    this.light();
    const [list, row] = [this.find("rows"), findsRow && this.rows.get(shape)];
    if (row) list.scrollTop = clamp(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight, row.offsetTop);
  }

  choose(shape) {
    this.chosen = this.markOf(shape);
    this.light();
  }

  look(centre, zoom) {
    this.camera = { centre, zoom };
    for (const panel of this.panels) panel.aim();
  }

  zoom(factor, fixed = this.camera.centre) {
    const zoom = clamp(this.camera.zoom * factor, 1, MOST_ZOOM);
    this.look(this.camera.centre.map((at, axis) => fixed[axis] + ((at - fixed[axis]) * this.camera.zoom) / zoom), zoom);
  }

  neighbour(step) {
    const at = this.data.slides.indexOf(this.slide);
    return at < 0 ? undefined : this.data.slides[at + step];
  }

  step(by) {
    if (!this.neighbour(by)) return;
    this.open(this.neighbour(by));
    this.send("go");
  }

  send(action, value) {
    const serial = Math.max(Date.now(), (this.pending.at(-1)?.serial ?? this.data.done) + 1);
    this.pending.push({ do: action, id: this.slide.id, image: this.slide.image, value, serial });
    this.report("actions", [...this.pending]);
  }

  // The second click of a double one would decide on a suspect that nobody has looked at.
  click(action, { detail }) {
    if (!(detail > 1 && ["accept", "reject"].includes(action))) this[action]();
  }

  // Where the next suspect has not come yet, keys wait for it.
  decide(action, value) {
    if (this.awaitsNext) return;
    this.find("relabel").hidden = true;
    this.awaitsNext = !this.neighbour(1);
    this.send(action, value);
    this.step(1);
  }

  listMatches() {
    const typed = this.find("relabel input").value.trim().toLowerCase();
    const rank = (name) => (name.toLowerCase() === typed ? -1 : name.toLowerCase().indexOf(typed));
    const names = this.data.review.classes.filter((name) => name.toLowerCase().includes(typed)).sort((a, b) => rank(a) - rank(b));
    const buttons = names.slice(0, MOST_MATCHES).map((name) => Object.assign(textElement("button", name), { onclick: () => this.decide("accept", name) }));
    this.find("matches").replaceChildren(...buttons);
  }

  press(event) {
    const [target] = event.composedPath();
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Escape" && !this.find("relabel").hidden) return void (this.find("relabel").hidden = true);
    if (event.key === "Enter" && target === this.find("relabel input")) return this.find("matches").firstChild?.click();
    const isTyping = target.matches?.("input, select, textarea") && target.checkVisibility();
    if ((isTyping && !(target.type === "range" && event.key === "Escape")) || target.closest?.("[role=dialog]")) return;
    const decision = this.data.review && !event.repeat && REVIEW_KEYS[event.key.toLowerCase()];
    const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()] ?? decision;
    if (!action) return;
    event.preventDefault();
    event.stopPropagation(); // Streamlit has keys of its own, such as R.
    this[action]();
  }

  previous = () => this.step(-1);
  next = () => this.step(1);
  close = () => this.send("close");
  play = () => this.send("play");
  fit = () => this.look(this.camera.centre, 1);
  closer = () => this.zoom(1.4);
  further = () => this.zoom(1 / 1.4);
  fullscreen = () => (document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen());
  accept = () => this.decide("accept");
  reject = () => this.decide("reject");
  undo = () => this.send("undo");
  relabel = () => {
    this.find("relabel").hidden = false;
    Object.assign(this.find("relabel input"), { value: "" }).focus();
    this.listMatches();
  };
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".viewer");
  const viewer = (root.viewer ??= new Viewer(root));
  viewer.update(data, setStateValue);
  return follow("viewer", (frame) => {
    if (frame === viewer.frame) return;
    viewer.frame = frame;
    viewer.draw();
  });
}
