# The core's gradient descent on given rows, and the same cost written in R.

core_rows <- function(normal = 37, abnormal = 21, columns = 3) {
  seeded(list(
    x = matrix(stats::rnorm((normal + abnormal) * columns), ncol = columns),
    sizes = c(normal, abnormal),
    weights = c(0.7, 0.3)
  ))
}

descend <- function(rows, model, loss = "logistic", parameters = numeric(), penalty = 0, ...) {
  control <- tlnp_control(...)
  columns <- lapply(seq_len(ncol(rows$x)), function(j) rows$x[, j])
  runtime <- new_runtime(1)
  none <- numeric(length(columns))
  encoder <- c(
    list(scaling = "none", levels = none, scaled = none, flags_missing = none),
    core_learn_scales(columns, seq_len(nrow(rows$x)), nrow(rows$x), runtime)
  )
  training <- training_settings(
    control,
    list(
      tolerance = 0,
      learning_rate = 0.05,
      epochs = 1,
      steps_per_epoch = 0,
      batch_size = 1e5,
      validation = 0,
      schedule = read_schedule("none")
    )
  )
  model <- model_variants(model, list(scaling = "none", penalty = penalty), training, control)[[1]]
  result <- core_descend(
    columns,
    data.frame(domain = 0, abnormal = rep(c(FALSE, TRUE), rows$sizes), weight = 1, fold = 0),
    rows$weights,
    encoder,
    live_model(c(model, width = length(columns))),
    read_loss(loss, "exponential", control),
    parameters,
    runtime
  )
  result$curve <- curve_matrix(result$curve)
  result
}

surrogates <- list(
  exponential = exp,
  logistic = function(m) log2(1 + exp(m)),
  hinge = function(m) pmax(0, 1 + m)
)

# Returns the scores, and the parameters that the penalty applies to.
forward_in_r <- function(model, parameters, x) {
  d <- ncol(x)
  if (model$family == "quadratic") {
    weights <- parameters[seq_len(d^2 + d)]
    scores <- rowSums((x %*% matrix(weights[seq_len(d^2)], d)) * x) +
      x %*% weights[d^2 + seq_len(d)]
    return(list(scores = drop(scores) + parameters[d^2 + d + 1], weights = weights))
  }
  units <- c(d, model$hidden_units, 1)
  layers <- seq_along(units[-1])
  sizes <- c(units[layers] * units[-1], units[-1])
  parts <- split(parameters, rep(seq_along(sizes), sizes))
  for (l in layers) {
    x <- sweep(x %*% matrix(parts[[l]], units[l]), 2, parts[[length(layers) + l]], "+")
    if (l < length(layers)) x <- pmax(x, 0)
  }
  list(scores = drop(x), weights = unlist(parts[layers]))
}

cost_in_r <- function(parameters, rows, model, phi, penalty = 0) {
  forward <- forward_in_r(model, parameters, rows$x)
  losses <- phi(rep(c(1, -1), rows$sizes) * forward$scores)
  sum(rep(rows$weights / rows$sizes, rows$sizes) * losses) + penalty / 2 * sum(forward$weights^2)
}

finite_differences <- function(fn, at, ...) {
  vapply(
    seq_along(at),
    function(i) {
      step <- replace(0 * at, i, 1e-6)
      (fn(at + step, ...) - fn(at - step, ...)) / 2e-6
    },
    0
  )
}
