// The demos that sample in the page. Each starts its chains and returns a function that runs them
// a little, redraws the shapes that Python named, and tells how far it has got.
const samplers = {
  tiny({ models, placeValues, floor, fullHeight, tallest }) {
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
    let chains = range(nChains).map(() => held.map(() => model.ink));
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
      draw("average", guess);
      chains.forEach((pixels, number) => draw(`chain${number + 1}`, pixels));
      return { count: `step ${n}`, done: n >= 200 };
    };
  },
};
