# A table of patients, with marked names and values that under three of them have.
marked_table <- function() {
  mrn <- rep(sample(1e6, 150), each = 8)
  n <- length(mrn)
  patient <- match(mrn, unique(mrn))
  once <- function(common) replace(sample(common, n, TRUE), sample(n, 60), paste0("SECRET", 1:60))
  y <- stats::runif(n) < 0.06
  marks <- 1000 * stats::runif(150) + 1 / 7
  data.frame(
    mrn = mrn,
    name = paste0("SECRETname", (patient + 1) %/% 2),
    job = factor(once(c("cook", "clerk", "nurse"))),
    note = once(c("fine", "tired")),
    rank = ordered(once(c("low", "high"))),
    income = marks[patient],
    x = stats::rnorm(n, y) * ifelse(seq_len(n) == 9, 1e5, 1),
    y = factor(y)
  )
}

# The marks that can be found in the saved bytes, in either byte order.
found_in <- function(fit, data) {
  bytes <- serialize(fit, NULL)
  values <- c(unique(data$income), data$x)
  held <- lapply(c("big", "little"), function(endian) {
    lapply(0:7, function(skip) {
      readBin(bytes[-(0:skip + 1)], "double", length(bytes), endian = endian)
    })
  })
  c(
    grepRaw("SECRET[a-z0-9]*", bytes, value = TRUE, all = TRUE),
    as.list(intersect(values, unlist(held)))
  )
}

test_that("no marked name or value is saved, through any interface", {
  for (package in c("recipes", "parsnip", "mlr3")) {
    skip_if_not_installed(package)
  }
  lgr::get_logger("mlr3")$set_threshold("warn")
  for (seed in 1:3) {
    withr::local_seed(seed)
    data <- marked_table()
    source <- transform(
      marked_table(),
      name = paste0(name, "b"),
      job = "cook",
      note = "fine",
      rank = "low"
    )
    fit <- function(...) tlnp(..., cluster = "mrn", alpha = 0.2)
    recipe <- recipes::recipe(y ~ ., data) |>
      recipes::step_mutate(centred = x - mean(data$x), code = as.numeric(rank)) |>
      recipes::step_dummy(job, note, name, rank)
    spec <- parsnip::set_engine(np_detector(alpha = 0.2), "tlnp", cluster = "mrn")
    learner <- mlr3::lrn("classif.tlnp", cluster = "mrn", alpha = 0.2)
    fits <- suppressWarnings(suppressMessages(list(
      dot = fit(y ~ ., data, source),
      terms = fit(y ~ x * job + income:note + name:x + as.numeric(job) + I(rank > "high"), data),
      table = fit(y ~ I(x - mean(data$x)) + I(income / with(data, sd(income))), data),
      groups = fit(
        y ~ x,
        transform(data, name = ifelse(grepl("[05]$", name), name, "most")),
        by = "name"
      ),
      loose = fit(y ~ ., data, control = tlnp_control(min_level_count = 1), method = "paper"),
      xy = do.call(fit, list(data[-8], data$y)),
      recipe = fit(recipe, data),
      parsnip = parsnip::fit(spec, y ~ ., data)$fit,
      mlr3 = learner$train(mlr3::as_task_classif(data, target = "y"))$model
    )))
    later <- marked_table()
    fits$moved <- suppressWarnings(suppressMessages(tlnp_recalibrate(fits$dot, new_data = later)))
    fits$tracked <- suppressWarnings(tlnp_track(fits$dot, later))$detector
    for (name in names(fits)) {
      expect_equal(found_in(fits[[name]], rbind(data, later)), list(), info = name)
      expect_no_match(printed(fits[[name]]), "Rows may be read")
    }
  }
  expect_length(found_in(data, data)[1:2], 2)
})

test_that("a rare level of an ordered factor keeps its place and its text", {
  withr::local_seed(1)
  data <- gaussian_rows(1500, 100)
  data$pain <- ordered(replace(1 + (stats::runif(1600) < 0.2 + data$y / 2), 1, 9), c(1, 2, 9, 10))
  new <- data.frame(X1 = 0, pain = c("1", "2", "9", "10"))
  control <- tlnp_control(scaling = "standard")
  steps <- function(formula) {
    fit <- tlnp(formula, data, model = model_linear(), control = control)
    scores <- expect_silent(scores_of(fit, new))
    diff(scores) / diff(scores)[1]
  }
  expect_equal(steps(y ~ pain), c(1, 1, 1), tolerance = 1e-4)
  expect_equal(steps(y ~ as.numeric(pain)), c(1, 1, 1), tolerance = 1e-4)
  expect_equal(steps(y ~ as.numeric(as.character(pain))), c(1, 7, 1), tolerance = 1e-4)
})

test_that("a fit says so where rows can be read from it", {
  rows <- few_rows()
  says <- function(part, x = y ~ ., ...) {
    expect_message(fit <- seeded(tlnp(x, rows$target, ...)), part, fixed = TRUE)
    expect_match(
      printed(fit),
      paste("Rows may be read from this detector, through", part),
      fixed = TRUE
    )
  }
  says("model_kernel()", model = model_kernel(5))
  neighbours <- model_custom(function(x, y, weights) x, function(object, x) x[, 1])
  says("model_custom()", model = neighbours)
  share <- stats::ecdf(rows$test$x1)
  says("share(x1)", y ~ share(x1))
  skip_if_not_installed("recipes")
  says("step_impute_knn()", recipes::step_impute_knn(recipes::recipe(y ~ ., rows$target), x1))
})

test_that("a term keeps each helper's own values, and none that it does not need", {
  rows <- few_rows()
  table <- rows$test
  shifter <- function(by) function(x) abs(x - by)
  left <- shifter(-1)
  right <- shifter(2)
  halve <- function(x, times = 2) {
    table <- x / 2
    if (times > 1) halve(table, times - 1) else table
  }
  fit <- function(formula, data) seeded(tlnp(formula, data, model = model_linear()))
  by_hand <- lapply(rows, transform, a = abs(x1 + 1), b = abs(x1 - 2), c = x2 / 4)
  made <- expect_silent(fit(y ~ left(x1) + right(x1) + halve(x2), rows$target))
  expect_equal(
    score_in_new_process(made, rows$test),
    scores_of(fit(y ~ a + b + c, by_hand$target), by_hand$test)
  )
})

test_that("a recipe's steps get rare labels as they are, up to one that would keep them", {
  skip_if_not_installed("recipes")
  withr::local_seed(1)
  data <- gaussian_rows(1500, 60)
  data$code <- ifelse(data$y == 1, paste0("250.", 1:1560), sample(c("401", "428"), 1560, TRUE))
  data$code[1] <- "250"
  data$code <- factor(data$code)
  recipe <- recipes::recipe(y ~ X1 + code, data)
  fit <- function(recipe) suppressMessages(tlnp(recipe, data, model = model_linear()))
  marked <- recipes::step_mutate(
    recipe,
    found = substr(code, 1, 3) == "250",
    up = factor(paste0("SECRET", code))
  )
  detector <- fit(recipes::step_dummy(marked, code, up))
  expect_equal(suppressWarnings(training_errors(detector, data))$type2, 0)
  expect_length(grepRaw("250[.]", serialize(detector, NULL)), 0)
  expect_s3_class(fit(recipes::step_other(recipe, code, threshold = 2)), "tlnp")
})

test_that("a helper keeps the part of a table that it reads, and a list of names is announced", {
  data <- seeded(transform(few_rows()$target, name = paste0("SECRET", 1:430)))
  fit <- function(formula) seeded(tlnp(formula, data, model = model_linear()))
  centre <- function(x) {
    middle <- mean(data$x1)
    x - middle
  }
  cap <- 1
  capped <- Vectorize(function(x) min(x, cap))
  twice <- function(x) 2 * x
  made <- expect_silent(fit(y ~ centre(x1) + capped(x2) + sapply(x3, "twice")))
  expect_length(grepRaw("SECRET", serialize(made, NULL)), 0)
  expect_identical(score_in_new_process(made, data), scores_of(made, data))
  some <- data[1:20, ]
  listed <- function(name) name %in% some$name
  expect_message(fit(y ~ x1 + listed(name)), "through listed(name)", fixed = TRUE)
})
