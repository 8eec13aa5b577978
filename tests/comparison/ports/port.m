1;  % A port that leaves logistic, a4_rand and sample_bernoulli to the course.

function p = visible_state_to_hidden_probabilities(rbm_w, visible_state)
  p = logistic(rbm_w * visible_state);
end

function p = hidden_state_to_visible_probabilities(rbm_w, hidden_state)
  p = logistic(rbm_w' * hidden_state);  % it's the transpose
end

function G = configuration_goodness(w, v, h), G = mean(sum(h .* (w * v), 1)); end

function d = configuration_goodness_gradient(v, h)
  d = h * v' / size(v, 2);
endfunction

function d = cd1(rbm_w, visible_data)
  draw = @(p) sample_bernoulli(p);
  v0 = draw(visible_data);
  h0 = draw(visible_state_to_hidden_probabilities(rbm_w, v0));
  v1 = draw(hidden_state_to_visible_probabilities(rbm_w, h0));
  h1 = visible_state_to_hidden_probabilities(rbm_w, v1);
  d = configuration_goodness_gradient(v0, h0) - configuration_goodness_gradient(v1, h1);
end

function model = rbm(num_hidden, data, learning_rate, n_iterations, ...
                     mini_batch_size, momentum)
  if nargin < 5, mini_batch_size = 100; momentum = 0.9; end
  shape = [num_hidden, size(data, 1)];
  model = 0.1 * (2 * a4_rand(shape, prod(shape)) - 1);
  speed = 0;
  for update = 1:n_iterations
    cases = mod((update - 1) * mini_batch_size, size(data, 2)) + (1:mini_batch_size);
    speed = momentum * speed + cd1(model, data(:, cases));
    model = model + learning_rate * speed;
  end
end
