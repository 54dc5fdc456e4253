rows <- few_rows()

expect_opens_whole <- function(case, data) {
  for (type in names(case$predictions)) {
    expect_equal(predict(case$fit, data, type), case$predictions[[type]], tolerance = 1e-5)
  }
  stated <- names(case$glance)
  if (case$fit$format == 1 && case$glance$method == "constrained") {
    # Its miss rate was that at alpha, and not at its own threshold.
    stated <- stated[!startsWith(stated, "miss_rate")]
  }
  expect_equal(glance(case$fit)[stated], case$glance[stated])
  expect_match(printed(summary(case$fit)), "uarantee")
  trains_in_r <- any(lengths(case$fit$custom) > 0)
  for (type in c("scores", "transfer", if (!trains_in_r) "loss")) {
    built <- ggplot2::ggplot_build(autoplot(case$fit, type))
    expect_gt(max(vapply(built$data, nrow, 0)), 0)
  }
  looser <- tlnp_recalibrate(case$fit, alpha = 0.3)
  moved <- scores_of(looser, data) - scores_of(case$fit, data)
  expect_gt(min(moved), 0)
  expect_lte(length(unique(round(moved, 7))), max(1, lengths(case$fit$calibration$groups)))
  expect_identical(looser$format, format_version)
}

test_that("a fit of each released format opens whole and scores as it did", {
  for (version in seq_len(format_version)) {
    saved <- readRDS(test_path("fixtures", paste0("format-", version, ".rds")))
    for (case in c(saved$cases, if (tlnp_has_torch()) saved$torch_cases)) {
      expect_opens_whole(case, saved$data)
    }
  }
})

test_that("so does one with terms, a recipe, a domain or no guarantee", {
  skip_if_not_installed("recipes")
  for (version in seq_len(format_version)) {
    saved <- readRDS(test_path("fixtures", paste0("format-", version, "-inputs.rds")))
    for (case in saved$cases) {
      expect_opens_whole(case, saved$data)
    }
  }
})

test_that("a fit saved as text scores the same", {
  as_text <- function(fit) {
    path <- withr::local_tempfile()
    saveRDS(fit, path, ascii = TRUE)
    readRDS(path)
  }
  fit <- fit_rows(rows)
  for (type in c("score", "p_value", "prob")) {
    expect_identical(predict(as_text(fit), rows$target, type), predict(fit, rows$target, type))
  }
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  old <- saved$cases[[2]]$fit
  expect_equal(scores_of(as_text(old), saved$data), scores_of(old, saved$data))
  old$detector$threshold <- 0
  expect_error(predict(old, saved$data), "damaged")
})

test_that("a term from an attached package works where that is not attached", {
  withr::local_package("splines")
  formula <- y ~ ns(x1, 3) + ns(x2, 2):x3
  environment(formula) <- globalenv()
  fit <- tlnp(formula, rows$target, model = model_linear())
  expect_identical(score_in_new_process(fit, rows$test), scores_of(fit, rows$test))
})

test_that("a fit made beside large objects is small, and scores the same in a new process", {
  fit_inside <- function(interface) {
    ballast <- stats::runif(1e6)
    shift <- 2
    bend <- function(x) abs(x + shift)
    data <- rows$target
    switch(
      interface,
      formula = tlnp(y ~ ., data, model = model_linear()),
      terms = tlnp(y ~ x1 + bend(x2), data, model = model_linear()),
      values = do.call(tlnp, list(y ~ ., cbind(data, extra = 1), model = model_linear())),
      xy = tlnp(data[1:4], data$y, model = model_linear()),
      custom = tlnp(
        y ~ .,
        data,
        model = model_custom(function(...) 1, function(object, x) bend(x[, 1]))
      ),
      recipe = tlnp(
        recipes::step_mutate(
          recipes::step_normalize(recipes::recipe(y ~ ., data), x1),
          x2 = bend(x2)
        ),
        data,
        model = model_linear()
      )
    )
  }
  test <- cbind(rows$test, extra = 1)
  for (interface in c(
    "formula",
    "terms",
    "values",
    "xy",
    "custom",
    if (rlang::is_installed("recipes")) "recipe"
  )) {
    fit <- fit_inside(interface)
    expect_lt(length(serialize(fit, NULL)), 3e5)
    expect_identical(score_in_new_process(fit, test), scores_of(fit, test))
  }
})

# Every way to drop, shorten, retype or change one part of a list.
damaged_copies <- function(x) {
  own <- list(
    NULL,
    "text",
    list(),
    if (is.atomic(x)) rev(x[-1]),
    if (is.numeric(x)) x + 1e3,
    if (is.numeric(x)) -x - 1
  )
  if (is.raw(x)) {
    own <- c(own, list(!x))
  }
  if (!is.list(x)) {
    return(own)
  }
  inner <- lapply(utils::head(seq_along(x), 20), function(i) {
    lapply(damaged_copies(x[[i]]), function(part) replace(x, i, list(part)))
  })
  c(own, do.call(c, inner))
}

test_that("a damaged fit is an error, and never a crash even with its checksum mended", {
  models <- list(model_mlp(2), model_boost(2), model_kernel(3), model_quadratic())
  for (model in models) {
    fit <- fit_rows(rows, method = "target_np", model = model)
    opened <- open_fit(fit)
    copies <- Filter(
      function(x) is.list(x) && !identical(x, opened[exact_fields]),
      damaged_copies(opened[exact_fields])
    )
    refused <- vapply(
      Filter(function(x) length(x) == length(exact_fields), copies),
      function(parts) {
        fit[exact_fields] <- rapply(parts, doubles_to_bytes, how = "replace")
        refusal <- tryCatch(predict(fit, rows$test[1:3, ]), tlnp_error_format = function(error) {
          "refused"
        })
        fit$checksum <- core_checksum(unclass(fit)[exact_fields])
        try(suppressWarnings(predict(fit, rows$test[1:3, ])), silent = TRUE)
        identical(refusal, "refused")
      },
      NA
    )
    expect_gt(length(refused), 100)
    expect_true(all(refused))
  }
})

test_that("a fit of a newer format asks for a newer package", {
  fit <- fit_rows(rows)
  fit$format <- format_version + 1L
  expect_error(predict(fit, rows$test), "newer version")
  expect_error(summary(structure(list(), class = "tlnp")), "damaged")
})
