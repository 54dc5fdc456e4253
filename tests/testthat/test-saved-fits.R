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
  said <- if (is.na(case$glance$delta)) {
    "No guarantee [(]delta"
  } else {
    "Guarantee [(](exact|approximate)"
  }
  expect_match(printed(summary(case$fit)), said)
  trains_in_r <- any(lengths(case$fit$custom) > 0)
  for (type in c("scores", "transfer", if (!trains_in_r) "loss")) {
    built <- ggplot2::ggplot_build(autoplot(case$fit, type))
    expect_gt(max(vapply(built$data, nrow, 0)), 0)
  }
  looser <- tlnp_recalibrate(case$fit, alpha = 0.3)
  moved <- scores_of(looser, data) - scores_of(case$fit, data)
  expect_gt(min(moved), 0)
  expect_lte(
    length(unique(round(moved, 7))),
    max(1, lengths(open_fit(case$fit)$calibration$groups))
  )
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

test_that("so does one of release 0.2.0 with label rates, interactions, a matrix or tracking", {
  saved <- readRDS(test_path("fixtures", "format-2-derived.rds"))
  suppressWarnings(
    for (case in saved$cases) {
      for (type in names(case$predictions)) {
        expect_equal(
          predict(case$fit, saved$data, type),
          case$predictions[[type]],
          tolerance = 1e-12
        )
      }
      expect_match(printed(summary(case$fit)), case$predictors, fixed = TRUE)
    }
  )
  fit <- saved$cases[[1]]$fit
  expect_match(printed(summary(fit)), "one-class score also flags")
  far <- replace(saved$data[1, ], "x3", -1e4)
  expect_equal(unique(tlnp_importance(fit, far, rows = 1)$basis), "one-class score")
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

test_that("a change to any saved byte is refused", {
  fit <- seeded(tlnp(y ~ scale(x1) + x2, rows$target, model = model_linear()))
  for (field in sealed_fields) {
    for (at in seeded(sample(length(fit[[field]]), 5))) {
      edited <- fit
      edited[[field]][at] <- !fit[[field]][at]
      expect_error(summary(edited), "damaged", class = "tlnp_error_format")
    }
    expect_error(predict(replace(fit, field, NULL), rows$test), class = "tlnp_error_format")
  }
  old <- readRDS(test_path("fixtures", "format-2.rds"))$cases[[1]]$fit
  old$preprocessor$width <- "wide"
  expect_error(summary(old), "damaged", class = "tlnp_error_format")
})

test_that("a damaged program never crashes, even with its checksum mended", {
  models <- list(model_mlp(2), model_boost(2), model_kernel(3), model_quadratic())
  for (model in models) {
    opened <- open_fit(fit_rows(rows, method = "target_np", model = model))
    refused <- vapply(
      damaged_copies(opened$program),
      function(program) {
        fit <- seal_fit(replace(opened, "program", list(program)))
        inherits(try(suppressWarnings(predict(fit, rows$test[1:3, ])), silent = TRUE), "try-error")
      },
      NA
    )
    expect_gt(sum(refused), 100)
  }
})

test_that("a fit of a newer format asks for a newer package", {
  fit <- fit_rows(rows)
  fit$format <- format_version + 1L
  expect_error(predict(fit, rows$test), "newer version")
  expect_error(summary(structure(list(), class = "tlnp")), "damaged")
})
