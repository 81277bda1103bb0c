// Components are separate modules, which load in any order. They share this object with `live.js`.
// `pending` has the values that the server's page does not show yet.
const live = (window.boxscoreLive ??= { controls: new Map(), parts: new Map(), frame: null, pending: {} });

// `paint` gets a part's pieces in the frame being shown, or nothing while the server's page is current.
function follow(key, paint) {
  live.parts.set(key, paint);
  paint(live.frame?.[key]);
  return () => live.parts.get(key) === paint && live.parts.delete(key);
}

// A control has `send(move)`, `nearby()` with the values that it may reach, nearest first, and `show()`.
function addControl(key, control) {
  live.controls.set(key, control);
  return () => live.controls.get(key) === control && live.controls.delete(key);
}

// Where a key takes the focus from `[row, column]` in a grid of that size. Nothing for any other key.
function placeAfter({ key, altKey, ctrlKey, metaKey }, place, size) {
  const steps = {
    ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
    PageUp: [-10, 0], PageDown: [10, 0], Home: [0, -Infinity], End: [0, Infinity],
  };
  if (altKey || ctrlKey || metaKey || !steps[key]) return;
  return place.map((at, axis) => Math.max(0, Math.min(at + steps[key][axis], size[axis] - 1)));
}

// Keeping the text's node spares the browser from matching styles again.
function setText(element, text) {
  if (!element.firstChild) element.append(text);
  else if (element.firstChild.data !== text) element.firstChild.data = text;
}
