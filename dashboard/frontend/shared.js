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

// Keeping the text's node spares the browser from matching styles again.
function setText(element, text) {
  if (!element.firstChild) element.append(text);
  else if (element.firstChild.data !== text) element.firstChild.data = text;
}
