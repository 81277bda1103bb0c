// A grid of crops with their boxes. Users' text goes in as text, never as markup.
function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function text(name, content) {
  return Object.assign(document.createElement(name), { textContent: content, title: content });
}

function picture({ window: [x, y, width, height], size, photo, boxes }) {
  const svg = shape("svg", { viewBox: [x, y, width, height].join(" "), "aria-hidden": true });
  svg.append(
    photo
      ? shape("image", { href: photo, x, y, width, height, preserveAspectRatio: "none" })
      : shape("rect", { class: "canvas", width: size[0], height: size[1] }),
  );
  for (const { corners: [x1, y1, x2, y2], colour, dotted } of boxes) {
    const d = `M${x1} ${y1}H${x2}V${y2}H${x1}Z`;
    svg.append(shape("path", { d, class: "halo" }), shape("path", { d, stroke: colour, class: dotted ? "dotted" : "" }));
  }
  return svg;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const buttons = data.cards.map((card) => {
    const button = document.createElement("button");
    button.style.setProperty("--outcome", card.colour);
    button.append(picture(card), text("b", card.title), text("span", card.reason), text("small", card.image));
    button.onclick = () => setTriggerValue("open", { image: card.image, corners: card.corners });
    return button;
  });
  parentElement.querySelector(".gallery").replaceChildren(...buttons);
}
