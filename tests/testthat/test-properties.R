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

# A column, and the same values as another tool would have stored them.
stored_twice <- function(n) {
  labels <- sample(c("b", "a", "10", "007", "\u00e9", NA), n, TRUE)
  whole <- replace(sample(-3:9, n, TRUE), sample(n, 9), NA)
  flag <- stats::runif(n) < 0.3
  pairs <- list(
    list(labels, factor(labels, sample(unique(labels)))),
    list(factor(labels), labels),
    list(whole, as.double(whole)),
    list(whole / 4, as.character(whole / 4)),
    list(factor(whole), whole),
    list(flag, as.character(flag)),
    list(flag, as.integer(flag)),
    list(ordered(whole), as.character(whole)),
    list(as.difftime(as.double(whole), units = "hours"), as.difftime(60 * whole, units = "mins"))
  )
  pairs[[sample(length(pairs), 1)]]
}

test_that("all five interfaces train on the same rows, and score a row by its values alone", {
  for (package in c("recipes", "parsnip", "mlr3")) {
    skip_if_not_installed(package)
  }
  lgr::get_logger("mlr3")$set_threshold("warn")
  withr::local_seed(1)
  for (case in 1:12) {
    pairs <- replicate(4, stored_twice(400), simplify = FALSE)
    tables <- lapply(1:2, function(i) {
      data.frame(stats::setNames(lapply(pairs, `[[`, i), letters[1:4]))
    })
    varied <- replace(stats::rnorm(400), sample(400, 40), NA)
    data <- cbind(tables[[1]], varied = varied, y = factor(sample(rep(0:1, c(370, 30)))))
    spec <- parsnip::set_engine(np_detector(), "tlnp", model = quick_models)
    fits <- lapply(interfaces, function(fit) fit(data))
    fitted <- seeded(parsnip::fit(spec, y ~ ., data))
    scorers <- c(
      lapply(fits, function(fit) function(rows) scores_of(fit, rows)),
      function(rows) predict(fitted, rows, type = "raw", opts = list(type = "score"))$.pred_score
    )
    fits$parsnip <- fitted$fit
    # mlr3 has no type for durations.
    if (!any(vapply(data, inherits, NA, "difftime"))) {
      learner <- mlr3::lrn("classif.tlnp", model = quick_models)
      fits$mlr3 <- seeded(learner$train(mlr3::as_task_classif(data, target = "y")))$model
      scorers <- c(scorers, function(rows) scores_of(fits$mlr3, rows))
      expect_equal(
        learner$predict_newdata(rev(data))$response,
        predict(fits$formula, data)$.pred_class
      )
    }
    expected <- scores_of(fits$formula, data)
    some <- sample(400, sample(20, 1))
    restored <- droplevels(cbind(tables[[2]], varied = varied)[some, sample(5)])
    for (score in scorers) {
      expect_identical(score(data), expected)
      expect_identical(score(restored), expected[some])
    }
    for (fit in fits) {
      expect_identical(fit$fingerprints, fits$formula$fingerprints)
      expect_equal(nobs(fit), 400)
    }
  }
})

test_that("the core's ranks and gains are those of rank() and diff()", {
  for (seed in 1:20) {
    withr::local_seed(seed)
    x <- sample(c(round(stats::rnorm(60), seed %% 3), NA, NA, Inf, -Inf))
    ranks <- replace(rank(x, na.last = "keep"), is.na(x), 63.5)
    found <- core_ranks(list(x, rep(1, 64), rep_len(c(1, 5, 2), 64)), 64, new_runtime(2))
    expect_equal(found$ranks[, 1], as.vector(scale(ranks)))
    expect_equal(found$informative, c(1, 0, 0))
    gains <- (diff(ranks, 4)^2 - diff(ranks)[1:60]^2) / 2
    expect_equal(
      unlist(lapply(core_likeness_in_order(cbind(ranks), 1:64, 1, 4)[1:2], `[`, 1)),
      c(gain = mean(gains), error = stats::sd(gains) * sqrt(59) / 60)
    )
    means <- colMeans(matrix(rev(ranks), 4))
    expect_equal(
      core_likeness_in_order(cbind(ranks), 64:1, 4, 20)$gain[1],
      mean(diff(means, 5)^2 - diff(means)[1:11]^2) / 2
    )
  }
})

test_that("the likeness of rows with one key is their correlation", {
  withr::local_seed(1)
  key <- as.double(sample.int(1000, 5000, TRUE))
  for (share in c(0, 0.3, 0.8)) {
    x <- sqrt(share) *
      matrix(stats::rnorm(6000), 1000)[key, ] +
      sqrt(1 - share) * stats::rnorm(30000)
    # A column that is looked up from the key shows nothing.
    found <- core_likeness_by_keys(cbind(x, sin(key)), list(key), new_runtime(1))[[1]]
    expect_lt(abs(found$gain[7] - share), 3 * found$error[7])
    expect_lt(found$error[7], 0.025)
    expect_length(found$gain, 7)
  }
})

test_that("the core finds the keys that a table is sorted by, and cuts blocks at the largest gaps", {
  withr::local_seed(1)
  x <- cbind(sample(3, 300, TRUE), stats::rnorm(300), stats::rnorm(300))
  expect_equal(core_sort_keys(x), logical(3))
  expect_equal(core_sort_keys(x[order(x[, 1], -x[, 3]), ]), c(TRUE, FALSE, TRUE))
  gaps <- replace(rep(1, 39), c(9, 22, 30), c(5, 5, 0))
  expect_equal(cumsum(table(core_cut_blocks(gaps, 10))), c(9, 22, 29, 40), ignore_attr = TRUE)
})
