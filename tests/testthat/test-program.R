# The steps as operations.h describes them, in double precision.
run_by_definition <- function(steps, values) {
  encode <- function(x, j, arrays) {
    if (arrays$levels[j] > 0) {
      return(outer(x, seq_len(arrays$levels[j]), `==`) + 0)
    }
    filled <- replace(x, is.na(x), arrays$median[j])
    z <- (filled - arrays$median[j]) / c(arrays$spread[j], 1)[1]
    scaled <- switch(
      arrays$scaling,
      robust = ifelse(abs(z) > 3, sign(z) * (3 + log1p(pmax(abs(z) - 3, 0))), z),
      rank = stats::approx(arrays$knots[[j]], arrays$knot_scores[[j]], filled, rule = 2)$y
    )
    cbind(scaled, if (arrays$flags_missing[j]) is.na(x))
  }
  for (step in steps) {
    x <- unname(values[step$inputs])
    arrays <- step$arrays
    affine <- function() {
      weights <- matrix(arrays$weights, ncol = length(arrays$bias))
      sweep(x[[1]][, seq_len(nrow(weights)), drop = FALSE] %*% weights, 2, arrays$bias, "+")
    }
    tree <- function(i) {
      at <- (i - 1) * arrays$depth + seq_len(arrays$depth)
      # The core compares in single precision.
      cuts <- arrays$cuts[at] + 1e-7 * abs(arrays$cuts[at])
      high <- sweep(x[[1]][, arrays$columns[at], drop = FALSE], 2, cuts, ">")
      arrays$leaves[(i - 1) * 2^arrays$depth + high %*% 2^(seq_len(arrays$depth) - 1) + 1]
    }
    values[[step$output]] <- switch(
      step$operation,
      constant = arrays$value,
      look_up = arrays$values[x[[1]]],
      encode = do.call(cbind, Map(encode, x, seq_along(x), list(arrays))),
      dense = pmax(affine(), if (arrays$relu) 0 else -Inf),
      gaussian = exp(affine() - arrays$rate * rowSums(x[[1]]^2)),
      row_products = rowSums(x[[1]] * x[[2]]) + arrays$bias,
      trees = Reduce(`+`, lapply(seq_len(length(arrays$cuts) / arrays$depth), tree)),
      sum = drop(do.call(cbind, x) %*% arrays$weights) + arrays$intercept,
      do.call(step$operation, x)
    )
  }
  values
}

rows <- each_frame(few_rows(600, n_source_normal = 200), function(frame) {
  n <- nrow(frame)
  frame$x2[stats::runif(n) < 0.1] <- NA
  frame$after <- frame$x1 + stats::rnorm(n) / 10
  frame$code <- paste0("c", sample(30, n, TRUE))
  frame$kind <- sample(c("a", "b", NA), n, TRUE)
  frame
})

test_that("every model's steps give its scores, by their definitions", {
  for (model in list(NULL, model_quadratic(), model_kernel(8), model_mlp(c(3, 2)))) {
    fit <- open_fit(seeded(tlnp(y ~ . + kind:x3, rows$target, rows$source, model = model)))
    schema <- schema_rows(fit$schema, predictor_names(fit$schema))
    values <- read_values(schema, rows$test, "test")$values
    found <- run_by_definition(steps_behind(fit$program, "blend"), values)$blend
    expect_equal(score_new_data(fit, rows$test)$blend, found, tolerance = 1e-5)
  }
})

test_that("the core's arithmetic is R's, on gaps and infinities too", {
  numbers <- c(-Inf, -2.5, -1, 0, 0.5, 1, 2, 1e300, Inf, NA)
  grid <- as.list(expand.grid(a = numbers, b = numbers, c = c(0, 3, NA)))
  unary <- c("-", "abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "sin", "cos", "floor")
  binary <- c("+", "-", "*", "/", "pmin", "pmax", "<", "<=", ">", ">=", "==", "!=", "&", "|")
  codes <- c(
    lapply(c(unary, "ceiling", "is.na", "!"), rlang::call2, quote(a)),
    lapply(binary, rlang::call2, quote(a), quote(b)),
    expression(ifelse(c, a, b), a^2, a^3, abs(a)^b, 2 * log(a + 0.1) > b)
  )
  for (code in codes) {
    run <- load_steps(arithmetic_steps(code, "result"), names(grid), "result")
    expected <- as.double(suppressWarnings(eval(code, grid)))
    expect_equal(nan_to_na(run(grid, 1)$result), nan_to_na(expected), info = deparse(code))
  }
  expect_null(arithmetic_steps(quote(log(a, base = 3) + 1)))
})

test_that("label rates are those of their definition, without each row's fold", {
  withr::local_seed(1)
  training <- data.frame(domain = 0, abnormal = stats::runif(500) < 0.2, weight = 1, fold = 1:5)
  label <- sample(60, 500, TRUE)
  rate <- function(value, kept) {
    own <- label == value & kept
    log((sum(training$abnormal[own]) + 1.5) / (sum(own) * mean(training$abnormal) + 1.5))
  }
  learned <- core_label_rates(label, 60, training, 5, 20)$rates[["target rate"]]
  expect_equal(learned$values, vapply(1:60, rate, 0, TRUE))
  expect_equal(
    learned$held_out,
    mapply(function(x, k) rate(x, training$fold != k), label, training$fold)
  )
})

test_that("a difference has the slope of its regression", {
  columns <- unname(as.list(rows$target[c("x1", "x2", "x3", "after")]))
  slope <- coef(stats::lm(after ~ x1, rows$target[1:600, ]))[[2]]
  expect_equal(core_differences(columns, 630, 600), list(first = 1, second = 4, slope = slope))
})

test_that("a candidate reads its own columns, and shares a view where they start it", {
  features <- with_scales(
    cbind(new_features(letters[1:4], LETTERS[1:4], "number"), flags_missing = 1:4 == 1),
    list(median = numeric(4), spread = rep(1, 4))
  )
  models <- lapply(list(1:2, NULL, c(1L, 4L)), function(columns) {
    list(family = "linear", scaling = "robust", columns = columns)
  })
  viewed <- assign_views(models, features)
  expect_equal(lapply(viewed$views, `[[`, "inputs"), list(LETTERS[1:4], c("A", "D")))
  expect_equal(sapply(viewed$models, `[`, c("view", "width")) |> unlist(), c(1, 3, 1, 5, 2, 3))
})
