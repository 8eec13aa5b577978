// Moves between the pages of a lecture, and remembers the place in each.
//
// Going to another page would end full screen, and a script may not read a file. So the other page
// is opened in a hidden iframe, sends its deck here in a message, and is played in this page.

const contents = JSON.parse(byId("data").textContent);
const ownDeck = contents.deck;
const LOADER = "loader"; // the name of a hidden iframe

let lecture = contents.lecture; // the pages' names, less those that turn out to be missing
const decks = { [ownDeck.name]: ownDeck }; // by name, each deck or a promise of it
let places = {}; // by name
let interrupted = null; // the demo that the visitor left to look at the index

// Returns the name of the next page (way = 1) or the one before (way = -1), if there is one.
function neighbour(way) {
  if (isIndex() && way > 0) return lecture[0];
  return lecture[lecture.indexOf(deck.name) + way];
}

// Returns the name of the page that the address asks for.
function addressedName() {
  return contents.lecture.find((name) => location.hash === `#${name}`) ?? ownDeck.name;
}

// Moves one frame forwards (way = 1) or back (way = -1), and past the ends to what lies beyond.
function move(way) {
  if (currentFrames()[position() + way]) show(position() + way);
  else if (place.trying) returnToStory();
  else if (isIndex() && interrupted) go(interrupted);
  else if (neighbour(way)) go(neighbour(way), way > 0 ? 0 : Infinity);
  else pause();
}

// Opens a page at this frame of its story or, with no frame, where the visitor left it.
async function go(name, storyFrame) {
  const found = await load(name);
  if (!found) {
    skipMissingPage(name);
    return;
  }
  places[name] ??= newPlace();
  if (storyFrame !== undefined) {
    Object.assign(places[name], { storyFrame, trying: false });
    interrupted = null;
  } else if (deck && !isIndex()) {
    interrupted = deck.name;
  }
  openDeck(found);
  if (name !== addressedName()) location.hash = name;
}

function openDeck(newDeck) {
  pause();
  deck = newDeck;
  place = places[deck.name] ??= newPlace();
  document.title = deck.title;
  document.body.className = isIndex() ? "index" : "demo";
  byId("title").textContent = deck.title;
  byId("missing").hidden = true;
  scrollTo(0, 0);
  if (isIndex()) {
    showIndex();
  } else {
    prepareStage();
    show(position());
  }
}

function showIndex() {
  byId("cards").innerHTML = deck.cards.map(cardHtml).join("");
  byId("onward").textContent = interrupted ? "back to the demo" : "start";
  load(lecture[0]);
}

function cardHtml({ name, title, question, heights, cover }) {
  return `<a href="#${name}">
    <svg viewBox="0 0 480 ${heights[0]}" aria-hidden="true">${cover}</svg>
    <h2>${title}</h2><p>${question}</p></a>`;
}

// Returns a promise of a page's deck, or of undefined if that page does not open.
function load(name) {
  decks[name] ??= new Promise((resolve) => {
    const iframe = make("iframe", { src: `${name}.html`, name: LOADER, hidden: true });
    addEventListener("message", (message) => {
      if (!message.source || message.source !== iframe.contentWindow) return;
      resolve(message.data);
      iframe.remove();
    });
    // The browser's error page loads too, but sends no message.
    iframe.onload = () => setTimeout(resolve, 1000);
    document.body.append(iframe);
  });
  return decks[name];
}

function sendDeckToParent() {
  parent.postMessage(ownDeck, location.protocol === "file:" ? "*" : "/");
}

// Says that a page is missing, and lets the next press go past it.
function skipMissingPage(name) {
  if (!deck) openDeck(ownDeck);
  lecture = lecture.filter((other) => other !== name);
  byId("all").hidden = !lecture.includes("index");
  if (location.hash === `#${name}`) history.replaceState(null, "", `#${deck.name}`);
  if (!isIndex()) show(position());
  // The link still works on a site that forbids iframes.
  const link = byId("missing").firstChild;
  link.href = `${name}.html`;
  link.textContent = `${name}.html`;
  byId("missing").hidden = false;
}

// Restores the places after a reload, and saves them for the next one.
function keepPlacesAcrossReloads() {
  const key = `${ownDeck.name} ${location.pathname}`;
  try {
    const storage = sessionStorage;
    const [navigation] = performance.getEntriesByType("navigation");
    const saved = JSON.parse(storage.getItem(key));
    if (saved?.places && navigation.type !== "navigate") {
      places = saved.places;
      interrupted = saved.interrupted;
    }
    onpagehide = () => storage.setItem(key, JSON.stringify({ places, interrupted }));
  } catch {
    // A notebook or a privacy setting may forbid storage. A reload then starts from the beginning.
  }
}
