# The guarantee and the miss estimate on real subjects and time series, and what the checks for
# dependence cost on independent rows.
source("bench/setup.R")
source("bench/dependent-tasks.R")

stated_and_found <- function(task, seed, named) {
  draw <- draw_units(task, seed)
  key <- if (named) setNames(list("key"), draw$role)
  if (!named) {
    draw$target$key <- NULL
  }
  set.seed(seed)
  fit <- suppressMessages(do.call(fit_draw, c(list(draw, NULL), key)))
  flags <- split(scores_of(fit, draw$test) > 0, draw$test$y)
  miss <- 1 - mean(flags$abnormal)
  stated <- summary(fit)$miss_rate
  c(
    "fits over alpha" = mean(flags$normal) > draw$alpha,
    "Type-I / alpha" = mean(flags$normal) / draw$alpha,
    "stated Type-I / alpha" = glance(fit)$expected_type1 / draw$alpha,
    "miss rate" = miss,
    "stated miss rate" = stated[[1]],
    "interval covers" = stated[[2]] <= miss && miss <= stated[[3]]
  )
}
for (named in c(TRUE, FALSE)) {
  show_table(
    paste("Seeds 1 to 40, with the key", if (named) "named" else "dropped"),
    with_mean(over_tasks(dependent, 1:40, function(task, seed) stated_and_found(task, seed, named)))
  )
}

noticed <- function(target) {
  small <- tlnp_control(folds = 2, threads = 1)
  fit <- function() tlnp(y ~ ., target, model = model_boost(1), control = small)
  tryCatch(is.null(fit()), tlnp_message_units = function(message) TRUE)
}

# Each seed sorts by another predictor.
noticing_cost <- function(task, seed) {
  draw <- draw_task(task, seed, n_source_normal = 4000)
  predictors <- setdiff(names(draw$target), "y")
  sorted <- draw$target[order(draw$target[[sample(predictors, 1)]]), ]
  errors <- function(target, ...) {
    draw$target <- target
    set.seed(seed)
    fit <- suppressMessages(fit_draw(draw, ...))
    c(mean(scores_of(fit, abnormal_only(draw$test)) <= 0), glance(fit)$exact)
  }
  cost <- function(target) {
    # With no units the two fits are the same.
    if (!noticed(target)) {
      return(c(0, 1))
    }
    default <- errors(target)
    c(default[1] - errors(target, cluster = FALSE)[1], default[2])
  }
  setNames(c(cost(draw$target), cost(sorted)), c("rise", "exact", "rise, sorted", "exact, sorted"))
}
costs <- over_tasks(c(tasks, more_tasks, further_tasks), 1:10, noticing_cost)
has_units <- colnames(costs) %in% c("icu_hypotension", "hotel", "network", "buggy_commits")
title <- "Miss rate at the detector's threshold, less that with cluster = FALSE, seeds 1 to 10"
show_table(title, t(with_mean(costs[, !has_units])), 4)
show_table("The same, on tasks with real units", t(with_mean(costs[, has_units])), 4)
