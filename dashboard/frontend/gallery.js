// A grid of cards. The one that the viewer has just left gets the focus.
export default function ({ data, parentElement, setTriggerValue }) {
  const buttons = data.cards.map((card) => {
    const button = drawCard(data.opens ? "button" : "div", card);
    if (data.isStrip) button.title = card.reason;
    if (data.opens) button.onclick = () => setTriggerValue("open", { id: card.id, image: card.image });
    return button;
  });
  parentElement.querySelector(".gallery").classList.toggle("large", !data.opens);
  parentElement.querySelector(".gallery").classList.toggle("strip", data.isStrip);
  parentElement.querySelector(".gallery").replaceChildren(...buttons);
  const left = buttons[data.cards.findIndex((card) => (card.id || card.image) === data.left)];
  if (left) requestAnimationFrame(() => left.focus());
}
