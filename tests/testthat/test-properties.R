random_column <- function(n) {
  x <- stats::rnorm(n)
  column <- switch(
    sample(9, 1),
    x * 10^stats::runif(1, -200, 200),
    sample(-3:3, n, TRUE),
    x > 1,
    sample(c(letters, "\u00fc", "")[seq_len(sample(28, 1))], n, TRUE),
    factor(sample(LETTERS[1:4], n, TRUE), sample(LETTERS[1:6])),
    ordered(sample(LETTERS[1:4], n, TRUE)),
    .Date(round(1000 * x)),
    replace(stats::rcauchy(n), sample(n, 3), c(Inf, -Inf, 1e308)),
    rep(1, n)
  )
  column[stats::runif(n) < sample(c(0, 0, 0.1, 0.97), 1)] <- NA
  column
}

test_that("random data frames fit, and scores depend on nothing but each row's values", {
  withr::local_seed(1)
  models <- list(NULL, model_quadratic(), model_kernel(10), model_boost(5, 1), model_mlp(c(3, 3)))
  for (case in 1:60) {
    n <- sample(300:700, 1)
    columns <- replicate(sample(1:7, 1), random_column(n), simplify = FALSE)
    data <- data.frame(
      stats::setNames(columns, paste0("c", seq_along(columns))),
      varied = stats::runif(n)
    )
    data$y <- seq_len(n) %in% c(sample(200, sample(0:30, 1)), 201:220)
    target <- data[1:200, ]
    fit <- ignoring_unread(tlnp(
      y ~ .,
      target,
      data[sample(201:n), sample(ncol(data))],
      method = sample(
        c("blend", "blend", "paper", "paper_variance", "tlod", "pooled_threshold"),
        1
      ),
      model = sample(models, 1)[[1]],
      loss = sample(names(surrogates), 1),
      alpha = 0.1,
      control = tlnp_control(
        epochs = 3,
        lambda_source = c(0, 1),
        max_tries = 3,
        calibration_rows = 1:100
      )
    ))
    scores <- suppressWarnings(scores_of(fit, data))
    expect_true(length(scores) == n && all(is.finite(scores)))
    normal <- which(!target$y[1:100])
    expect_lte(sum(scores[normal] > 0), allowed_alarms(length(normal), 0.1, 0.05))
    some <- sample(n, sample(40, 1))
    shuffled <- droplevels(data[some, sample(ncol(data))])
    expect_identical(suppressWarnings(scores_of(fit, shuffled)), scores[some])
    expect_match(printed(summary(fit)), "Guarantee")
  }
})
