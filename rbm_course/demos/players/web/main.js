// Connects the buttons and keys to the player, and starts the page.

// Each is named in keys.py, or is the id of a button, or both.
const actions = {
  step: () => move(1),
  back: () => move(-1),
  pause,
  play() {
    if (isIndex()) move(1);
    else play();
  },
  toggle() {
    if (timer) pause();
    else actions.play();
  },
  reset() {
    if (!isIndex()) reset();
  },
  blank() {
    byId("blank").hidden = !byId("blank").hidden;
    pause();
  },
  hint(event) {
    tryControl();
    const byKeyboard = event.detail === 0;
    if (byKeyboard) document.querySelector(".control > *").focus({ preventScroll: true });
  },
  async fullscreen() {
    if (document.fullscreenElement) {
      document.exitFullscreen();
      return;
    }
    await document.documentElement.requestFullscreen();
    // A clicker's Escape should only pause. Where the browser keeps that key, leaving pauses.
    navigator.keyboard?.lock(["Escape"]).catch(() => {});
  },
};

// Tells whether the element that has the focus has its own use for this key.
function belongsToFocus({ target, key }) {
  if (key === " ") return target.matches("button, [type=checkbox]");
  return /Arrow|Home/.test(key) && target.matches(".control [type=range]");
}

// A key that is held down runs through frames, but not past the question or out of the demo.
function mayRepeat(action) {
  if (action === "step") return !atEnd() && !currentFrames()[position()].asks;
  if (action === "back") return position() > 0;
  return false;
}

function onKey(event) {
  const action = contents.keys[event.key.toLowerCase().replace("arrow", "")];
  const isShortcut = event.ctrlKey || event.altKey || event.metaKey;
  if (!action || !deck || isShortcut || event.defaultPrevented) return;

  if (!byId("blank").hidden) {
    event.preventDefault();
    if (!event.repeat) actions.blank(); // any of the keys brings the picture back
    return;
  }
  if (belongsToFocus(event)) return;
  event.preventDefault();
  if (event.repeat && !mayRepeat(action)) return;
  if (event.target.matches("button")) event.target.blur(); // or a later Space might press Reset
  if (event.key === " " && event.target.matches("a")) event.target.click();
  else actions[action]();
}

function onPointerUp({ target }) {
  // Give up the focus, so that a clicker's arrows and Space still run the show.
  if (target.closest(".control, #fullscreen")) target.blur();
  // Scroll only once the hand has let go and the click is done, or the control would slip away.
  if (target.closest(".control") && stageFits()) setTimeout(() => reveal(byId("stage")));
}

function start() {
  for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", action);
  byId("scrubber").oninput = (event) => show(event.target.valueAsNumber);
  byId("all").hidden = !lecture.includes("index");
  byId("fullscreen").hidden = !document.fullscreenEnabled;
  document.onkeydown = onKey;
  document.onpointerup = onPointerUp;
  document.onfullscreenchange = () => {
    if (!document.fullscreenElement) pause();
  };
  window.onhashchange = () => {
    if (addressedName() !== deck?.name) go(addressedName());
  };
  keepPlacesAcrossReloads();
  go(addressedName());
}

if (window.name === LOADER) sendDeckToParent();
else start();
