rows <- few_rows()
with_x2 <- function(change, data = rows) {
  each_frame(data, function(frame) `[[<-`(frame, "x2", value = change(frame$x2)))
}

test_that("numbers and dates as text are an error that names the column and the conversion", {
  texts <- list(
    as.numeric = function(x) sub(".", ",", round(x, 2), fixed = TRUE),
    as.numeric = function(x) formatC(round(1e4 * x), format = "d", big.mark = ","),
    as.numeric = function(x) replace(as.character(x), 5, "?"),
    as.numeric = function(x) paste(round(100 + x, 2), "kg"),
    as.numeric = function(x) paste0("$", 100 + x),
    as.numeric = function(x) paste(sub(".", ",", round(100 + x, 2), fixed = TRUE), "\u20ac"),
    as.numeric = function(x) sub(".", ",", sprintf("%.3E", 100 + 9 * x), fixed = TRUE),
    as.numeric = function(x) sprintf(ifelse(x < 0, "($%.2f)", "$%.2f"), abs(x)),
    as.numeric = function(x) sprintf("4\u00a0%.0f,50 \u20ac", 500 + 50 * x),
    as.Date = function(x) sprintf("2020-W%02.0f", 1 + (100 * x) %% 51),
    as.numeric = function(x) paste("USD", round(900 + 100 * x)),
    as.numeric = function(x) paste0("R$ ", round(9 + x, 2)),
    as.numeric = function(x) sprintf("Ksh %.2f", 9 + x),
    as.Date = function(x) sprintf("%02.0f-%s-2020", 1 + (100 * x) %% 27, month.abb[1:2]),
    as.Date = function(x) sprintf("Tuesday, %s %.0f, 2020", month.name[3:4], 1 + (100 * x) %% 27),
    as.Date = function(x) sprintf("3/4/20 3:%02.0f %s", (100 * x) %% 59, c("AM", "PM")),
    as.Date = function(x) format(.POSIXct(1.7e9 + 1e7 * x), "%d/%m/%Y %H:%M")
  )
  for_each_interface(function(fit) {
    clean <- fit(rows$target)
    for (i in seq_along(texts)) {
      bad <- with_x2(texts[[i]])
      expect_error(
        fit(bad$target),
        paste0('(?s)"x2".*', names(texts)[i]),
        perl = TRUE,
        class = "tlnp_error_text_numbers"
      )
      expect_error(
        fit(rows$target, bad$source),
        '"x2" of `source`',
        class = "tlnp_error_text_numbers"
      )
      expect_error(
        predict(clean, bad$test),
        '"x2" of `new_data`',
        class = "tlnp_error_text_numbers"
      )
    }
  })
})

test_that("a factor is never refused, and text with few values is a category", {
  draw <- function(labels) function(x) sample(labels, length(x), TRUE)
  for_each_interface(function(fit) {
    for (labels in list(c(1:22, "X", "Y"), c(10115:10160, "unknown"), paste0(250:290, ".1"))) {
      data <- with_x2(function(x) factor(draw(labels)(x)))$target
      expect_message(detector <- fit(data), "looks like numbers")
      expect_true("x2" %in% predictors_of(detector))
    }
    for (labels in list(
      c("<50", ">=50"),
      c("1", "2", "?"),
      paste0("A", 1:30),
      paste("Ward", 1:30),
      paste("Market", 1:30),
      paste0(1:500, "-", LETTERS)
    )) {
      expect_silent(fit(with_x2(draw(labels))$target))
    }
  })
})

test_that("codes and flags score the same as numbers, text or factors", {
  codes <- with_x2(function(x) factor(c("007", "100000", "2.50")[1 + (x > 0) + (x > 1)]))
  flags <- with_x2(function(x) x > 1)
  for_each_interface(function(fit) {
    detector <- fit(codes$target, codes$source)
    as_numbers <- with_x2(function(x) as.numeric(as.character(x)), codes)
    expect_identical(
      expect_silent(scores_of(detector, as_numbers$test)),
      scores_of(detector, codes$test)
    )
    expect_identical(fit(codes$target, as_numbers$source)$program, detector$program)
    detector <- fit(flags$target)
    expect_identical(
      scores_of(detector, with_x2(as.character, flags)$test),
      scores_of(detector, flags$test)
    )
  })
})

test_that("labels that are invalid in the locale stay apart", {
  latin <- c(rawToChar(as.raw(c(0x63, 0xe9))), rawToChar(as.raw(c(0x63, 0xe8))))
  for (store in c(identity, function(x) {
    structure(match(x, latin), levels = latin, class = "factor")
  })) {
    data <- each_frame(rows, function(frame) {
      data.frame(
        x = frame$x1 > 9,
        noise = stats::runif(nrow(frame)),
        town = store(latin[frame$y]),
        y = frame$y
      )
    })
    for_each_interface(function(fit) {
      expect_message(fitted <- fit(data$target), 'Check "town"')
      expect_equal(expect_silent(tlnp_evaluate(fitted, data$test))$type2, 0)
    })
  }
})

test_that("the target's labels, and its abnormal rows', are kept first", {
  withr::local_seed(1)
  draw <- function(n, labels, y) data.frame(code = sample(paste0("c", labels), n, TRUE), y = y)
  source <- rbind(draw(20000, 101:800, 0), draw(2000, 101:800, 1))
  target <- function() rbind(draw(2000, 4:100, 0), draw(50, 1:3, 1))
  fit <- suppressMessages(tlnp(y ~ ., target(), source, model = model_linear()))
  expect_lt(tlnp_evaluate(fit, target())$matched_type2, 0.1)
  target <- function() rbind(draw(30000, 11:1000, 0), draw(60, 1:10, 1))
  expect_lt(
    suppressWarnings(tlnp_evaluate(
      suppressMessages(tlnp(y ~ ., target(), model = model_linear())),
      target()
    ))$matched_type2,
    0.2
  )
})

test_that("no name is saved in a fit", {
  data <- seeded(transform(
    few_rows(2000, 40)$target,
    name = sample(c(paste0("Person", 1:2020), rep("", 20))),
    pair = sample(rep(paste0("Person", 1:1020), 2))
  ))
  holds_name <- function(fit) length(grepRaw("Person[0-9]", serialize(fit, NULL))) > 0
  for_each_interface(function(fit) {
    expect_false(holds_name(detector <- fit(data)))
    expect_silent(predict(detector, data))
  })
  data$id <- factor(seeded(sample(paste0("Person", 1:200), 2040, TRUE)))
  recipe <- recipes::step_normalize(
    recipes::update_role(recipes::recipe(y ~ ., data), id, new_role = "id"),
    x1
  )
  expect_false(holds_name(tlnp(recipe, data, model = model_linear())))
})

test_that("sources that share no label with the target are named", {
  sites <- lapply(c(t = "t", north = "north", south = "south"), function(site) {
    cbind(
      few_rows(seed = nchar(site) + (site == "south"))$target,
      site = site,
      ward = paste0(site, 1:2)
    )
  })
  expect_message(
    tlnp(y ~ ., do.call(rbind, sites), domain = "site", target = "t", model = model_linear()),
    '"north" and "south"'
  )
})

through_file <- function(frame, more = character(), ...) {
  lines <- utils::capture.output(utils::write.csv(frame, row.names = FALSE, na = ""))
  utils::read.csv(text = c(lines, more), ...)
}

test_that("a blank label scores the same when a file gives it back as a gap", {
  for (gaps in list("", c("", NA))) {
    data <- with_x2(function(x) ifelse(x > 1, sample(gaps, length(x), TRUE), "filled"))
    blank <- data$test[data$test$x2 %in% "", ]
    expect_type(through_file(blank)$x2, "logical")
    expect_same <- function(fit) {
      expect_equal(expect_silent(scores_of(fit, through_file(blank))), scores_of(fit, blank))
    }
    expect_same(seeded(tlnp(y ~ x1 + nzchar(x2) + x2:x3, data$target)))
    for_each_interface(function(fit) expect_same(fit(data$target)))
  }
})

test_that("a spreadsheet's empty rows change nothing", {
  data <- seeded(transform(
    rows$target[sample(430), ],
    row = 1:430,
    w = 1 + (x3 > 0),
    site = "here",
    day = format(.Date(18000 + sample(300, 430, TRUE)))
  ))
  for (factors in c(FALSE, TRUE)) {
    scores <- lapply(list(character(), rep(",,,,,,,,", 40)), function(empty) {
      file <- through_file(data, empty, stringsAsFactors = factors)
      fit <- suppressMessages(interfaces$formula(
        file,
        weights = "w",
        time = "day",
        domain = "site",
        target = "here"
      ))
      expect_equal(suppressMessages(training_errors(fit, file))$n_normal, 400)
      scores_of(fit, rows$test)
    })
    expect_identical(scores[[2]], scores[[1]])
  }
  marked <- transform(rows$target, y = ifelse(y == "abnormal", "x", ""))
  expect_equal(glance(interfaces$formula(marked))$n_abnormal, 30)
})

test_that("an accent is one label in either of its forms", {
  forms <- c("caf\u00e9", "cafe\u0301")
  spelt <- function(pick) {
    each_frame(rows, function(frame) {
      spell <- function(chosen) ifelse(chosen, pick(nrow(frame)), "tea")
      transform(frame, x2 = spell(x2 > 0), y = spell(y == "abnormal"), g = spell(x3 > 0))
    })
  }
  mixed <- spelt(function(n) sample(forms, n, TRUE))
  clean <- spelt(function(n) forms[2])
  for_each_interface(function(fit) {
    fits <- lapply(list(mixed, clean), function(data) fit(data$target, data$source, by = "g"))
    expect_identical(
      expect_silent(scores_of(fits[[1]], clean$test)),
      scores_of(fits[[2]], mixed$test)
    )
    expect_setequal(levels(predict(fits[[2]], mixed$test)$.pred_class), clean$test$y)
    expect_equal(tlnp_evaluate(fits[[2]], mixed$test), tlnp_evaluate(fits[[2]], clean$test))
  })
})

test_that("midnight's group is the same however R spells it", {
  data <- each_frame(few_rows(800), function(frame) {
    transform(frame, shift = .POSIXct(86400 * 18000 + 43200 * (x4 > 0), "UTC"))
  })
  fit <- seeded(tlnp(y ~ x1 + x2, data$target, by = "shift", model = model_linear()))
  expected <- scores_of(fit, data$test)
  night <- data$test$x4 <= 0
  expect_identical(expect_silent(scores_of(fit, data$test[night, ])), expected[night])
  for (spelling in c("2019-04-14", "2019-04-14 00:00:00")) {
    opened <- open_fit(fit)
    opened$calibration$groups$shift[1] <- spelling
    expect_identical(expect_silent(scores_of(seal_fit(opened), data$test)), expected)
  }
})

test_that("empty rows change nothing where no outcome marks them, either", {
  padded <- function(frame) through_file(frame, rep(strrep(",", ncol(frame) - 1), 90))
  normal <- rows$test[1:200, 1:4]
  results <- lapply(list(through_file, padded), function(file) {
    suppressMessages({
      fit <- seeded(tlnp(y == "abnormal" ~ ., file(rows$target), file(rows$source[1:4])))
      list(
        glance(fit),
        glance(tlnp_recalibrate(fit, new_data = file(normal))),
        tlnp_monitor(fit, file(cbind(normal, day = 1:2)), "day"),
        scores_of(tlnp_track(fit, file(rows$test))$detector, normal)
      )
    })
  })
  expect_identical(results[[2]], results[[1]])
})
