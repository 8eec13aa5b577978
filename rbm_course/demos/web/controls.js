// What the visitor can change. Python draws each control, and a see-through input lies over it.
const byId = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const UNKNOWN = -1; // a pixel of the pad that is not held
const range = (n) => [...Array(n).keys()];

// Each kind fills `area`, calls `pick` with the visitor's setting, and returns how to show one.
const controls = {
  slider(area, { control: { name, labels } }, pick) {
    const input = make("input", { type: "range", max: labels.length - 1, ariaLabel: name });
    input.style.setProperty("--notch", `${100 / labels.length}cqw`);
    input.oninput = () => pick(input.valueAsNumber);
    area.append(input);
    return (setting) => Object.assign(input, { value: setting, ariaValueText: labels[setting] });
  },

  ticks(area, { control: { labels } }, pick) {
    const boxes = labels.map((ariaLabel) => make("input", { type: "checkbox", ariaLabel }));
    area.append(...boxes);
    area.oninput = () => pick(boxes.reduce((bits, box, bit) => bits | (box.checked << bit), 0));
    return (setting) => boxes.forEach((box, bit) => (box.checked = (setting >> bit) & 1));
  },

  pad(area, deck, pick) {
    const { shape: [height, width], radii } = deck.live;
    const ariaLabel = "Pad. The arrows move the brush, and paint while Shift is held. Space dabs.";
    const pad = make("div", { id: "pad", tabIndex: 0, role: "application", ariaLabel });
    const [paint, rub, clear] = ["Paint", "Rub out", "Clear"].map((textContent) =>
      make("button", { textContent }),
    );
    let brush = [width >> 1, height >> 1].map((pixel) => pixel + 0.5);

    function moveBrush(to, down, rubbing = rub.ariaPressed === "true") {
      const [[x0, y0], [dx, dy]] = [brush, to.map((end, axis) => end - brush[axis])];
      brush = to;
      pad.style.cssText = `--x: ${(100 * to[0]) / width}%; --y: ${(100 * to[1]) / height}%`;
      if (!down) return;
      place.held = (place.held ?? deck.live.held).map((value, pixel) => {
        const [x, y] = [(pixel % width) + 0.5 - x0, Math.floor(pixel / width) + 0.5 - y0];
        const along = Math.max(0, Math.min(1, (x * dx + y * dy) / (dx * dx + dy * dy || 1)));
        const touched = Math.hypot(x - along * dx, y - along * dy) <= radii[Number(rubbing)];
        return touched ? (rubbing ? UNKNOWN : 1) : value;
      });
      pick(0);
    }
    pad.onpointerdown = pad.onpointermove = (event) => {
      const box = pad.getBoundingClientRect();
      const to = [(event.offsetX / box.width) * width, (event.offsetY / box.height) * height];
      if (event.type === "pointerdown") {
        pad.setPointerCapture(event.pointerId);
        brush = to;
      }
      const down = pad.hasPointerCapture(event.pointerId);
      if (down) moveBrush(to, true, event.buttons === 2 || event.shiftKey || undefined);
    };
    pad.oncontextmenu = () => false;
    pad.onkeydown = (event) => {
      const moves = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
      const move = { ...moves, " ": [0, 0], Enter: [0, 0] }[event.key];
      if (!move) return;
      event.preventDefault();
      const to = [width, height].map((side, axis) =>
        Math.max(0.5, Math.min(Math.floor(brush[axis]) + 0.5 + move[axis], side - 0.5)),
      );
      moveBrush(to, event.shiftKey || !moves[event.key]);
    };
    const choose = (tool) => [paint, rub].forEach((one) => (one.ariaPressed = one === tool));
    paint.onclick = rub.onclick = (event) => choose(event.target);
    clear.onclick = () => {
      place.held = deck.live.held.map(() => UNKNOWN);
      choose(paint);
      pick(0);
    };
    choose(paint);
    moveBrush(brush, false);
    const tools = make("div", { id: "tools" });
    tools.append(paint, rub, clear);
    area.append(pad);
    area.after(tools);
    return () => {};
  },
};
