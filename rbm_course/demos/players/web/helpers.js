// Small functions that the other scripts share.

const byId = (id) => document.getElementById(id);

// Returns a new element with these properties.
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Returns [0, 1, ..., n - 1].
const range = (n) => [...Array(n).keys()];

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

// Makes the arrow keys move the focus among these elements, instead of stepping through the story.
function moveFocusWithArrows(elements) {
  elements.forEach((element, index) => {
    element.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      elements[clamp(index + arrow.x + arrow.y, 0, elements.length - 1)].focus();
    });
  });
}
