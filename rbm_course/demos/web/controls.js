// What the visitor can change. Python draws each control, and a see-through input lies over it.
const byId = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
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
      if (event.type === "pointerdown") pad.setPointerCapture(event.pointerId), (brush = to);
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

// A demo that samples in the page starts its chains, and returns a function that runs them a little,
// redraws the shapes that Python named, and tells how far it has got.
const UNKNOWN = -1;
const samplers = {
  tiny({ models, placeValues, floor, fullHeight, tallest, colours }) {
    const model = { weights: models[place.setting] };
    const counts = Array(16).fill(0);
    let [visible, hidden, n] = [[0, 0], [0, 0], 0];
    return () => {
      for (const goal = n + Math.ceil(0.15 * n + 1); n < Math.min(goal, 100000); n++) {
        hidden = sample(hiddenProbabilities(model, visible));
        visible = sample(visibleProbabilities(model, hidden));
        counts[[...visible, ...hidden].reduce((sum, on, unit) => sum + on * placeValues[unit], 0)]++;
      }
      counts.forEach((count, state) => {
        const top = floor - fullHeight * Math.min(count / n, tallest);
        for (const corner of [0, 1, 4]) byId(`bar${state}`).points[corner].y = top;
        byId(`cut${state}`).textContent = count / n > tallest ? "↑" : "";
      });
      [...visible, ...hidden].forEach((on, unit) => {
        byId(`unit${unit}`).setAttribute("fill", colours[on]);
        byId(`name${unit}`).setAttribute("fill", colours[1 - on]);
      });
      return { count: `${n.toLocaleString("en")} samples`, done: n >= 100000 };
    };
  },

  dream(model) {
    const { shape: [height, width], palette, nChains } = model;
    const held = place.held ?? model.held;
    const holding = (pixels) => pixels.map((value, i) => (held[i] === UNKNOWN ? value : held[i]));
    const canvas = make("canvas", { width, height });
    const context = canvas.getContext("2d", { willReadFrequently: true });
    function draw(id, pixels) {
      const image = new ImageData(width, height);
      pixels.forEach((value, i) => {
        const shade = value === UNKNOWN ? -1 : Math.round(value * (palette.length - 2));
        image.data.set(palette.at(shade), 4 * i);
      });
      context.putImageData(image, 0, 0);
      byId(id).setAttribute("href", canvas.toDataURL());
    }
    let chains = range(nChains).map(() => held.map(() => 0.5));
    let [guess, n] = [chains[0], 0];
    draw("held", held);
    return () => {
      // At first several steps, as far as time allows, so that a stroke has an answer at once.
      const deadline = performance.now() + 10;
      do {
        chains = chains.map((pixels) => {
          const hidden = sample(hiddenProbabilities(model, holding(sample(pixels))));
          return holding(visibleProbabilities(model, hidden));
        });
        const mean = (i) => chains.reduce((sum, pixels) => sum + pixels[i], 0) / nChains;
        guess = guess.map((old, i) => (n * old + 2 * mean(i)) / (n + 2));
      } while (++n < 10 && performance.now() < deadline);
      draw("guess", guess);
      chains.forEach((pixels, number) => draw(`chain${number}`, pixels));
      return { count: `step ${n}`, done: n >= 200 };
    };
  },
};
