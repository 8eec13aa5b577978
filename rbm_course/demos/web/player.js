// Plays a deck, which is one demo or the index, and moves between the decks of a lecture.
const [ownDeck, allNames, keys] = JSON.parse(byId("data").textContent);
let lecture = allNames; // less the pages that turn out to be missing
const panels = [...document.querySelectorAll(".panel")];
const decks = { [ownDeck.name]: ownDeck };
const leftAt = {};
let deck, showSetting, sampler, timer, revealed;
// All that a reload keeps: the frame of the story and, once the visitor has changed something,
// their `setting`, the frame `at` which its trial stands, and the pixels `held` on the pad.
let place;

const trying = () => place.setting !== undefined;
const track = () => (trying() ? deck.trials[place.setting] : (deck.story ?? []));
const position = () => (trying() ? place.at : place.index);
const atEnd = () => position() >= track().length - 1;
const neighbour = (way) =>
  lecture[deck.cards && way > 0 ? 0 : lecture.indexOf(deck.name) + way];

function show(wanted, playing = false) {
  const number = Math.max(0, Math.min(wanted, track().length - 1));
  const frame = track()[number];
  const before = track()[position()];
  place[trying() ? "at" : "index"] = number;
  panels.forEach((panel, side) => {
    panel.firstChild.innerHTML = frame.draw[side].map((shape) => deck.shapes[shape]).join("");
    panel.classList.toggle("live", frame.setting !== null && deck.control.panel === side);
  });
  if (frame.setting !== null) showSetting(frame.setting);
  byId("caption").textContent = frame.caption;
  byId("missing").hidden = true;
  if (!trying() && before) reveal(before, frame);
  byId("question").classList.toggle("asking", frame.asks);
  Object.assign(byId("scrubber"), { max: track().length - 1, value: number });
  byId("counter").textContent = track().length > 1 ? `${number + 1} / ${track().length}` : "";
  const leaves = atEnd() && !trying() && neighbour(1);
  byId("step").textContent = leaves ? "Next" : "Step";
  if (leaves) load(leaves); // ahead of the press that needs it
  sampler = trying() && samplers[deck.name]?.(deck.live);
  if (sampler) runSampler();
  else if (playing && !atEnd() && !frame.asks) after(frame.seconds, () => show(number + 1, true));
  else after();
}

// Where a screen is too small for both panels, scrolls once to the one that the story turns to.
function reveal(before, frame) {
  const isNew = (side) => frame.draw[side].some((shape) => !before.draw[side].includes(shape));
  const [panel, other] = panels.filter((_, side) => isNew(side));
  if (!panel || other || panel === revealed) return;
  const { top, bottom } = (revealed = panel).getBoundingClientRect();
  const hidden = bottom - document.querySelector("footer").getBoundingClientRect().top;
  scrollBy(0, Math.min(top, Math.max(hidden, 0)));
}

function runSampler() {
  const { count, done } = sampler();
  byId("counter").textContent = count;
  if (done) sampler = null;
  after(0.05, sampler && runSampler);
}

// Plays on by calling `next` after so long or, with no `next`, pauses.
function after(seconds, next) {
  clearTimeout(timer);
  timer = next && setTimeout(next, 1000 * seconds);
  byId("toggle").textContent = timer ? "Pause" : "Play";
  byId("caption").ariaLive = timer && !sampler ? "off" : "polite";
}

function pick(setting) {
  place.setting = setting;
  show(Infinity);
}

// Goes to a frame of the story, dropping the visitor's changes.
function resume(index, playing = false) {
  place = { index };
  show(index, playing);
}

function move(way) {
  const name = neighbour(way);
  if (track()[position() + way]) show(position() + way);
  else if (trying()) resume(place.index);
  else if (name) go(name, way < 0 ? leftAt[name] : undefined);
  else after();
}

const card = ({ name, title, question, heights, cover }) => `<a href="#${name}">
  <svg viewBox="0 0 480 ${heights[0]}" aria-hidden="true">${cover}</svg>
  <h2>${title}</h2><p>${question}</p></a>`;

function openDeck(newDeck, newPlace) {
  if (deck) leftAt[deck.name] = place;
  [deck, place, revealed] = [newDeck, newPlace, null];
  if (place.held?.length !== deck.live?.held?.length) delete place.held; // the page was rebuilt
  after();
  document.title = byId("title").textContent = deck.title;
  document.body.className = deck.cards ? "index" : "demo";
  byId("cards").innerHTML = (deck.cards ?? []).map(card).join("");
  byId("missing").hidden = true;
  scrollTo(0, 0);
  if (deck.cards) return load(lecture[0]);
  for (const id of ["question", "hint", "source"]) byId(id).textContent = deck[id];
  byId("seed").textContent = `seed ${deck.seed}`;
  panels.forEach((panel, side) => {
    panel.replaceChildren(panel.firstChild, make("div", { className: "control" }));
    panel.firstChild.setAttribute("viewBox", `0 0 480 ${deck.heights[side]}`);
  });
  byId("stage").style.setProperty("--stacked", deck.heights[0] + deck.heights[1]);
  panels[0].firstChild.ariaLabel = deck.alt_text;
  if (deck.control) {
    const { kind, panel, box } = deck.control;
    const area = panels[panel].lastChild;
    ["left", "top", "width", "height"].forEach((side, n) => {
      area.style[side] = `${(100 * box[n]) / (n % 2 ? deck.heights[panel] : 480)}%`;
    });
    showSetting = controls[kind](area, deck, pick);
  }
  show(position());
}

// Going to another page would end full screen, and a script may not read a file. So the other
// page is opened in a hidden frame, hands over its deck, and is played here.
function load(name) {
  return (decks[name] ??= new Promise((resolve) => {
    const frame = make("iframe", { src: `${name}.html`, name: "courier", hidden: true });
    addEventListener("message", ({ source, data }) => {
      if (!source || source !== frame.contentWindow) return;
      resolve(data);
      frame.remove();
    });
    frame.onload = () => setTimeout(resolve, 1000);
    document.body.append(frame);
  }));
}

async function go(name, newPlace = { index: 0 }) {
  const found = await load(name);
  if (!found) return doWithout(name);
  openDeck(found, newPlace);
  if (name !== named()) location.hash = name;
}

// The next press goes past a missing page. Its link is for a site that forbids frames.
function doWithout(name) {
  if (!deck) openDeck(ownDeck, { index: 0 });
  lecture = lecture.filter((other) => other !== name);
  byId("all").hidden = !lecture.includes("index");
  if (location.hash === `#${name}`) history.replaceState(null, "", `#${deck.name}`);
  if (!deck.cards) show(position());
  Object.assign(byId("missing").firstChild, { href: `${name}.html`, textContent: `${name}.html` });
  byId("missing").hidden = false;
}
const named = () => allNames.find((name) => location.hash === `#${name}`) ?? ownDeck.name;

const actions = {
  step: () => move(1),
  back: () => move(-1),
  play() {
    if (deck.cards) move(1);
    else if (sampler) runSampler();
    else if (trying() && track().length === 1 && !samplers[deck.name]) resume(place.index, true);
    else show(atEnd() ? 0 : position() + 1, true);
  },
  pause: () => after(),
  toggle: () => (timer ? actions.pause() : actions.play()),
  reset: () => deck.cards || resume(0),
  blank() {
    byId("blank").hidden = !byId("blank").hidden;
    after();
  },
  hint(event) {
    // Ticks start empty, since the story's own would give its answer away.
    pick(place.setting ?? (deck.control.kind === "slider" ? deck.story[place.index].setting : 0));
    const input = document.querySelector(".control > *");
    input.scrollIntoView({ block: "nearest" });
    if (!event.detail) input.focus();
  },
  async fullscreen() {
    if (document.fullscreenElement) return document.exitFullscreen();
    await document.documentElement.requestFullscreen();
    // A clicker's Escape should only pause. Where the browser keeps that key, leaving pauses.
    navigator.keyboard?.lock(["Escape"]).catch(() => {});
  },
};

function onKey(event) {
  const { target, key } = event;
  const action = keys[key.toLowerCase().replace("arrow", "")];
  if (!action || !deck || event.defaultPrevented || event.ctrlKey || event.altKey || event.metaKey) return;
  const blanked = !byId("blank").hidden;
  const presses = key === " " && target.matches("button, [type=checkbox]");
  const slides = /Arrow|Home/.test(key) && target.matches(".control [type=range]");
  if (!blanked && (presses || slides)) return;
  event.preventDefault();
  // A key that is held down runs through frames, but not past a question or out of the demo.
  const runs = { step: !atEnd() && !track()[position()].asks, back: position() > 0 }[action];
  if (event.repeat && (blanked || !runs)) return;
  if (target.matches("button")) target.blur(); // or a later Space might press Reset
  if (!blanked && key === " " && target.matches("a")) target.click();
  else actions[blanked ? "blank" : action]();
}

function start() {
  for (const id in actions) byId(id)?.addEventListener("click", actions[id]);
  byId("scrubber").oninput = ({ target }) => show(target.valueAsNumber);
  byId("all").hidden = !lecture.includes("index");
  byId("fullscreen").hidden = !document.fullscreenEnabled;
  document.onkeydown = onKey;
  // After the mouse has used one of these, a clicker's arrows and Space still run the show.
  document.onpointerup = ({ target }) => target.closest(".control, #fullscreen") && target.blur();
  document.onfullscreenchange = () => document.fullscreenElement || after();
  onhashchange = () => named() === deck?.name || go(named());
  let kept;
  try {
    const storage = sessionStorage; // which a notebook or a privacy setting may forbid
    const [{ type }] = performance.getEntriesByType("navigation");
    const key = () => `${named()} ${location.href}`;
    if (type !== "navigate") kept = JSON.parse(storage.getItem(key()));
    onpagehide = () => storage.setItem(key(), JSON.stringify(place));
  } catch {}
  go(named(), kept ?? undefined);
}

if (window.name !== "courier") start();
else parent.postMessage(ownDeck, location.protocol === "file:" ? "*" : "/");
