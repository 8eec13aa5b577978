% Our side's functions in Octave, and the parts of the Coursera assignment that a port may lack.
1;

function ours = compare_counterpart()
  ours.visible_state_to_hidden_probabilities = @compare_up;
  ours.hidden_state_to_visible_probabilities = @compare_down;
  ours.configuration_goodness = @(w, v, h) sum(sum(h .* (w * v))) / columns(v);
  ours.configuration_goodness_gradient = @compare_gradient;
  ours.sample_bernoulli = @compare_sample;
  ours.cd1 = @compare_cd1;
end

function p = compare_logistic(x)
  p = 1 ./ (1 + exp(-x));
end

function p = compare_up(w, v)
  p = compare_logistic(w * v);
end

function p = compare_down(w, h)
  p = compare_logistic(w' * h);
end

function gradient = compare_gradient(v, h)
  gradient = h * v' / columns(v);
end

function state = compare_sample(p)
  global compare_is_repeating
  if compare_is_repeating  % the table would give the same sample every time
    state = double(p > rand(size(p)));
  else
    state = double(p > compare_a4_rand(size(p), sum(p(:))));
  end
end

function gradient = compare_cd1(w, data)
  v0 = compare_sample(data);
  h0 = compare_sample(compare_up(w, v0));
  v1 = compare_sample(compare_down(w, h0));
  gradient = compare_gradient(v0, h0) - compare_gradient(v1, compare_up(w, v1));
end

function numbers = compare_a4_rand(shape, seed)
  persistent table = compare_read_matrix("../table");
  start = mod(round(seed), 35038);
  numbers = reshape(table(start + (1:prod(shape))), shape);
end

function batch = compare_extract_mini_batch(cases, first, n_cases)
  chosen = first:(first + n_cases - 1);
  batch = struct("inputs", cases.inputs(:, chosen), "targets", cases.targets(:, chosen));
end

% Trains an RBM with the script's optimize, by calling it as the course's a4_main does.
function model = compare_optimize(num_hidden, inputs, learning_rate, n_iterations)
  cases = struct("inputs", inputs, "targets", zeros(10, columns(inputs)));
  gradient = @(model, batch) cd1(model, batch.inputs);
  model = optimize([num_hidden, rows(inputs)], gradient, cases, learning_rate, n_iterations);
end

% Sets the course's globals, and defines those of its helpers that the script does not have.
function compare_supply_course()
  global randomness_source report_calls_to_sample_bernoulli
  if isempty(randomness_source)
    randomness_source = compare_read_matrix("../table");
  end
  report_calls_to_sample_bernoulli = false;
  for helper = {"logistic", "a4_rand", "extract_mini_batch"}
    if !exist(helper{1})
      compare_redirect(helper{1}, str2func(["compare_" helper{1}]));
    end
  end
end
