// One model's picture in the player: a frame with its boxes, their ids and their trails.
const [MATCHED, UNMATCHED, SWITCHED] = [0, 1, 2];
const TRAIL = 25;
const SWITCH_SHOWN_FOR = 12;

// The golden angle keeps neighbouring ids far apart.
const trackColour = (track) => `hsl(${(track * 137.508 + 200) % 360} 75% 58%)`;

// The server's columns as a list of boxes for each frame. A box knows its track's box before it.
function boxesByFrame({ at, row, state, corners, track, names }, isTruth) {
  const frames = new Map();
  let before;
  at.forEach((frame, i) => {
    const box = { frame, isTruth, row: row[i], state: state[i], corners: corners.slice(4 * i, 4 * i + 4), track: track?.[i] };
    if (track) Object.assign(box, { name: names[box.track], before: before?.track === box.track ? before : null });
    box.switchedAt = box.state === SWITCHED ? frame : box.before?.switchedAt;
    (frames.get(frame) ?? frames.set(frame, []).get(frame)).push((before = box));
  });
  return frames;
}

function fitCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

class Screen {
  constructor(onPick) {
    this.element = Object.assign(document.createElement("div"), { className: "panel" });
    this.element.innerHTML = '<small></small><div class="pane"><canvas role="img"></canvas></div>';
    this.canvas = this.element.querySelector("canvas");
    this.canvas.onclick = ({ offsetX, offsetY }) => onPick(this.boxAt(offsetX, offsetY));
  }

  load(panel, data) {
    Object.assign(this, { panel, data, sides: [boxesByFrame(panel.truth, true), boxesByFrame(panel.found, false)] });
    this.element.firstChild.textContent = this.canvas.ariaLabel = panel.title;
  }

  // The smallest, since a large box hides none.
  boxAt(x, y) {
    const area = ([, , width, height]) => width * height;
    const holds = ([left, top, width, height]) => x >= left && x <= left + width && y >= top && y <= top + height;
    const under = this.boxes.filter((box) => box.track !== undefined && holds(this.place(box)));
    return under.sort((a, b) => b.isTruth - a.isTruth || area(this.place(a)) - area(this.place(b)))[0];
  }

  place({ corners: [x1, y1, x2, y2] }) {
    return [this.left + x1 * this.scale, this.top + y1 * this.scale, (x2 - x1) * this.scale, (y2 - y1) * this.scale];
  }

  draw(frame, photo) {
    const [context, [width, height], { clientWidth, clientHeight }] = [fitCanvas(this.canvas), this.data.size, this.canvas];
    this.scale = Math.min(clientWidth / width, clientHeight / height);
    [this.left, this.top] = [(clientWidth - width * this.scale) / 2, (clientHeight - height * this.scale) / 2];
    const whole = this.place({ corners: [0, 0, width, height] });
    context.fillStyle = "#20252d";
    photo?.naturalWidth ? context.drawImage(photo, ...whole) : context.fillRect(...whole);
    context.font = "600 11px sans-serif";
    context.textBaseline = "top";
    const { followed } = this.panel;
    const isFollowed = (box) => box.isTruth === followed?.isTruth && box.track === followed.track;
    this.boxes = this.sides.flatMap((side) => side.get(frame) ?? []);
    for (const box of this.boxes) if (!isFollowed(box)) this.drawBox(context, box, false);
    for (const box of this.boxes.filter(isFollowed)) this.drawBox(context, box, true);
  }

  // A tracker's own tracks have the colours. Under a plain detector, the true ones have.
  drawBox(context, box, isFollowed) {
    const [{ colours, words }, [left, top, width, height]] = [this.data, this.place(box)];
    const hasColour = box.isTruth !== Boolean(this.panel.found.track);
    const fault = box.state === UNMATCHED && (box.isTruth ? "fn" : "fp");
    const colour = hasColour ? trackColour(box.track) : fault ? colours[fault] : box.isTruth ? "#ffffffb0" : colours.tp;
    if (isFollowed) {
      Object.assign(context, { strokeStyle: "#fff", lineWidth: 2 });
      context.strokeRect(left - 5, top - 5, width + 10, height + 10);
    }
    Object.assign(context, { strokeStyle: colour, lineWidth: isFollowed ? 3 : box.isTruth && !fault && !hasColour ? 1 : 2 });
    if (hasColour || isFollowed) this.drawTrail(context, box);
    context.setLineDash(box.isTruth ? [4, 3] : []);
    context.strokeRect(left, top, width, height);
    context.setLineDash([]);
    let x = left;
    const tag = (text, background) => {
      const [length, y] = [context.measureText(text).width + 6, box.isTruth ? top + height : top - 14];
      context.fillStyle = background;
      context.fillRect(x, y, length, 14);
      context.fillStyle = "#000";
      context.fillText(text, x + 3, y + 2);
      x += length;
    };
    if (box.name && (hasColour || isFollowed)) tag(box.name, hasColour ? colour : "#fff");
    // In a crowd, a word on every missed object would hide the picture.
    if (fault && (isFollowed || width > 30)) tag(words[box.isTruth ? "missed" : "false"], colours[fault]);
    if (!box.isTruth && box.frame - box.switchedAt < SWITCH_SHOWN_FOR) tag(words.switch, colours.switch);
  }

  drawTrail(context, box) {
    context.beginPath();
    for (let each = box; each && box.frame - each.frame < TRAIL; each = each.before) {
      const [left, top, width, height] = this.place(each);
      context.lineTo(left + width / 2, top + height);
    }
    context.stroke();
  }
}
