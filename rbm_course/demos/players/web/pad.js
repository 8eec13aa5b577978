// The pad to paint on. pad.py does the same in a window.
// Points are { x, y }, in pixels of the image. The visitor's marks are kept in `place.marks`.

const UNTOUCHED = 0;
const PAINTED = 1;
const RUBBED_OUT = 2;
const UNKNOWN = -1; // the value of a pixel that is not held fixed

// Returns 1 for paint, 0 for the blank paper around it, and UNKNOWN for every other pixel.
// The paper is the rectangle around the paint, widened to half of the pad.
function knownPixels(marks, width) {
  const rowOf = (pixel) => Math.floor(pixel / width);
  const columnOf = (pixel) => pixel % width;
  const painted = range(marks.length).filter((pixel) => marks[pixel] === PAINTED);
  if (painted.length === 0) return marks.map(() => UNKNOWN);

  const top = rowOf(painted[0]);
  const bottom = rowOf(painted.at(-1));
  const left = Math.min(...painted.map(columnOf));
  const right = Math.max(...painted.map(columnOf));
  const middle = (left + right) / 2;
  const reach = Math.max(right - middle, width / 4);
  return marks.map((mark, pixel) => {
    if (mark === PAINTED) return 1;
    if (mark === RUBBED_OUT) return UNKNOWN;
    const inRows = top <= rowOf(pixel) && rowOf(pixel) <= bottom;
    const inColumns = Math.abs(columnOf(pixel) - middle) <= reach;
    return inRows && inColumns ? 0 : UNKNOWN;
  });
}

function distanceToSegment(point, start, end) {
  const dx = end.x - start.x;
  const dy = end.y - start.y;
  const x = point.x - start.x;
  const y = point.y - start.y;
  const squaredLength = dx * dx + dy * dy;
  const along = squaredLength === 0 ? 0 : clamp((x * dx + y * dy) / squaredLength, 0, 1);
  return Math.hypot(x - along * dx, y - along * dy);
}

class Pad {
  constructor(area, deck) {
    [this.height, this.width] = deck.live.shape;
    this.brushRadius = deck.live.brushRadius;
    this.rubberRadius = deck.live.rubberRadius;
    this.rubberChosen = false;
    this.drag = null; // during a stroke: its pointer, and the marks from before it

    // A page that was built again may have images of another size.
    if (place.marks?.length !== this.width * this.height) this.clear();
    this.element = make("div", {
      id: "pad",
      tabIndex: 0,
      role: "application",
      ariaLabel: "Pad. The arrows move the brush, and paint while Shift is held. Space paints.",
      onpointerdown: (event) => this.onPointerDown(event),
      onpointermove: (event) => this.onPointerMove(event),
      onpointerup: () => (this.drag = null),
      onpointercancel: () => this.undoStroke(),
      onkeydown: (event) => this.onKey(event),
      oncontextmenu: (event) => event.preventDefault(), // the right button rubs out
    });
    this.moveBrush({ x: Math.floor(this.width / 2) + 0.5, y: Math.floor(this.height / 2) + 0.5 });
    area.append(this.element);
    area.after(this.makeTools());
  }

  // A pad has only one setting. Its pixels are drawn by the sampler.
  showSetting() {}

  // The label of the button that leads here, if the visitor has work to come back to.
  wayBack() {
    return place.marks.includes(PAINTED) ? "Your drawing" : "";
  }

  clear() {
    place.marks = Array(this.width * this.height).fill(UNTOUCHED);
  }

  makeTools() {
    const paint = make("button", { textContent: "Paint" });
    const rubOut = make("button", { textContent: "Rub out" });
    const clear = make("button", { textContent: "Clear" });
    const choose = (tool) => {
      this.rubberChosen = tool === rubOut;
      paint.ariaPressed = tool === paint;
      rubOut.ariaPressed = tool === rubOut;
    };
    paint.onclick = () => choose(paint);
    rubOut.onclick = () => choose(rubOut);
    clear.onclick = () => {
      this.clear();
      choose(paint);
      pick(0);
    };
    choose(paint);
    moveFocusWithArrows([paint, rubOut, clear]);
    const tools = make("div", { id: "tools" });
    tools.append(paint, rubOut, clear);
    return tools;
  }

  moveBrush(point) {
    this.brush = point;
    this.element.style.setProperty("--x", `${(100 * point.x) / this.width}%`);
    this.element.style.setProperty("--y", `${(100 * point.y) / this.height}%`);
  }

  strokeTo(end, rubbing) {
    const radius = rubbing ? this.rubberRadius : this.brushRadius;
    const newMark = rubbing ? RUBBED_OUT : PAINTED;
    place.marks = place.marks.map((mark, pixel) => {
      const centre = { x: (pixel % this.width) + 0.5, y: Math.floor(pixel / this.width) + 0.5 };
      return distanceToSegment(centre, this.brush, end) <= radius ? newMark : mark;
    });
    this.moveBrush(end);
    pick(0);
  }

  undoStroke() {
    if (!this.drag) return;
    place.marks = this.drag.marksBefore;
    this.drag = null;
    pick(0);
  }

  pointOf(event) {
    const box = this.element.getBoundingClientRect();
    return {
      x: ((event.clientX - box.left) / box.width) * this.width,
      y: ((event.clientY - box.top) / box.height) * this.height,
    };
  }

  onPointerDown(event) {
    if (!event.isPrimary) {
      this.undoStroke(); // two fingers zoom or scroll, so the first was not painting either
      return;
    }
    this.element.setPointerCapture(event.pointerId);
    this.drag = { pointerId: event.pointerId, marksBefore: place.marks };
    this.moveBrush(this.pointOf(event));
    this.onPointerMove(event);
  }

  onPointerMove(event) {
    if (event.pointerId !== this.drag?.pointerId) return;
    const rightButton = event.buttons === 2;
    this.strokeTo(this.pointOf(event), this.rubberChosen || rightButton || event.shiftKey);
  }

  onKey(event) {
    const arrow = ARROWS[event.key];
    if (event.key === " " || event.key === "Enter") {
      event.preventDefault();
      this.strokeTo(this.brush, this.rubberChosen);
    } else if (arrow) {
      event.preventDefault();
      const next = {
        x: clamp(Math.floor(this.brush.x) + arrow.x, 0, this.width - 1) + 0.5,
        y: clamp(Math.floor(this.brush.y) + arrow.y, 0, this.height - 1) + 0.5,
      };
      if (event.shiftKey) this.strokeTo(next, this.rubberChosen);
      else this.moveBrush(next);
    }
  }
}
