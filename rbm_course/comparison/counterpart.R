# The R counterpart of rbm_course/core.py: the same seven functions, line for line, with the same
# results. Weights are hidden x visible. States hold one case in each column.

logistic <- function(x) 1 / (1 + exp(-x))

visible_state_to_hidden_probabilities <- function(rbm_w, visible_state) {
  logistic(rbm_w %*% visible_state)
}

hidden_state_to_visible_probabilities <- function(rbm_w, hidden_state) {
  logistic(crossprod(rbm_w, hidden_state))
}

configuration_goodness <- function(rbm_w, visible_state, hidden_state) {
  n <- ncol(visible_state)
  sum(hidden_state * (rbm_w %*% visible_state)) / n
}

configuration_goodness_gradient <- function(visible_state, hidden_state) {
  n <- ncol(visible_state)
  tcrossprod(hidden_state, visible_state) / n
}

sample_bernoulli <- function(mat) {
  array(rbinom(length(mat), 1, mat), dim(mat))
}

cd1 <- function(rbm_w, visible_data) {
  visible_data <- sample_bernoulli(visible_data)
  H0 <- sample_bernoulli(visible_state_to_hidden_probabilities(rbm_w, visible_data))
  vh0 <- configuration_goodness_gradient(visible_data, H0)
  V1 <- sample_bernoulli(hidden_state_to_visible_probabilities(rbm_w, H0))
  H1 <- visible_state_to_hidden_probabilities(rbm_w, V1)
  vh1 <- configuration_goodness_gradient(V1, H1)
  vh0 - vh1
}

rbm <- function(num_hidden, training_data, learning_rate, n_iterations, mini_batch_size = 100,
                momentum = 0.9, quiet = FALSE) {
  p <- nrow(training_data); n <- ncol(training_data); stopifnot(n %% mini_batch_size == 0)
  model <- (matrix(runif(num_hidden * p), num_hidden) * 2 - 1) * 0.1
  momentum_speed <- 0 * model

  start_of_next_mini_batch <- 0
  for (iteration_number in seq_len(n_iterations)) {
    end <- start_of_next_mini_batch + mini_batch_size
    mini_batch <- training_data[, (start_of_next_mini_batch + 1):end, drop = FALSE]
    start_of_next_mini_batch <- end %% n
    gradient <- cd1(model, mini_batch)
    momentum_speed <- momentum * momentum_speed + gradient
    model <- model + momentum_speed * learning_rate
    if (!quiet)
      message("Update ", iteration_number)
  }
  model
}
