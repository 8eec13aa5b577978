logistic <- function(x) 1 / (1 + exp(-x))
visible_state_to_hidden_probabilities <- function(rbm_w, visible_state) logistic(rbm_w %*% visible_state)
hidden_state_to_visible_probabilities <- function(rbm_w, hidden_state) logistic(t(rbm_w) %*% hidden_state)
configuration_goodness <- function(w, v, h) mean(colSums(h * (w %*% v)))
configuration_goodness_gradient <- function(visible_state, hidden_state) {
  hidden_state %*% t(visible_state) / ncol(visible_state)
}
sample_bernoulli <- function(p) array(rbinom(length(p), 1, p), dim(p))

cd1 <- function(rbm_w, visible_data) {
  draw <- sample_bernoulli
  v0 <- draw(visible_data)
  h0 <- draw(visible_state_to_hidden_probabilities(rbm_w = rbm_w, visible_state = v0))
  v1 <- draw(hidden_state_to_visible_probabilities(rbm_w, h0))
  h1 <- visible_state_to_hidden_probabilities(rbm_w = rbm_w, visible_state = v1)
  configuration_goodness_gradient(visible_state = v0, hidden_state = h0) -
    configuration_goodness_gradient(visible_state = v1, hidden_state = h1)
}

rbm <- function(num_hidden, training_data, learning_rate, n_iterations,
                mini_batch_size = 100, momentum = 0.9, quiet = FALSE) {
  model <- 0.1 * (2 * matrix(runif(num_hidden * nrow(training_data)), nrow = num_hidden) - 1)
  speed <- 0
  for (update in seq_len(n_iterations)) {
    cases <- ((update - 1) * mini_batch_size) %% ncol(training_data) + 1:mini_batch_size
    speed <- momentum * speed + cd1(model, training_data[, cases, drop = FALSE])
    model <- model + learning_rate * speed
  }
  model
}
