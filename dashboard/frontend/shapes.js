// Shapes on a photo, for the gallery, the viewer and the report. Users' text goes in as text, never as markup.
function svgElement(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function textElement(name, content, className = "") {
  return Object.assign(document.createElement(name), { textContent: content ?? "", className });
}

// A `picture` is a layer of pixels over the whole photo. A joint is a line of no length, so that it keeps its size at any zoom.
function drawShape({ path, joints, colour, is_truth, hover, picture, corners }) {
  if (picture) return svgElement("image", { class: "layer", href: picture, width: corners[2], height: corners[3], preserveAspectRatio: "none" });
  const dots = joints.map(([x, y, title]) => svgElement("path", { d: `M${x} ${y}h0`, class: "joint" }, svgElement("title", {}, title)));
  if (hover) dots.push(svgElement("title", {}, hover));
  const look = { class: is_truth ? "shape truth" : "shape", color: colour };
  return svgElement("g", look, svgElement("path", { d: path, class: "halo" }), svgElement("path", { d: path, class: "line" }), ...dots);
}

// The truth's tags lie at the foot of their boxes, clear of those of the detections that match them.
function drawTag({ tag, corners: [x, top, , bottom], colour, is_truth }, width) {
  const size = width / 22;
  const y = is_truth ? bottom - size / 3 : top + size;
  return svgElement("text", { class: "tag", x: x + size / 3, y, "font-size": size, stroke: colour }, tag);
}

function drawBackdrop(photo, [x, y, width, height], size) {
  if (photo) return svgElement("image", { href: photo, x, y, width, height, preserveAspectRatio: "none" });
  return svgElement("rect", { class: "canvas", width: size[0], height: size[1] });
}

function drawCard(tag, card) {
  const element = textElement(tag, "", "card");
  const picture = { viewBox: card.window.join(" "), "aria-hidden": true };
  const tags = card.shapes.filter((shape) => shape.tag).map((shape) => drawTag(shape, card.window[2]));
  element.style.setProperty("--outcome", card.colour);
  element.append(
    svgElement("svg", picture, drawBackdrop(card.photo, card.window, card.size), ...card.shapes.map(drawShape), ...tags),
    Object.assign(textElement("b", card.title), { title: card.title ?? "" }),
    textElement("span", card.reason),
    Object.assign(textElement("small", card.image), { title: card.image }),
  );
  if (card.badge) element.append(textElement("mark", card.badge));
  return element;
}
