rows <- few_rows()
with_kind <- each_frame(rows, function(frame) {
  frame$kind <- ifelse(
    frame$x1 + stats::rnorm(nrow(frame)) > 1,
    "b",
    sample(c("a", "c"), nrow(frame), TRUE)
  )
  frame
})

test_that("columns are matched by name", {
  for_each_interface(function(fit) {
    expected <- scores_of(fit(rows$target, rows$source), rows$test)
    detector <- fit(rows$target, cbind(extra = 1, rev(rows$source)))
    expect_identical(scores_of(detector, cbind(extra = "z", rev(rows$test))), expected)
    expect_identical(scores_of(detector, as.matrix(cbind(extra = 1, rows$test[4:1]))), expected)
    expect_identical(predict(detector, newdata = rows$test), predict(detector, rows$test))
  })
})

test_that("a missing predictor is named", {
  for_each_interface(function(fit) {
    expect_message(fit(rows$target, rows$source[-2]), '`source` lacks "x2"')
    expect_error(fit(rows$target, rows$source["y"]), '`source` lacks the columns')
    expect_message(fit(rows$target, list(far = rows$source[-2])), "source\\$far")
    expect_error(predict(fit(rows$target), rows$test[-3]), '`new_data` lacks the column "x3"')
  })
})

test_that("a source without the outcome is all abnormal, unless it has a stranger column", {
  for_each_interface(function(fit) {
    expect_identical(
      fit(rows$target, rows$source[1:4])$program,
      fit(rows$target, rows$source)$program
    )
    expect_error(
      fit(rows$target, cbind(rows$source[1:4], Y = rows$source$y)),
      "Is that the outcome"
    )
  })
})

test_that("labels are matched as text, and a row scores the same alone", {
  for_each_interface(function(fit) {
    expected <- scores_of(fit(with_kind$target, with_kind$source), with_kind$test)
    detector <- fit(
      transform(with_kind$target, kind = factor(kind, c("c", "unused", "b", "a"))),
      transform(with_kind$source, kind = factor(kind, c("b", "a", "c")))
    )
    expect_identical(scores_of(detector, with_kind$test), expected)
    for (i in c(1, 17, 400)) {
      alone <- transform(with_kind$test[i, ], kind = factor(kind))
      expect_identical(scores_of(detector, alone), expected[i])
    }
  })
})

test_that("an unseen label scores as a rare one, with one warning", {
  with_kind$target$kind[c(405, 410)] <- c("rare1", "rare2")
  new <- transform(with_kind$test[c(1, 1, 1), ], kind = c("rare1", "{new}", "other"))
  for_each_interface(function(fit) {
    detector <- fit(with_kind$target)
    warnings <- capture_warnings(scores_of(detector, new))
    expect_length(warnings, 1)
    expect_match(warnings, '"kind": "{new}" and "other"', fixed = TRUE)
    expect_length(unique(suppressWarnings(scores_of(detector, new))), 1)
  })
  with_kind$target$kind[1:100] <- paste0("single", 1:100)
  expect_no_warning(predict(interfaces$formula(with_kind$target), with_kind$target))
})

test_that("missing values are imputed and are a signal, and no row is dropped", {
  holes <- each_frame(with_kind, function(frame) {
    frame[1:4] <- stats::rnorm(4 * nrow(frame))
    frame$x1[stats::runif(nrow(frame)) < ifelse(frame$y == "abnormal", 0.95, 0.01)] <- NA
    frame$x2[1] <- NaN
    frame$kind[2:9] <- NA
    frame
  })
  for_each_interface(function(fit) {
    detector <- fit(holes$target, transform(holes$source, x3 = NA))
    expect_equal(nobs(detector), 430)
    expect_lt(tlnp_evaluate(detector, holes$test)$matched_type2, 0.12)
    expect_identical(
      scores_of(detector, transform(holes$test, x4 = NA, kind = NA)),
      scores_of(detector, transform(holes$test, x4 = NaN, kind = NA_character_))
    )
    expect_true(all(is.finite(scores_of(detector, holes$test))))
  })
})

test_that("units and offsets do not matter, and extreme values give finite scores", {
  stretch <- function(frame) transform(frame, x1 = x1 * 1e-12, x2 = x2 * 1e300, x3 = x3 + 1.7e9)
  moved <- each_frame(rows, stretch)
  wild <- each_frame(rows, function(frame) {
    frame[c(3, 50, 90, 130), 1:2] <- c(Inf, -Inf, 1e300, -.Machine$double.xmax)
    frame
  })
  for_each_interface(function(fit) {
    for (scaling in list(NULL, "standard")) {
      control <- tlnp_control(scaling = scaling)
      expect_equal(
        scores_of(fit(moved$target, moved$source, control = control), moved$test),
        scores_of(fit(rows$target, rows$source, control = control), rows$test),
        tolerance = 0.01
      )
      expect_true(all(is.finite(scores_of(
        fit(wild$target, wild$source, control = control),
        wild$test
      ))))
    }
    expect_lt(tlnp_evaluate(fit(wild$target, wild$source), wild$test)$matched_type2, 0.5)
  })
})

test_that("robust scaling survives a tail that ruins z-scores", {
  heavy <- each_frame(few_rows(2000, n_features = 2, target_mean = c(3, 0)), function(frame) {
    frame$x1[seq(1, nrow(frame), 60)] <- 1e6
    frame
  })
  miss <- function(...) {
    fit <- fit_rows(heavy, method = "paper", model = model_linear(), control = tlnp_control(...))
    tlnp_evaluate(fit, heavy$test)$matched_type2
  }
  expect_lt(miss(), 0.25)
  expect_gt(miss(scaling = "standard"), 0.6)
})

test_that("only the chosen columns are scaled", {
  seen <- new.env()
  spy <- model_custom(function(x, y, weights) seen$x <- x, function(object, x) x[, 1])
  wide <- transform(rows$target, x1 = 100 * x1, x2 = 100 * x2)
  for (chosen in list("x2", 2)) {
    tlnp(
      y ~ .,
      wide,
      model = spy,
      control = tlnp_control(scaling = "standard", scale_columns = chosen)
    )
    expect_equal(apply(seen$x[, 1:2], 2, stats::sd), c(x1 = 100, x2 = 1), tolerance = 0.2)
  }
  expect_error(tlnp(y ~ ., wide, control = tlnp_control(scale_columns = "x9")), "x9")
})

test_that("odd names work as they are, and duplicates are an error", {
  odd <- lapply(rows, stats::setNames, c("a b", "\u00e9t\u00e9", "c+d", "{e}`", "y"))
  for_each_interface(function(fit) {
    expect_identical(
      scores_of(fit(odd$target, odd$source), odd$test),
      scores_of(fit(rows$target, rows$source), rows$test)
    )
    expect_error(fit(rows$target, cbind(rows$source, x1 = 1)), 'several columns named "x1"')
    expect_error(predict(fit(rows$target), cbind(rows$test, x1 = 1)), "several columns")
  })
  expect_error(tlnp(y ~ ., cbind(rows$target, x1 = 1)), "several columns")
  expect_error(predict(interfaces$formula(odd$target), odd$test[-4]), "{e}", fixed = TRUE)
})

test_that("every kind of table gives the same result", {
  skip_if_not_installed("data.table")
  skip_if_not_installed("dplyr")
  whole <- each_frame(rows, function(frame) cbind(round(10 * frame[1:4]), y = as.numeric(frame$y)))
  kinds <- list(
    tibble::as_tibble,
    data.table::as.data.table,
    function(x) dplyr::group_by(x, x1),
    function(x) `storage.mode<-`(as.matrix(x), "integer"),
    function(x) `[[<-`(x, "x2", value = scale(x$x2, FALSE, FALSE))
  )
  for_each_interface(function(fit) {
    expected <- scores_of(fit(whole$target, whole$source), whole$test)
    for (as_kind in kinds) {
      converted <- lapply(whole, as_kind)
      if (is.matrix(converted$target)) {
        converted$target <- as.data.frame(converted$target)
      }
      expect_identical(scores_of(fit(converted$target, converted$source), converted$test), expected)
    }
  })
})

test_that("matrices work with or without names, and with source_y", {
  both <- few_rows(n_source_normal = 100)
  expected <- scores_of(fit_rows(both), both$test)
  x <- lapply(both, function(frame) unname(as.matrix(frame[1:4])))
  fit <- seeded(tlnp(x$target, both$target$y, x$source, both$source$y))
  expect_identical(scores_of(fit, x$test), expected)
  expect_equal(tlnp_evaluate(fit, x$test, both$test$y), tlnp_evaluate(fit_rows(both), both$test))
  expect_error(predict(fit, cbind(1, x$test)), "5 unnamed columns")
  expect_error(tlnp(x$target, both$target$y[-1]), "430 rows")
  expect_error(tlnp(both$target, both$target$y), "holds the outcome")
})

test_that("times, ordered factors, integer64 and labelled columns are read by value", {
  skip_if_not_installed("bit64")
  skip_if_not_installed("haven")
  whole <- each_frame(rows, function(frame) transform(frame, x1 = pmin(pmax(round(x1), -2), 3) + 3))
  converters <- list(
    list(.Date, function(x) .POSIXct(x * 86400, "Asia/Tokyo")),
    list(function(x) .POSIXct(x + 1.7e9, "UTC"), function(x) as.POSIXlt(.POSIXct(x + 1.7e9))),
    list(function(x) as.difftime(x, units = "hours"), function(x) {
      as.difftime(60 * x, units = "mins")
    }),
    list(function(x) ordered(letters[7 - x], letters[6:1]), function(x) letters[7 - x]),
    list(bit64::as.integer64, identity),
    list(function(x) haven::labelled(x, c(low = 1)), identity)
  )
  convert <- function(frame, to) `[[<-`(frame, "x1", value = to(frame$x1))
  expected <- scores_of(interfaces$formula(whole$target), whole$test)
  for (to in converters[1:2]) {
    named <- seeded(tlnp(
      y ~ x1 + x2 + x3 + x4,
      convert(whole$target, to[[1]]),
      model = quick_models
    ))
    expect_equal(scores_of(named, convert(whole$test, to[[2]])), expected, tolerance = 1e-3)
    expect_error(predict(named, whole$test), "in training it is a time")
  }
  for_each_interface(function(fit) {
    for (to in converters[-(1:2)]) {
      detector <- fit(convert(whole$target, to[[1]]))
      expect_equal(scores_of(detector, convert(whole$test, to[[1]])), expected, tolerance = 1e-3)
      expect_equal(scores_of(detector, convert(whole$test, to[[2]])), expected, tolerance = 1e-3)
    }
    expect_error(fit(convert(whole$target, as.list)), '"x1" of `data` is a list')
  })
})

test_that("useless columns are ignored and listed, and wide data fits", {
  padded <- each_frame(rows, function(frame) {
    cbind(frame, same = 1, twin = frame$x2, id = paste0("id", sample(1e6, nrow(frame))), empty = NA)
  })
  for_each_interface(function(fit) {
    detector <- fit(padded$target, padded$source)
    expect_named(summary(detector)$ignored, c("same", "twin", "id", "empty"))
    expect_match(printed(summary(detector)), 'Ignored "twin": same as x2')
    expect_identical(
      scores_of(detector, padded$test),
      scores_of(fit(rows$target, rows$source), rows$test)
    )
  })
  expect_error(tlnp(y ~ same, padded$target), "No predictor varies")
})

test_that("zero rows, one row and one predictor work", {
  for_each_interface(function(fit) {
    detector <- fit(rows$target[c("x1", "y")], rows$source[c("x1", "y")])
    for (type in c("class", "score", "p_value", "prob")) {
      all <- predict(detector, rows$test, type)
      expect_identical(predict(detector, rows$test[0, ], type), all[0, ])
      expect_identical(predict(detector, rows$test[7, ], type), all[7, ])
    }
    expect_error(fit(rows$target[0, ]), "no row with an outcome")
  })
})

test_that("very wide data works, and what is too large is refused", {
  quick <- tlnp_control(folds = 2)
  wide <- few_rows(80, 10, 0, 5, n_features = 5000)
  fit <- seeded(tlnp(y ~ ., wide$target, control = quick))
  expect_equal(tlnp_evaluate(fit, wide$test)$matched_type2, 0)
  expect_error(tlnp(y ~ ., wide$target, model = model_quadratic()), class = "tlnp_error_size")

  y <- rep(0:1, c(80, 10))
  x <- seeded(matrix(stats::rnorm(90 * 20000, y), 90))
  fit <- seeded(tlnp(x, y, model = quick_models, control = quick))
  expect_equal(training_errors(fit, x, y)$matched_type2, 0)
  expect_error(tlnp(matrix(0:1, 90, 100001), y), "at most 100,000")
})

test_that("scoring in pieces gives the scores of one piece", {
  fit <- fit_rows(with_kind, model = quick_models)
  many <- with_kind$test[rep(1:400, 8), ]
  expected <- scores_of(fit, many)
  local_mocked_bindings(cells_per_piece = 1)
  expect_identical(scores_of(fit, many), expected)
})

test_that("survival times are refused, time spans are seconds, and a matrix is matched by name", {
  skip_if_not_installed("survival")
  skip_if_not_installed("lubridate")
  with_x1 <- function(frame, value) `[[<-`(frame, "x1", value = value)
  expect_error(
    tlnp(y ~ ., with_x1(rows$target, survival::Surv(exp(rows$target$x1)))),
    '"x1" is a survival time'
  )
  whole <- each_frame(rows, function(frame) transform(frame, x1 = round(10 * x1)))
  spans <- lapply(whole, function(frame) with_x1(frame, lubridate::minutes(frame$x1)))
  expect_equal(
    scores_of(interfaces$formula(spans$target), spans$test),
    scores_of(interfaces$formula(whole$target), whole$test),
    tolerance = 1e-4
  )
  paired <- lapply(rows, function(frame) with_x1(frame[-2], as.matrix(frame[1:2])))
  fit <- interfaces$formula(paired$target)
  expect_identical(
    scores_of(fit, with_x1(paired$test, paired$test$x1[, 2:1])),
    scores_of(fit, paired$test)
  )
  expect_error(predict(fit, with_x1(paired$test, 1)), "lacks the columns")
})

test_that("a sparse matrix gives the fit of a dense one", {
  skip_if_not_installed("Matrix")
  dense <- lapply(rows, function(frame) pmax(as.matrix(frame[1:4]), 0))
  sparse <- lapply(dense, Matrix::Matrix, sparse = TRUE)
  fit <- function(x) seeded(tlnp(x$target, rows$target$y, x$source, model = quick_models))
  expect_identical(scores_of(fit(sparse), sparse$test), scores_of(fit(dense), dense$test))
})

test_that("the memory estimate counts what many sources need", {
  many <- few_rows(4000, 50, 2500, n_source_normal = 4000)
  sources <- split(many$source, seq_len(6500) %% 100)
  control <- tlnp_control(memory_limit = 0.01)
  expect_error(
    tlnp(y ~ ., many$target, sources, model = model_linear(), control = control),
    class = "tlnp_error_size"
  )
})

test_that("new rows need no column that the fit ignored", {
  padded <- each_frame(rows, function(frame) {
    transform(frame, same = 1, twin = x1, id = paste0("p", sample(1e8, nrow(frame))))
  })
  check <- function(fit) {
    expect_identical(scores_of(fit, rows$test), scores_of(fit, padded$test))
    expect_identical(tlnp_evaluate(fit, rows$test), tlnp_evaluate(fit, padded$test))
    expect_warning(tlnp_evaluate(fit, rows$target), class = "tlnp_warning_overlap")
    expect_false(tlnp_monitor(fit, rows$test[1:200, ])$alarm)
  }
  for_each_interface(function(fit) check(fit(padded$target)))
  check(seeded(tlnp(recipes::step_scale(recipes::recipe(y ~ ., padded$target), x2), padded$target)))
})
