// Plays the frames that the server has sent boxes for, and tells it where it has got to.
const FRAME_MS = 1000 / 25;
const PHOTOS_AHEAD = 20;
const ASKS_AHEAD = 50;
const PLAYER_KEYS = { " ": "toggle", ArrowLeft: "earlier", ArrowRight: "later", p: "previous", n: "next", Escape: "close" };

class Player {
  screens = [];
  photos = new Map();
  serial = 0;

  constructor(root) {
    this.root = root;
    this.find = (name) => root.querySelector(`.${name}`);
    this.scrubber = this.find("timeline input");
    for (const button of root.querySelectorAll("[data-do]")) button.onclick = () => this[button.dataset.do]();
    this.scrubber.oninput = () => this.moveTo(Number(this.scrubber.value));
    this.find("rival").onchange = ({ target }) => (this.send("rival", target.value), target.blur());
    new ResizeObserver(() => this.data && this.draw()).observe(root);
    const onKey = (event) => (root.isConnected ? this.press(event) : removeEventListener("keydown", onKey, true));
    addEventListener("keydown", onKey, true);
  }

  update(data, report) {
    // The server's frame is taken unless it only echoes a place that this player has since left.
    const isEcho = data.case === this.data?.case && data.names[0] === this.data.names[0]
      && (data.done < this.serial || data.at === this.data.at || data.at === this.toldAt);
    if (!isEcho) [this.at, this.isPlaying] = [data.at, false];
    if (data.photos !== this.data?.photos) this.photos.clear();
    Object.assign(this, { data, report, toldAt: data.done < this.serial ? this.toldAt : null });
    for (const each of this.root.querySelectorAll("[data-word]")) each.textContent = data.words[each.dataset.word];
    for (const each of this.root.querySelectorAll("[data-title]")) each.title = each.ariaLabel = data.words[each.dataset.title];
    for (const name of ["position", "heading"]) this.find(name).textContent = data[name];
    ["previous", "next"].forEach((name, at) => (this.root.querySelector(`[data-do=${name}]`).disabled = !data.steps[at]));
    this.find("rival").hidden = !data.rivals.length;
    this.find("rival").replaceChildren(...data.rivals.map(([value, text]) => new Option(text, value, false, value === data.rival)));
    if (this.screens.length !== data.panels.length) {
      this.screens = data.panels.map((_, side) => new Screen((box) => this.pick(box, side)));
      this.find("panels").replaceChildren(...this.screens.map((screen) => screen.element));
    }
    data.panels.forEach((panel, side) => this.screens[side].load(panel, data));
    this.scrubber.max = data.frames.length - 1;
    this.draw();
  }

  photo(at) {
    const { photos, names } = this.data;
    if (!photos || !names[at]) return null;
    if (!this.photos.has(names[at])) {
      const picture = Object.assign(new Image(), { src: photos + encodeURIComponent(names[at]) });
      picture.onload = () => this.data.names[this.at] === names[at] && this.draw();
      this.photos.set(names[at], picture);
      if (this.photos.size > 4 * PHOTOS_AHEAD) this.photos.delete(this.photos.keys().next().value);
    }
    return this.photos.get(names[at]);
  }

  isHeld = (at) => at >= this.data.held[0] && at < this.data.held[1];

  draw() {
    const [{ frames, words }, photo] = [this.data, this.photo(this.at)];
    this.scrubber.value = this.at;
    this.find("now").textContent = this.scrubber.ariaValueText = `${words.frame} ${frames[this.at]} / ${frames.at(-1)}`;
    this.find("toggle").textContent = this.isPlaying ? words.pause : words.play;
    // Boxes without their photo, or the reverse, would show mistakes that are not there.
    const isReady = this.isHeld(this.at) && photo?.complete !== false;
    this.find("panels").style.opacity = isReady ? 1 : 0.5;
    if (isReady) for (const screen of this.screens) screen.draw(this.at, photo);
    this.drawTimeline();
  }

  // The followed track, a band for each model: thick where it is matched, and thin where it is not.
  drawTimeline() {
    const [canvas, { panels, frames, colours }] = [this.find("timeline canvas"), this.data];
    const [context, step, band] = [fitCanvas(canvas), canvas.clientWidth / frames.length, canvas.clientHeight / panels.length];
    panels.forEach(({ followed }, side) => {
      const mark = (first, last, colour, share) => {
        context.fillStyle = colour;
        context.fillRect(first * step, (side + (1 - share) / 2) * band, Math.max((last - first + 1) * step, 2), share * band);
      };
      for (const [first, last, isMatched] of followed?.stretches ?? []) {
        mark(first, last, colours[isMatched ? "tp" : followed.isTruth ? "fn" : "fp"], isMatched ? 0.8 : 0.4);
      }
      for (const at of followed?.switches ?? []) mark(at, at, colours.switch, 1);
    });
  }

  moveTo(at) {
    [this.at, this.isPlaying] = [Math.max(0, Math.min(at, this.data.frames.length - 1)), false];
    this.draw();
    clearTimeout(this.telling);
    this.telling = setTimeout(() => this.root.isConnected && this.send("go"), this.isHeld(this.at) ? 350 : 80);
  }

  play(due) {
    if (!this.isPlaying || !this.root.isConnected) return;
    const [now, { frames, held, done }] = [performance.now(), this.data];
    if (this.at === frames.length - 1) return this.moveTo(this.at);
    for (let ahead = 1; ahead <= PHOTOS_AHEAD; ahead++) this.photo(this.at + ahead);
    const needsMore = !this.isHeld(this.at) || (held[1] < frames.length && held[1] - this.at < ASKS_AHEAD);
    if (needsMore && done >= this.serial) this.send("go");
    if (now >= due && this.isHeld(this.at + 1) && this.photo(this.at + 1)?.complete !== false) {
      this.at += 1;
      this.draw();
      // After a wait it goes on at its pace, and does not hurry to catch up.
      due = Math.max(due, now - FRAME_MS) + FRAME_MS;
    }
    this.playing = requestAnimationFrame(() => this.play(due));
  }

  send(action, value = "") {
    clearTimeout(this.telling);
    [this.serial, this.toldAt] = [Math.max(Date.now(), this.serial + 1), action === "step" ? null : this.at];
    this.report("action", { do: action, value, image: this.data.names[this.at], serial: this.serial });
  }

  pick(box, side) {
    if (box && (box.isTruth || side === 0)) this.send("follow", `${box.isTruth ? "o" : "d"}${box.row}`);
  }

  press(event) {
    const [target] = event.composedPath();
    const action = PLAYER_KEYS[event.key] ?? PLAYER_KEYS[event.key.toLowerCase()];
    const isOwn = this.root.contains(target);
    const isTaken = target.matches?.("select, textarea, input") ? target !== this.scrubber : target.matches?.("button, a") && event.key === " ";
    if (!action || event.ctrlKey || event.metaKey || event.altKey || isTaken || (!isOwn && target.closest?.("[role=dialog]"))) return;
    event.preventDefault();
    event.stopPropagation();
    this[action]();
  }

  toggle = () => {
    if (this.isPlaying) return this.moveTo(this.at);
    cancelAnimationFrame(this.playing);
    [this.at, this.isPlaying] = [this.at === this.data.frames.length - 1 ? 0 : this.at, true];
    this.draw();
    this.play(performance.now() + FRAME_MS);
  };
  earlier = () => this.moveTo(this.at - 1);
  later = () => this.moveTo(this.at + 1);
  previous = () => this.data.steps[0] && this.send("step", -1);
  next = () => this.data.steps[1] && this.send("step", 1);
  close = () => ((this.isPlaying = false), this.send("close"));
  inspect = () => ((this.isPlaying = false), this.send("inspect"));
  fullscreen = () => (document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen());
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".player");
  (root.player ??= new Player(root)).update(data, setStateValue);
}
