function d = cd1(rbm_w, visible_data)
  % The course's sampler and logistic function are left to compare.
  v0 = sample_bernoulli(visible_data);
  h0 = sample_bernoulli(logistic(rbm_w * v0));
  v1 = sample_bernoulli(logistic(rbm_w' * h0));
  h1 = logistic(rbm_w * v1);
  d = (h0 * v0' - h1 * v1') / size(v0, 2);
end
