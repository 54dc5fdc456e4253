test_that("the effective size is the number of units for copies, and Kish's for weights", {
  withr::local_seed(1)
  scores <- stats::rnorm(2000)
  copies <- new_sample(rep(scores, 5), unit = rep(1:2000, 5))
  expect_equal(size_at(copies, 0.05, 0.05), 2000, tolerance = 0.01)
  alike <- guaranteed_cut(copies, 0.05, 0.05)$score
  expect_equal(
    sum(scores > alike),
    sum(scores > guaranteed_cut(new_sample(scores), 0.05, 0.05)$score),
    tolerance = 0.02
  )
  weights <- rep(c(1, 3), 1000)
  expect_equal(size_at(new_sample(scores, weights), 0.05, 0.05), 1600, tolerance = 0.1)
  for (n in c(59, 100, 777)) {
    expect_equal(floor(n * allowed_share(n, 0.05, 0.05)), allowed_alarms(n, 0.05, 0.05))
  }
})

test_that("the guarantee and the miss interval hold on clusters and series, named or not", {
  withr::local_seed(1)
  cases <- list(
    function() fit_line(clustered_rows(), cluster = "id"),
    function() fit_line(clustered_rows()[1:5]),
    function() fit_line(serial_rows()[sample(2000), ], time = "day"),
    function() fit_line(serial_rows()[1:5])
  )
  for (case in cases) {
    results <- replicate(60, {
      fit <- suppressMessages(case())
      c(gaussian_type1(fit), findInterval(true_miss(fit, 1), summary(fit)$miss_rate[-1]) == 1)
    })
    expect_guarantee(results[1, ])
    expect_gte(mean(results[2, ]), 0.9)
  }
})

test_that("a unit has one side and one fold, in the sources too", {
  withr::local_seed(1)
  data <- clustered_rows()
  source <- clustered_rows(150, 4, share = 0.5)
  expect_message(table <- decided_rows(data, source, cluster = "id"), "source rows in the units")
  id <- c(data$id, source$id)
  constant <- function(x) all(tapply(x, id, function(values) length(unique(values))) == 1)
  expect_true(constant(table$role == "training") && constant(table$fold))
  expect_setequal(table$role[table$held], c("calibration", "test", "unused"))
  expect_true(all(table$role[!id %in% data$id] == "training"))
  expect_setequal(table$fold[table$role == "training" & table$domain == 0 & table$abnormal], 1:5)
})

test_that("few abnormal rows are given up where few units have them", {
  withr::local_seed(1)
  kept <- replicate(10, {
    table <- decided_rows(clustered_rows(1000, 3, share = 0.01), cluster = "id")
    mean(table$role[table$abnormal] == "training")
  })
  expect_gt(mean(kept), 0.75)
  whole <- transform(clustered_rows(share = 0), y = as.integer(id %in% unique(id)[1:10]))
  expect_true(all(decided_rows(whole, cluster = "id")$role[whole$y == 1] == "training"))
})

test_that("blocks of time follow the memory, keep equal times together, and take in the source", {
  withr::local_seed(1)
  blocks <- function(data) length(unique(decided_rows(data, time = "day")$unit))
  counts <- vapply(c(0, 0.5, 0.9), function(memory) blocks(serial_rows(4000, memory)), 0)
  expect_true(counts[1] == 4000 && counts[2] %in% 100:400 && counts[3] %in% 40:60)
  panel <- rbind(cbind(serial_rows(), site = "a"), cbind(serial_rows(), site = "b"))
  table <- suppressMessages(decided_rows(
    panel,
    cbind(serial_rows(), site = "c"),
    cluster = "site",
    time = "day"
  ))
  expect_equal(table$unit, rep(table$unit[1:2000], 3))
  expect_equal(blocks(transform(serial_rows(), day = format(day))), 50, tolerance = 0.2)
})

test_that("alike neighbours get one message that names both arguments", {
  data <- seeded(serial_rows())
  for (rows in list(
    data,
    seeded(data[sample(2000), ]),
    seeded(transform(data, X2 = sample(X2), X3 = sample(X3), X4 = sample(X4)))
  )) {
    messages <- capture_messages(fit <- fit_line(rows))
    expect_length(messages, 1)
    expect_match(messages, "`cluster`.*`time`")
    expect_match(printed(fit), "Guarantee \\(approximate\\).* their [0-9]+ units")
  }
  expect_match(printed(expect_silent(fit_line(data, cluster = FALSE))), "Guarantee \\(exact\\)")
})

test_that("independent rows keep the exact rule, however they are sorted or repeat", {
  withr::local_seed(1)
  data <- gaussian_rows(2000, 40)
  recoded <- function(change) cbind(as.data.frame(lapply(data[1:6], change)), y = data$y)
  tables <- list(
    data,
    transform(data, X2 = X1 + X2 / 5, X3 = cut(X1, 30)),
    recoded(function(x) x > 0),
    recoded(round),
    transform(
      data,
      X1 = floor(exp(X1)),
      X2 = X2 / 9 + sin(floor(exp(X1))),
      X3 = X3 / 9 + floor(exp(X1)) %% 2
    ),
    recoded(function(x) letters[1 + (x > 0) + (x > 1.5)]),
    recoded(function(x) x * (seq_along(x) %in% seeded(sample(2040, 1700)))),
    transform(data, X1 = round(10 * X1), X2 = X2 > 2)[c(1, 2, 7)],
    transform(data, X1 = round(3 * X1), X2 = round(3 * X1)^2)[c(1, 2, 7)]
  )
  for (table in tables) {
    for (rows in list(
      seq_len(2040),
      order(table$X1),
      order(table$X2, decreasing = TRUE),
      do.call(order, unname(table))
    )) {
      expect_true(glance(expect_silent(fit_line(table[rows, ])))$exact)
    }
  }
})

test_that("copies count once, in the guarantee and in the miss estimate", {
  withr::local_seed(1)
  expect_message(fit_line(gaussian_rows(300, 40)[rep(1:340, 5), ]), "copies")
  type1 <- replicate(
    60,
    gaussian_type1(suppressMessages(fit_line(gaussian_rows(300, 40)[sample(rep(1:340, 5)), ])))
  )
  expect_guarantee(type1)
  covered <- replicate(20, {
    data <- gaussian_rows(1500, 20)[c(1:1500, rep(1501:1520, 10)), ]
    fit <- suppressMessages(tlnp(y ~ ., data, model = quick_models))
    expect_true(glance(fit)$exact)
    findInterval(tlnp_evaluate(fit, gaussian_rows(0, 2000))$type2, summary(fit)$miss_rate[-1]) == 1
  })
  expect_gte(mean(covered), 0.85)
})

test_that("too few units is an error whose advice works", {
  data <- seeded(clustered_rows(12, 100, 0.3))
  expect_error(
    fit_line(data, cluster = "id"),
    "need 15 units.*are 12.*`alpha` = 0.221.*leave out `cluster`",
    class = "tlnp_error_too_few_normals"
  )
  expect_s3_class(seeded(fit_line(data, cluster = "id", alpha = 0.221)), "tlnp")
  expect_error(
    seeded(fit_line(clustered_rows(30, 40, 1), cluster = "id")),
    "need 59 independent.*are worth",
    class = "tlnp_error_too_few_normals"
  )
})

test_that("keys are checked, are no predictors, and leave no identifier in the fit", {
  data <- seeded(cbind(clustered_rows(), w = 1:2))
  for_each_interface(function(fit) {
    detector <- fit(data, cluster = "id", weights = "w")
    expect_equal(predictors_of(detector), paste0("X", 1:4))
    expect_equal(nrow(predict(detector, data[1:4])), 1200)
    expect_length(grepRaw("subject[0-9]", serialize(detector, NULL)), 0)
    expect_error(fit(data, cluster = "who"), '"who"')
  })
  expect_error(fit_line(transform(data, id = replace(id, 3, NA)), cluster = "id"), "missing values")
  expect_error(fit_line(data, time = "id"), "no plain order")
  expect_error(fit_line(transform(data, w = -w), weights = "w"), "0 or more")
  for (name in c("cluster", "time", "by", "weights")) {
    expect_error(
      do.call(fit_line, c(list(data), stats::setNames(list(TRUE), name))),
      name,
      class = "tlnp_error_argument"
    )
  }
})

test_that("every method takes units, groups and weights together", {
  data <- seeded(transform(clustered_rows(300, 6), g = c("a", "b"), w = stats::runif(1800)))
  source <- seeded(transform(clustered_rows(50, 4, share = 1), g = "a", id = NULL))
  for (method in method_names()) {
    for (delta in list(0.05, NULL)) {
      fit <- seeded(tlnp(
        y ~ .,
        data,
        source,
        cluster = "id",
        by = "g",
        weights = "w",
        method = method,
        model = model_linear(),
        delta = delta
      ))
      expect_match(printed(summary(fit)), "It should miss .* in [0-9]+ units")
    }
  }
})

test_that("a named period is held out with its abnormal rows", {
  withr::local_seed(1)
  data <- with_outcome_of(matrix(stats::rnorm(12000), ncol = 4), 0.1, day = .Date(1:3000))
  control <- tlnp_control(calibration_rows = 1001:2000)
  fit <- tlnp(y ~ . + day, data[1:2000, ], control = control)
  expect_equal(glance(fit)$n_abnormal, sum(data$y[1:1000]))
  expect_lt(tlnp_evaluate(fit, data[2001:3000, ])$type1, 0.08)
})

test_that("test intervals allow for units", {
  withr::local_seed(1)
  fits <- lapply(list(y ~ ., y ~ X1), function(formula) {
    fit_line(gaussian_rows(2000, 200, 1, 4), formula = formula)
  })
  line <- function(fit) {
    stats::pnorm(stats::qnorm(0.95) - sum(coef(fit)[-1]) / sqrt(sum(coef(fit)[-1]^2)))
  }
  covered <- replicate(60, {
    test <- rbind(
      clustered_rows(60, 30, 0.9, 0),
      transform(clustered_rows(30, 20, 0.9, 1), id = toupper(id))
    )
    errors <- tlnp_evaluate(fits[[1]], test, cluster = "id")
    band <- tlnp_roc(fits[[1]], test, alpha = 0.05, cluster = "id")
    paired <- tlnp_compare(fits, test, cluster = "id")$differences
    within <- function(x, lower, upper) lower <= x && x <= upper
    c(
      within(gaussian_type1(fits[[1]]), errors$type1_lower, errors$type1_upper),
      within(true_miss(fits[[1]], 1), errors$type2_lower, errors$type2_upper),
      within(line(fits[[1]]), band$type2_lower, band$type2_upper),
      within(line(fits[[2]]) - line(fits[[1]]), paired$lower, paired$upper)
    )
  })
  expect_gte(min(rowMeans(covered)), 0.86)
})

test_that("recalibration, resampling and studies keep units whole", {
  withr::local_seed(1)
  data <- clustered_rows(200, share = 0.1)
  fit <- fit_line(data, cluster = "id")
  expect_equal(glance(tlnp_recalibrate(fit, new_data = clustered_rows(70)))$n_units, 70)
  expect_equal(
    scores_of(tlnp_recalibrate(tlnp_recalibrate(fit, 0.2), 0.05), data),
    scores_of(fit, data)
  )
  expect_gt(min(predict(fit, data, type = "p_value")[[1]]), 2 / glance(fit)$n_calibration)

  study <- list(
    rows = describe_rows(read_rows(formula_design(y ~ ., data, list(cluster = "id")), NULL, 1)),
    sizes = c(normal = 900, abnormal = 120, test = Inf)
  )
  drawn <- draw_study_rows(study, list(n_target = 120, n_source = 0))
  expect_equal(sum(drawn$target$y), 120)
  expect_length(intersect(drawn$target$id, drawn$test$id), 0)

  skip_if_not_installed("rsample")
  both <- rbind(cbind(data, site = "t"), cbind(clustered_rows(250, 2), site = "s"))
  for (split in transfer_vfold_cv(both, "site", "t", "y", cluster = "id")$splits) {
    expect_length(intersect(rsample::analysis(split)$id, rsample::assessment(split)$id), 0)
    expect_equal(length(unique(rsample::assessment(split)$id)), 40)
  }
  skip_if_not_installed("future.apply")
  skip_if_not_installed("progressr")
  runs <- tlnp_study(
    y ~ .,
    cbind(data, w = 1:2, g = 1),
    cluster = "id",
    weights = "w",
    by = "g",
    methods = "blend",
    draws = 2,
    model = model_linear()
  )
  expect_true(all(is.na(runs$error)))
})

test_that("the blend trains and calibrates on every unit, and other fits keep the split", {
  withr::local_seed(1)
  data <- clustered_rows()
  fit <- tlnp(y ~ ., data, cluster = "id")
  normal <- sum(data$y == 0)
  expect_equal(
    unlist(glance(fit)[c("n_training", "n_calibration")]),
    c(normal, normal),
    ignore_attr = TRUE
  )
  expect_equal(c(glance(fit)$n_units, nobs(fit)), c(100, 1200))
  expect_equal(
    mean(tlnp_rows(fit)$.pred_score[data$y == 0] > 0),
    flagged_share(open_fit(fit)$calibration)
  )
  splits <- list(
    tlnp(y ~ ., data, cluster = "id", method = "target_np", model = model_linear()),
    tlnp(y ~ ., data, cluster = "id", control = tlnp_control(calibration = 0.6)),
    tlnp(y ~ ., gaussian_rows(1000, 30))
  )
  for (split in splits) {
    expect_true("calibration" %in% tlnp_rows(split)$role)
  }
})

test_that("a source's rows in the target's units are held out with them", {
  withr::local_seed(1)
  data <- clustered_rows(correlation = 0.95, share = 0)
  data$y <- as.integer(data$id %in% unique(data$id)[1:15])
  # The classes do not differ, so only a model that knew the subjects could miss few.
  source <- data
  source[1:4] <- source[1:4] + stats::rnorm(4800, 0, 0.2)
  fit <- tlnp(y ~ ., data, source, cluster = "id")
  expect_gt(summary(fit)$miss_rate[["estimate"]], 0.8)
})

test_that("a summary states the guarantee's price where it is large", {
  withr::local_seed(1)
  errors <- replicate(20, {
    fit <- fit_line(clustered_rows(60, 30, share = 0.1), cluster = "id")
    line <- coef(fit)[-1]
    summary(fit)$miss_rate_at_alpha -
      stats::pnorm(stats::qnorm(0.95) - sum(line) / sqrt(sum(line^2)))
  })
  expect_lt(abs(mean(errors)), 0.05)
  costly <- fit_line(clustered_rows(60, 30, share = 0.1), cluster = "id")
  expect_match(printed(summary(costly)), "has a price: .* exactly 5%, it would miss about [0-9]+%")
  expect_no_match(printed(summary(fit_line(gaussian_rows(20000, 200)))), "price")
})
