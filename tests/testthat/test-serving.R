rows <- each_frame(few_rows(), function(frame) {
  n <- nrow(frame)
  frame$x2[stats::runif(n) < 0.1] <- NA
  transform(
    frame,
    day = as.Date("2020-01-01") + sample(300, n, TRUE),
    ward = sample(c("a", "b"), n, TRUE)
  )
})
fit <- seeded(tlnp(y ~ x1 + x2 + day + ward, rows$target, rows$source))

test_that("a detector is pinned and read back with vetiver", {
  skip_if_not_installed("vetiver")
  board <- pins::board_folder(withr::local_tempdir())
  model <- vetiver::vetiver_model(fit, "detector")
  expect_equal(
    vapply(model$prototype, class, ""),
    c(x1 = "numeric", x2 = "numeric", day = "Date", ward = "character")
  )
  expect_true("tlnp" %in% model$metadata$required_pkgs)
  suppressMessages(vetiver::vetiver_pin_write(board, model))
  read <- vetiver::vetiver_pin_read(board, "detector")
  expect_identical(predict(read, rows$test, type = "score"), predict(fit, rows$test, "score"))
})

test_that("a plumber service scores a JSON row with a gap and a date as predict() does", {
  for (package in c("vetiver", "plumber", "curl")) {
    skip_if_not_installed(package)
  }
  skip_unless_installed_copy()
  port <- withr::with_preserve_seed(httpuv::randomPort(host = "127.0.0.1"))
  service <- callr::r_bg(
    function(model, port) {
      api <- vetiver::vetiver_api(plumber::pr(), model, type = "score")
      plumber::pr_run(api, host = "127.0.0.1", port = port, docs = FALSE)
    },
    list(vetiver::vetiver_model(fit, "detector"), port)
  )
  withr::defer(service$kill())
  post <- function(json) {
    handle <- curl::new_handle(postfields = json, noproxy = "*")
    curl::handle_setheaders(handle, "Content-Type" = "application/json")
    reply <- curl::curl_fetch_memory(sprintf("http://127.0.0.1:%d/predict", port), handle)
    jsonlite::fromJSON(rawToChar(reply$content))
  }
  deadline <- Sys.time() + 60
  while (
    inherits(try(post("[]"), silent = TRUE), "try-error") &&
      Sys.time() < deadline &&
      service$is_alive()
  ) {
    Sys.sleep(0.1)
  }

  expected <- scores_of(fit, data.frame(x1 = 0.5, x2 = NA, day = as.Date("2020-03-01"), ward = "b"))
  for (gap in c('"x2": null, ', '"x2": "NA", ', "")) {
    row <- paste0('{"x1": 0.5, ', gap, '"day": "2020-03-01", "ward": "b"}')
    expect_equal(post(paste0("[", row, "]"))$.pred_score, expected, tolerance = 1e-12)
    expect_equal(post(row)$.pred_score, expected, tolerance = 1e-12)
  }
  expect_named(post('[{"x1": 0.5, "x2": 1, "day": "2020-03-01", "Ward": "b"}]')[1], "error")
})

test_that("DALEX and kernelshap explain its score", {
  score <- function(fit, rows) predict(fit, rows, type = "score")$.pred_score
  columns <- c("x1", "x2", "day", "ward")
  normal <- stats::na.omit(rows$test[1:40, columns])
  live <- stats::na.omit(rows$test[400:390, columns])[1, ]
  rise <- score(fit, live) - mean(score(fit, normal))
  skip_if_not_installed("kernelshap")
  shap <- kernelshap::kernelshap(fit, live, normal, pred_fun = score, verbose = FALSE)
  expect_equal(sum(shap$S), rise)
  skip_if_not_installed("DALEX")
  explainer <- DALEX::explain(fit, normal, predict_function = score, verbose = FALSE)
  parts <- DALEX::predict_parts(explainer, live)
  expect_equal(sum(parts$contribution[parts$variable_name %in% columns]), rise)
})
