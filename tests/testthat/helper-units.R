# Rows that are not independent. Every column is standard Gaussian in the normal rows.

gaussian_rows <- function(normal, abnormal, shift = 0.5, columns = 6) {
  y <- rep(0:1, c(normal, abnormal))
  data.frame(matrix(stats::rnorm(columns * length(y), shift * y), ncol = columns), y = y)
}

with_outcome_of <- function(x, share, ...) {
  y <- as.integer(stats::runif(nrow(x)) < share)
  data.frame(x + y, y = y, ...)
}

clustered_rows <- function(clusters = 100, size = 12, correlation = 0.8, share = 0.05) {
  id <- rep(seq_len(clusters), each = size)
  noise <- function(n) matrix(stats::rnorm(4 * n), n)
  x <- sqrt(correlation) * noise(clusters)[id, ] + sqrt(1 - correlation) * noise(length(id))
  with_outcome_of(x, share, id = paste0("subject", id))
}

serial_rows <- function(n = 2000, memory = 0.9, share = 0.05) {
  x <- stats::filter(matrix(stats::rnorm(4 * (n + 200)), ncol = 4), memory, "recursive")
  with_outcome_of(
    x[-(1:200), ] * sqrt(1 - memory^2),
    share,
    day = as.Date("2000-01-01") + seq_len(n)
  )
}

# A detector whose true false-alarm rate gaussian_type1() knows.
fit_line <- function(data, ..., formula = y ~ .) {
  tlnp(
    formula,
    data,
    ...,
    model = model_linear(0.1),
    control = tlnp_control(scaling = "none", folds = 2)
  )
}

true_miss <- function(fit, shift) {
  line <- coef(fit)
  stats::pnorm(-(line[[1]] + shift * sum(line[-1])) / sqrt(sum(line[-1]^2)))
}

expect_guarantee <- function(type1, alpha = 0.05, delta = 0.05) {
  over <- stats::binom.test(sum(type1 > alpha), length(type1), delta, "greater")
  testthat::expect_gt(over$p.value, 0.01)
  testthat::expect_gt(mean(type1), 0.3 * alpha)
}

# The table of rows of a fit.
decided_rows <- function(data, source = NULL, ..., control = tlnp_control()) {
  keys <- list(...)
  rows <- describe_rows(read_rows(formula_design(y ~ ., data, keys), source, 1))
  decide_rows(
    rows,
    read_settings(list(alpha = 0.05, delta = 0.05, method = "blend", control = control))
  )
}
