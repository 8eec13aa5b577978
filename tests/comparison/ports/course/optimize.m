function weights = optimize(shape, gradient_of, cases, rate, n_updates)
  % The course's training loop, which any gradient can be handed to.
  weights = 0.1 * (2 * a4_rand(shape, prod(shape)) - 1);
  speed = zeros(shape);
  for update = 1:n_updates
    first = mod(100 * (update - 1), columns(cases.inputs)) + 1;
    batch = extract_mini_batch(cases, first, 100);
    speed = 0.9 * speed + gradient_of(weights, batch);
    weights = weights + rate * speed;
  end
end
