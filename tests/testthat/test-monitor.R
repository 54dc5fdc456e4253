rows <- few_rows(3000, 40, n_test = 4800)
rows <- each_frame(rows, function(frame) {
  transform(
    frame,
    kind = sample(c("a", "b", "c"), nrow(frame), TRUE, 3:1),
    on = stats::runif(nrow(frame)) < 0.9
  )
})
fit <- fit_rows(rows, model = quick_models)
stream <- transform(rows$test[1:4800, ], month = rep(1:8, each = 600))

late <- function(...) {
  rbind(stream[stream$month < 5, ], transform(stream[stream$month >= 5, ], ...))
}

test_that("an unchanged stream gives no alarm, and says how likely one is", {
  watched <- tlnp_monitor(fit, stream, period = "month")
  expect_equal(watched$month, 1:8)
  expect_identical(watched$alarm, logical(8))
  expect_equal(watched$flagged, as.vector(tapply(scores_of(fit, stream) > 0, stream$month, mean)))
  expect_true(all(
    watched$flagged_lower < watched$flagged & watched$flagged < watched$flagged_upper
  ))
  expect_match(printed(watched), "at most 5%")
  expect_no_error(ggplot2::ggplot_build(autoplot(watched)))
})

test_that("each kind of fault is caught at once, and its column is named", {
  faults <- list(
    "x2: more missing" = late(x2 = NA),
    "x2: stuck" = late(x2 = 0.3),
    "x2: distribution changed" = late(x2 = 1.8 * x2 + 32),
    "kind: distribution changed" = late(kind = c(a = "c", b = "b", c = "a")[kind]),
    "kind: more missing" = late(kind = replace(kind, x3 > 1, NA)),
    "on: distribution changed" = late(on = x4 > 0)
  )
  for (reason in names(faults)) {
    watched <- tlnp_monitor(fit, faults[[reason]], period = "month")
    expect_identical(watched$alarm, 1:8 >= 5)
    expect_identical(unique(watched$columns[5:8]), list(sub(":.*", "", reason)))
    expect_match(watched$reason[5], reason, fixed = TRUE)
    expect_equal(nrow(ggplot2::layer_data(autoplot(watched), 3)), 8)
  }
})

test_that("the flagged share is tested in both directions", {
  expect_match(tlnp_monitor(fit, late(x1 = x1 + 1), "month")$reason[5], "flagged share rose")
  expect_match(tlnp_monitor(fit, late(x1 = x1 - 3), "month")$reason[5], "flagged share fell")
})

test_that("abnormal rows at their usual share are no change, and more of them are", {
  abnormal <- rows$test[rows$test$y == "abnormal", ]
  mixed <- function(count) {
    rbind(rows$test[1:(3000 - count), ], abnormal[seq_len(count), ])[seeded(sample(3000)), ]
  }
  expect_false(tlnp_monitor(fit, mixed(40))$alarm)
  expect_true(tlnp_monitor(fit, mixed(600), prevalence = c(0, 0.02))$alarm)
  expect_true(tlnp_monitor(fit, mixed(1500))$alarm)
  expect_false(tlnp_monitor(fit, mixed(600), prevalence = 0.2)$alarm)
})

test_that("a period depends neither on later ones nor on how the columns are stored", {
  broken <- late(x2 = NA)
  whole <- tlnp_monitor(fit, broken, "month")
  expect_equal(tlnp_monitor(fit, broken[broken$month <= 6, ], "month"), whole[1:6, ])
  stored <- transform(
    broken,
    x1 = as.character(x1),
    kind = factor(kind),
    on = as.integer(on),
    y = NULL
  )
  expect_equal(tlnp_monitor(fit, stored, "month"), whole)
  named <- transform(broken, month = month.name[month])
  expect_equal(tlnp_monitor(fit, named, "month")$month, month.name[1:8])
  dated <- transform(broken, month = sprintf("2024-%02d", month))[4800:1, ]
  expect_equal(tlnp_monitor(fit, dated, "month")$alarm, whole$alarm)
})

test_that("dependent streams seldom warn, whether or not the fit knew of it", {
  series <- function(n) {
    x <- replicate(3, as.vector(stats::filter(stats::rnorm(n, sd = sqrt(0.19)), 0.9, "recursive")))
    y <- stats::runif(n) < 0.01
    data.frame(x + y, y = y, step = seq_len(n), period = ceiling(seq_len(n) / 600))
  }
  warned <- vapply(
    1:20,
    function(seed) {
      withr::local_seed(seed)
      training <- if (seed %% 2 == 0) series(3000) else series(30000)[sample(30000, 3000), ]
      fit <- suppressMessages(tlnp(y ~ X1 + X2 + X3, training, model = model_linear()))
      any(tlnp_monitor(fit, series(7200), "period")$alarm)
    },
    NA
  )
  expect_lte(sum(warned), 2)
})

test_that("many equally common labels give no false warning, and a new one gives a true one", {
  labelled <- function(frame) transform(frame, shop = paste0("s", sample(60, nrow(frame), TRUE)))
  for (seed in 1:5) {
    withr::local_seed(seed)
    shops <- tlnp(y ~ x1 + shop, labelled(rows$target), model = model_linear())
    expect_false(tlnp_monitor(shops, labelled(stream))$alarm)
  }
  opened <- transform(labelled(stream), shop = replace(shop, x2 > 1, "new"))
  expect_identical(suppressWarnings(tlnp_monitor(shops, opened))$columns, list("shop"))
})

test_that("two shares are compared about as Fisher's test does", {
  for (counts in list(
    c(60, 600, 100, 2400),
    c(8, 600, 0, 1600),
    c(5, 600, 100, 2400),
    c(330, 600, 800, 1600)
  )) {
    table <- cbind(counts[c(1, 3)], counts[c(2, 4)] - counts[c(1, 3)])
    z <- core_share_difference(counts[1] / counts[2], counts[2], counts[3] / counts[4], counts[4])
    exact <- stats::fisher.test(table, alternative = if (z > 0) "greater" else "less")$p.value
    expect_equal(abs(z), stats::qnorm(exact, lower.tail = FALSE), tolerance = 0.05)
  }
})

test_that("after a recalibration, the fresh rows are the reference", {
  moved <- transform(stream, x2 = x2 + 2)
  expect_true(all(tlnp_monitor(fit, moved, "month")$alarm))
  mended <- tlnp_recalibrate(fit, new_data = moved[moved$month <= 3, ])
  expect_false(any(tlnp_monitor(mended, moved[moved$month > 3, ], "month")$alarm))
})

test_that("a fit of format 1 has its flags watched, and one with no guarantee its columns", {
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  far <- transform(saved$data[rep(seq_len(nrow(saved$data)), 10), ], x1 = x1 + 9)
  expect_match(tlnp_monitor(saved$cases[[1]]$fit, far)$reason, "^flagged share rose")
  loose <- fit_rows(rows, model = model_linear(), delta = NULL)
  expect_identical(tlnp_monitor(loose, late(x2 = NA), "month")$alarm, 1:8 >= 5)
})

test_that("the reference holds no rare label", {
  named <- transform(rows$target, kind = replace(kind, 1:4, "Jane Roe"))
  reference <- open_fit(seeded(tlnp(y ~ ., named, model = model_linear())))$reference
  expect_setequal(reference$columns$kind$typical, c("a", "b", "c"))
})

test_that("bad streams get an error that names the cause", {
  expect_error(tlnp_monitor(fit, stream, "week"), "week", class = "tlnp_error_columns")
  expect_error(tlnp_monitor(fit, late(month = NA), "month"), "missing values", class = "tlnp_error")
  expect_error(tlnp_monitor(fit, stream[0, ]), "no rows", class = "tlnp_error")
  expect_error(tlnp_monitor(fit, stream[-1]), "x1", class = "tlnp_error_columns")
  expect_error(tlnp_monitor(fit, stream, prevalence = 1:3 / 9), "prevalence", class = "tlnp_error")
  expect_identical(tlnp_monitor(fit, stream[1:5, ], "x1")$alarm, logical(5))
})
