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

# A function that posts JSON to a service of the fit, in a process that has loaded only vetiver.
local_service <- function(fit, frame = parent.frame()) {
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
  withr::defer(service$kill(), frame)
  post <- function(json) {
    handle <- curl::new_handle(postfields = json, noproxy = "*")
    curl::handle_setheaders(handle, "Content-Type" = "application/json")
    reply <- curl::curl_fetch_memory(sprintf("http://127.0.0.1:%d/predict", port), handle)
    c(jsonlite::fromJSON(rawToChar(reply$content)), status = reply$status_code)
  }
  deadline <- Sys.time() + 60
  while (is.null(quietly(post("[]"))) && Sys.time() < deadline && service$is_alive()) {
    Sys.sleep(0.1)
  }
  post
}

# The call in ?tlnp_vetiver.
exact_json <- function(rows) {
  rows[] <- lapply(rows, function(x) if (is.numeric(x)) sprintf("%.17g", x) else x)
  jsonlite::toJSON(rows, na = "null", time_format = "%FT%H:%M:%OS6%z")
}

test_that("a service scores a row as predict() does, and names a key that it cannot place", {
  post <- local_service(fit)
  expected <- scores_of(fit, data.frame(x1 = 0.5, x2 = NA, day = as.Date("2020-03-01"), ward = "b"))
  for (gap in c('"x2": null, ', '"x2": "NA", ', "", '"x3": 7, ')) {
    row <- paste0('{"x1": 0.5, ', gap, '"day": "2020-03-01", "ward": "b"}')
    expect_equal(post(paste0("[", row, "]"))$.pred_score, expected, tolerance = 1e-12)
    expect_equal(post(row), list(.pred_score = expected, status = 200), tolerance = 1e-12)
  }
  whole <- '{"x1": 0.5, "x2": 1, "day": "2020-03-01", "ward": "b", "ticket": 1}'
  two <- function(from, to) post(sprintf("[%s, %s]", whole, sub(from, to, whole, fixed = TRUE)))
  expect_equal(two('"x2": 1, ', "")$.pred_score[2], expected)
  for (key in c("Ward", "Name of the ward [text]")) {
    expect_equal(two("ward", key)$status, 400)
    expect_match(
      two("ward", key)$message,
      paste0('Row 2 lacks "ward", and has "', key),
      fixed = TRUE
    )
  }
  expect_match(two('"b"', '"z"')$.warning, 'not seen in training.*"z"')
  expect_match(two("0.5", '"half"')$message, '"x1".*"half"')
  for (json in c(
    "[1, 2]",
    '{"x1": [1, 2], "ward": "b"}',
    '{"x1": 1, "x1": 2}',
    '{"x3": 1}',
    '{"x1": {"a": 1}}'
  )) {
    expect_equal(post(json)$status, 400)
  }
})

test_that("a service reads every column by its schema", {
  skip_if_not_installed("hms")
  data <- each_frame(few_rows(900), function(frame) {
    transform(
      frame,
      tiny = ifelse(x1 > 2, Inf, x1 / 1e6),
      region = ifelse(x2 > 1, "NA", sample(c("EU", NA), nrow(frame), TRUE)),
      wait = as.difftime(x3 + 9, units = "hours"),
      clock = hms::hms(round(40000 + 3600 * x4)),
      at = .POSIXct(1.7e9 + 3599.75 * sample(900, nrow(frame), TRUE), "Asia/Tokyo"),
      shift = sample(2, nrow(frame), TRUE)
    )
  })
  formula <- y ~ tiny + region + wait + clock + I(as.POSIXlt(at)$hour)
  fit <- seeded(tlnp(formula, data$target, by = "shift", model = quick_models))
  post <- local_service(fit)
  sent <- transform(data$test, wait = as.double(wait))
  expect_equal(post(exact_json(sent))$.pred_score, scores_of(fit, data$test), tolerance = 1e-12)
  alone <- match("NA", sent$region)
  sent <- transform(sent[alone, ], clock = as.double(clock), at = format(at, "%FT%T+09:00"))
  expect_equal(post(exact_json(sent))$.pred_score, scores_of(fit, data$test)[alone])
  unseen <- post(exact_json(transform(sent, shift = 3)))
  expect_identical(unseen$.pred_score, NA)
  expect_match(unseen$.warning, "no threshold")
})

test_that("a service has the packages that terms, steps and custom models call", {
  for (package in c("vetiver", "recipes", "ranger", "lubridate")) {
    skip_if_not_installed(package)
  }
  required <- function(fit) vetiver::vetiver_model(fit, "detector")$metadata$required_pkgs
  weekday <- function(x) lubridate::wday(x)
  forest <- model_custom(
    function(x, y, weights) ranger::ranger(x = x, y = y, num.trees = 2, num.threads = 1),
    function(object, x) stats::predict(object, x, num.threads = 1)$predictions
  )
  fit <- suppressMessages(tlnp(y ~ x1 + weekday(day), rows$target, model = forest))
  expect_setequal(required(fit), c("tlnp", "lubridate", "ranger"))
  expect_equal(local_service(fit)(exact_json(rows$test))$.pred_score, scores_of(fit, rows$test))
  recipe <- recipes::step_mutate(recipes::recipe(y ~ x1 + day, rows$target), x = weekday(day))
  expect_contains(
    required(tlnp(recipe, rows$target, model = quick_models)),
    c("recipes", "lubridate")
  )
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
