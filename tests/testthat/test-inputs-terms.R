rows <- each_frame(few_rows(), function(frame) {
  n <- nrow(frame)
  frame$g <- sample(c("red", "green", "blue"), n, TRUE)
  frame$gappy <- replace(stats::rnorm(n), 7, NA)
  frame
})
fit_terms <- function(formula, data = rows$target, ...) {
  force(formula)
  seeded(tlnp(formula, data, model = model_linear(), ...))
}

test_that("a term that reads other rows is refused on every seed", {
  terms <- expression(
    I(x1 > median(x1)),
    I(x1 >= quantile(x1, 0.999)),
    as.numeric(factor(g)),
    I(x1 / max(x1)),
    ifelse(is.na(gappy), mean(gappy, na.rm = TRUE), gappy),
    ifelse(is.na(x1), mean(x1, na.rm = TRUE), x1),
    pmin(x1, quantile(x1, 0.99)),
    c(NA, head(x1, -1)),
    cummax(x1),
    cut(x1, 3),
    ave(x1, g),
    duplicated(g),
    relevel(factor(g), "red"),
    poly(scale(x1), 2),
    seq_along(x1),
    x2:rank(x1)
  )
  for (term in terms) {
    for (seed in 1:6) {
      expect_error(
        withr::with_seed(seed, tlnp(stats::as.formula(bquote(y ~ x2 + .(term))), rows$target)),
        class = "tlnp_error_formula"
      )
    }
  }
  expect_error(fit_terms(y ~ sort(x1), rows$target[order(rows$target$x1), ]), "other rows")
  expect_error(fit_terms(y ~ log(g)), "could not be computed", class = "tlnp_error_formula")
  expect_error(fit_terms(y ~ x1 + I(rows$target$x2)), class = "tlnp_error_formula")
})

test_that("a term that reads its own row is accepted, and scores a row the same alone", {
  fit <- fit_terms(
    y ~ scale(x1) +
      poly(x2, 2) +
      splines::ns(x3, 3) +
      cut(x4, c(-Inf, 0, Inf)) +
      factor(g) +
      I(g == "red"):x1 +
      is.na(gappy) +
      pmax(x1, x2)
  )
  alone <- vapply(1:10, function(i) scores_of(fit, rows$test[i, ]), 0)
  expect_equal(alone, scores_of(fit, rows$test)[1:10], tolerance = 1e-6)
})

test_that("interactions give glm()'s fit", {
  rows <- few_rows(2000, 400, target_mean = 0.4)
  data <- transform(rows$target, g = c("a", "b", "c"))
  control <- tlnp_control(scaling = "none")
  formulas <- c(
    y ~ x1 * x2,
    y ~ x1:x2 + x3,
    y ~ g * x1,
    y ~ (x1 + x2 + x3)^2 - x3:x1,
    y ~ g / abs(x4),
    y ~ .^2
  )
  for (formula in formulas) {
    fit <- tlnp(
      formula,
      data,
      method = "target_threshold",
      model = model_linear(0),
      delta = NULL,
      control = control
    )
    oracle <- stats::glm(formula, stats::binomial(), data)
    expect_lt(stats::sd(scores_of(fit, data) - stats::predict(oracle)), 0.01)
    if (!any(c("g", ".") %in% all.vars(formula))) {
      expect_named(coef(fit), names(coef(oracle)))
    }
  }
  expect_error(tlnp(y ~ .^4, few_rows(n_features = 200)$target), class = "tlnp_error_size")
})

test_that("the outcome may be computed, and its columns are then no predictors", {
  rain <- each_frame(rows, function(frame) {
    cbind(frame[1:4], mm = 30 * (frame$y == "abnormal") + stats::runif(nrow(frame)))
  })
  by_hand <- lapply(rain, function(frame) transform(frame, y = mm > 20, mm = NULL))
  fit <- fit_terms(mm > 20 ~ ., rain$target, rain$source)
  expected <- fit_terms(y ~ ., by_hand$target, by_hand$source)
  expect_identical(scores_of(fit, rain$test[1:4]), scores_of(expected, by_hand$test))
  expect_equal(tlnp_evaluate(fit, rain$test), tlnp_evaluate(expected, by_hand$test))
  expect_equal(glance(tlnp_recalibrate(fit, new_data = rain$test))$n_calibration, 200)
  expect_error(fit_terms(mm > 20 ~ mm + x1, rain$target), "cannot be a predictor")
  expect_error(fit_terms(mm > quantile(mm, 0.9) ~ ., rain$target), "other rows")
})

test_that("a recipe step that reads other rows, is skipped or changes the outcome is named", {
  skip_if_not_installed("recipes")
  recipe <- recipes::step_normalize(recipes::recipe(y ~ ., rows$target), x4)
  steps <- list(
    step_arrange = recipes::step_arrange(recipe, x1),
    step_lag = recipes::step_lag(recipe, x1),
    step_shuffle = recipes::step_shuffle(recipe, x1),
    step_mutate = recipes::step_mutate(recipe, x1 = x1 - mean(x1)),
    step_mutate = recipes::step_mutate(recipe, a = x2^2, b = abs(x3), c = x1 > median(x1)),
    step_filter = recipes::step_filter(recipe, x1 > -5),
    step_naomit = recipes::step_naomit(recipe, x1, skip = FALSE),
    step_relevel = recipes::step_relevel(recipe, y, ref_level = "abnormal"),
    step_mutate = recipes::step_mutate(recipe, leak = y == "abnormal"),
    step_dummy = recipes::step_dummy(recipe, recipes::all_nominal())
  )
  for (i in seq_along(steps)) {
    for (seed in 1:3) {
      expect_error(
        withr::with_seed(seed, tlnp(steps[[i]], rows$target)),
        names(steps)[i],
        class = "tlnp_error_recipe"
      )
    }
  }
})

test_that("the usual recipe steps are accepted, those that learn from the outcome too", {
  skip_if_not_installed("recipes")
  fit <- recipes::recipe(y ~ ., rows$target) |>
    recipes::step_indicate_na(gappy) |>
    recipes::step_impute_knn(gappy) |>
    recipes::step_mutate(code = as.numeric(g)) |>
    recipes::step_other(g) |>
    recipes::step_dummy(g) |>
    recipes::step_interact(~ x1:x2) |>
    recipes::step_YeoJohnson(x3) |>
    recipes::step_classdist(x1, x2, class = "y") |>
    recipes::step_zv(recipes::all_predictors()) |>
    recipes::step_pca(x1, x2, x4, num_comp = 2) |>
    fit_terms()
  expect_equal(scores_of(fit, rows$test[7, ]), scores_of(fit, rows$test)[7], tolerance = 1e-6)
})

test_that("terms and recipes read a column as it was stored in training", {
  typed <- each_frame(few_rows(), function(frame) {
    n <- nrow(frame)
    transform(
      frame,
      at = .POSIXct(1.7e9 + 3600 * round(4 * x1 + 24 * sample(300, n, TRUE)), "Asia/Tokyo"),
      day = .Date(18000 + round(x2) + 7 * sample(50, n, TRUE)),
      wait = as.difftime(round(x3) + 9, units = "hours"),
      code = ifelse(x4 > 1, "007", "100000"),
      size = factor(ifelse(x1 > 1, "large", "small"), c("small", "large")),
      count = 100000L * (x2 > 1),
      flag = x3 > 1
    )
  })
  stored <- transform(
    typed$test,
    at = .POSIXct(at, "America/Lima"),
    day = as.POSIXct(format(day), "Asia/Tokyo"),
    wait = as.difftime(as.double(wait) * 60, units = "mins"),
    code = as.numeric(code),
    size = as.character(size),
    count = as.double(count),
    flag = as.character(flag)
  )
  as_text <- transform(
    typed$test,
    at = format(at, "%Y-%m-%dT%H:%M:%SZ", tz = "UTC"),
    day = format(day),
    code = factor(code),
    count = as.character(count)
  )
  terms <- rlang::exprs(
    as.POSIXlt(at)$hour,
    as.numeric(day) %% 7,
    as.numeric(wait),
    code == "007",
    as.integer(size),
    nchar(count),
    paste(flag)
  )
  expect_same_scores <- function(fit) {
    expect_identical(scores_of(fit, stored), scores_of(fit, typed$test))
    expect_identical(scores_of(fit, as_text), scores_of(fit, typed$test))
  }
  expect_same_scores(fit_terms(stats::reformulate(sprintf("I(%s)", terms), "y"), typed$target))
  skip_if_not_installed("recipes")
  recipe <- recipes::step_mutate(
    recipes::recipe(y ~ ., typed$target),
    !!!stats::setNames(terms, letters[1:7])
  )
  expect_same_scores(fit_terms(recipe, typed$target))
})

test_that("terms see the training rows in the user's order", {
  seen <- new.env()
  note <- function(x) {
    seen$sorted <- c(seen$sorted, if (length(x) > 300) !is.unsorted(x))
    x
  }
  data <- few_rows(2000)$target
  fit_terms(y ~ note(x1), data[order(data$x1), ])
  expect_true(length(seen$sorted) >= 3 && all(seen$sorted))
})

test_that("a cluster() term is refused with the argument that does its work", {
  data <- seeded(clustered_rows())
  for (formula in list(y ~ X1 + cluster(id), y ~ . + survival::cluster(id))) {
    expect_error(tlnp(formula, data), "argument `cluster`", class = "tlnp_error_formula")
  }
})

test_that("a factor's codes give an unseen label one score, alone or in a batch", {
  data <- transform(rows$target, f = factor(ifelse(x1 > 1, "b", "a")))
  new <- data.frame(x2 = 0, f = c("y", "z", "a"))
  expect_one_score <- function(fit) {
    expect_warning(together <- scores_of(fit, new), class = "tlnp_warning_unseen_labels")
    expect_identical(suppressWarnings(scores_of(fit, new[2, ])), together[2])
  }
  expect_one_score(fit_terms(y ~ x2 + as.numeric(f), data))
  by_text <- fit_terms(y ~ x2 + I(substr(f, 1, 1) == "b"), data)
  expect_equal(
    scores_of(by_text, data.frame(x2 = 0, f = "bb")),
    scores_of(by_text, data.frame(x2 = 0, f = "b"))
  )
  skip_if_not_installed("recipes")
  expect_one_score(fit_terms(
    recipes::step_mutate(recipes::recipe(y ~ x2 + f, data), f = as.numeric(f)),
    data
  ))
})

test_that("arithmetic terms run in the core, unless a function is the user's own", {
  in_r <- function(fit) sum(runs_in_r(open_fit(fit)$program))
  limit <- 1.5
  formula <- y ~ log(abs(x1) + 1) * g + I(x2 / (x3^2 + limit)) + scale(x4) + pmin(gappy, limit)
  fit <- fit_terms(formula)
  expect_equal(in_r(fit), 0)
  `+` <- function(a, b) base::`+`(a, b)
  pmin <- function(...) base::pmin(...)
  masked <- fit_terms(formula)
  expect_equal(in_r(masked), 3)
  expect_equal(scores_of(fit, rows$test), scores_of(masked, rows$test), tolerance = 1e-6)
})

test_that("too many interactions are refused before they are expanded", {
  wide <- few_rows(n_features = 400)$target
  control <- tlnp_control(memory_limit = 0.5)
  expect_error(tlnp(y ~ .^2, wide, control = control), "80,200 terms", class = "tlnp_error_size")
})
