// The one loop behind every slider and dragged box. A move shows the frame that Python made for it, and
// the server's page takes over once the hand lets go. Without frames, each move asks for the page.
const PATIENCE_MS = 3000;
const KEY_PAUSE_MS = 300;
const FRAME_BYTES = 16 << 20;
const FRAMES_ASKED = 48;

const waiting = new Map();
let [film, frames, sent, unsettled, isFetching, isPainting] = [null, new Map(), null, null, false, false];
let patience, keyPause;

const setting = () => Object.fromEntries(Object.entries(film.setting).map(([key, value]) => [key, live.hand[key] ?? value]));
const nameOf = (setting) => Object.values(setting).join();
const isAhead = () => Object.keys(live.hand).length > 0;

function show(frame) {
  if (frame === live.frame) return;
  live.frame = frame;
  document.body.toggleAttribute("data-ahead", Boolean(frame) && isAhead());
  if (isPainting) return;
  isPainting = true;
  requestAnimationFrame(() => {
    isPainting = false;
    for (const [key, paint] of live.parts) paint(live.frame?.[key]);
  });
}

// The missing settings along one control: the one in use, or else the one with the nearest gap.
function missing() {
  const here = setting();
  const gaps = Object.keys(here).flatMap((key) => {
    if (unsettled && key !== unsettled) return [];
    const along = (live.controls.get(key)?.nearby() ?? []).map((value) => ({ ...here, [key]: value }));
    const first = along.findIndex((each) => !frames.has(nameOf(each)));
    if (first < 0) return [];
    return [{ distance: key === live.nearHand ? -1 : first, along }];
  });
  const [nearest] = gaps.sort((a, b) => a.distance - b.distance);
  return nearest?.along.filter((each) => !frames.has(nameOf(each))).slice(0, FRAMES_ASKED) ?? [];
}

// Over the budget, only frames that one control can reach are kept, and only those under the hand fetched.
function hasRoom() {
  const bytes = () => [...frames.values()].reduce((sum, each) => sum + each.bytes, 0);
  if (bytes() < FRAME_BYTES) return true;
  const here = setting();
  for (const [name, each] of frames) {
    if (Object.keys(here).filter((key) => each.setting[key] !== here[key]).length > 1) frames.delete(name);
  }
  while (bytes() > 1.25 * FRAME_BYTES && frames.size > 1) frames.delete(frames.keys().next().value);
  return bytes() < FRAME_BYTES;
}

async function fetchFrames() {
  if (isFetching || !film || document.hidden) return;
  const [{ name }, urgent] = [film, isAhead() && !frames.has(nameOf(setting()))];
  const ahead = hasRoom() ? missing() : [];
  const settings = urgent ? [setting(), ...ahead] : ahead;
  live.hasAllFrames = !settings.length;
  if (live.hasAllFrames) return;
  isFetching = true;
  const query = new URLSearchParams([...settings.map((each) => ["at", nameOf(each)]), ...(urgent ? [["urgent", "1"]] : [])]);
  const text = await fetch(`frames/${name}?${query}`).then((answer) => (answer.ok ? answer.text() : null)).catch(() => null);
  isFetching = false;
  if (film?.name === name && text?.startsWith("[")) keep(JSON.parse(text), settings, text.length, urgent);
  else if (film?.name === name) {
    film = null;
    show(null);
    if (unsettled) ask(unsettled, false);
  }
  fetchFrames();
}

function keep(arrived, settings, bytes, urgent) {
  arrived.forEach((frame, at) => {
    for (const [key, pieces] of Object.entries(frame)) {
      for (const piece in pieces) pieces[piece] ??= arrived[at - 1][key][piece];
    }
    frames.set(nameOf(settings[at]), { frame, setting: settings[at], bytes: bytes / arrived.length });
  });
  // A hand that has gone on still sees where it was a moment ago.
  if (isAhead()) show(frames.get(nameOf(setting()))?.frame ?? (urgent ? arrived[0] : live.frame));
}

// One move is on its way at a time, and each control's newest waits behind it.
function send() {
  if (sent || !waiting.size) return;
  const [[key, move]] = waiting;
  waiting.delete(key);
  const control = live.controls.get(key);
  if (!control) return send();
  sent = { ...move, serial: `${Date.now()}.${Math.random()}` };
  patience = setTimeout(sendAgain, PATIENCE_MS);
  control.send(sent);
}

// A move can be lost during a page change or a reconnection. A slow page is left to finish.
function sendAgain() {
  if (document.querySelector('[data-test-script-state="running"]')) return (patience = setTimeout(sendAgain, PATIENCE_MS));
  if (!waiting.has(sent.key)) waiting.set(sent.key, sent);
  sent = null;
  send();
}

function ask(key, settled) {
  waiting.set(key, { key, value: live.hand[key], settled });
  send();
}

// Whether the page is about to change, which a handle that is merely held does not mean.
live.isBusy = () => Boolean(keyPause || sent || waiting.size);

live.move = (key, value, { byKey = false } = {}) => {
  const isSameLine = unsettled === key && live.hasAllFrames;
  if (unsettled !== key) live.letGo();
  clearTimeout(keyPause);
  keyPause = byKey && setTimeout(live.letGo, KEY_PAUSE_MS);
  [live.hand[key], unsettled, live.movedAt] = [value, key, performance.now()];
  if (!film) return ask(key, false);
  const found = frames.get(nameOf(setting()))?.frame;
  show(found ?? live.frame);
  if (!(found && isSameLine)) fetchFrames();
};

live.letGo = () => {
  clearTimeout(keyPause);
  const key = unsettled;
  unsettled = keyPause = null;
  if (key) ask(key, true);
};

live.approach = (key) => {
  live.nearHand = key;
  fetchFrames();
};

function handOver(frame) {
  live.hand = {};
  live.rested = frame ? film.setting : {};
  show(frame ?? null);
  document.body.removeAttribute("data-ahead");
  for (const control of live.controls.values()) control.show();
}

// Frames wait for the first paint.
function fetchWhenDrawn() {
  live.hasAllFrames = !film;
  const lacksControl = film && Object.keys(film.setting).some((key) => !live.controls.has(key));
  if (lacksControl || live.undrawn?.size) requestAnimationFrame(fetchWhenDrawn);
  else fetchFrames();
}

function pageFinished() {
  const detail = window.boxscoreFinished;
  if (detail.film?.name !== film?.name) frames = new Map();
  film = detail.film;
  if (sent && detail.serials.includes(sent.serial)) {
    clearTimeout(patience);
    sent = null;
    send();
  }
  // Where only a page's still part has run, its other parts go on showing a frame.
  if (detail.frame) frames.set(nameOf(film.setting), { frame: JSON.parse(detail.frame), setting: film.setting, bytes: detail.frame.length });
  if (!unsettled && !live.isBusy()) handOver(detail.frame && frames.get(nameOf(film.setting)).frame);
  fetchWhenDrawn();
}

// A short page may have ended before this module loaded.
if (window.boxscoreFinished) pageFinished();
addEventListener("boxscore:finished", pageFinished);
addEventListener("popstate", () => {
  [patience, keyPause].forEach(clearTimeout);
  waiting.clear();
  sent = unsettled = keyPause = null;
});
document.addEventListener("visibilitychange", fetchFrames);

export default () => {};
