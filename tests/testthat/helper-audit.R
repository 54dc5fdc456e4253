# One fit of the audit: each number that the package states, against fresh rows.

# The result, or the package's error.
attempt <- function(code) {
  tryCatch(
    suppressWarnings(suppressMessages(code, "tlnp_message"), "tlnp_warning"),
    tlnp_error = identity
  )
}

is_refusal <- function(x) inherits(x, "tlnp_error")

# Each change to the arguments that a refusal advises.
advised_arguments <- function(refusal) {
  text <- gsub("\\s+", " ", cli::ansi_strip(conditionMessage(refusal)))
  alpha <- regmatches(text, regexec("use `alpha` = ([0-9.]+[0-9])", text))[[1]]
  c(
    if (length(alpha) > 0) list(list(alpha = as.numeric(alpha[2]))),
    if (grepl("leave out `cluster`", text)) list(list(cluster = NULL))
  )
}

some_of <- function(x, most) x[unique(round(seq(1, length(x), length.out = most)))]

covers <- function(limits, truth) limits[[1]] <= truth & truth <= limits[[2]]

# The false-alarm rate, that of the worst group, the miss rate, and that at 5% false alarms.
# A row whose group has no threshold is not flagged.
audit_scores <- function(fit, rows) {
  scores <- attempt(predict(fit, rows, type = "score"))$.pred_score
  replace(scores, is.na(scores), -Inf)
}

true_errors <- function(fit, fresh) {
  scores <- audit_scores(fit, fresh)
  flagged <- scores > 0
  normal <- !fresh$y
  by_group <- tapply(flagged[normal], fresh$ward[normal] %||% numeric(sum(normal)), mean)
  list(
    type1 = mean(flagged[normal]),
    worst = max(by_group),
    type2 = 1 - mean(flagged[!normal]),
    matched = mean(scores[!normal] <= stats::quantile(scores[normal], 0.95))
  )
}

audit_fit <- function(levels, world = simulated_world(levels), ...) {
  draw <- function(later, cases) weigh_rows(dress_rows(world$table(cases), levels, later), levels)
  target <- draw(0, levels$cases)
  arguments <- c(
    list(y ~ ., target, audit_source(world, target, levels), abnormal = TRUE, ...),
    audit_keys(levels)
  )
  fit <- attempt(do.call(tlnp, arguments))
  if (is_refusal(fit)) {
    works <- function(advice) {
      arguments[names(advice)] <- advice
      !is_refusal(attempt(do.call(tlnp, arguments)))
    }
    advice <- advised_arguments(fit)
    mended <- length(advice) > 0 && all(vapply(advice, works, NA))
    return(data.frame(refused = TRUE, advice_works = mended, error = conditionMessage(fit)))
  }
  fresh <- dress_rows(world$fresh, levels, 1)
  truth <- true_errors(fit, fresh)
  stated <- glance(fit)
  some <- fresh[!fresh$y, ][some_of(seq_len(sum(!fresh$y)), 4000), ]
  data.frame(
    refused = FALSE,
    exact = stated$exact,
    over_alpha = truth$worst > stated$alpha,
    type1 = truth$type1,
    stated_type1 = stated$expected_type1,
    p_under_tenth = mean(attempt(predict(fit, some, type = "p_value"))[[1]] <= 0.1, na.rm = TRUE),
    miss = truth$type2,
    miss_error = stated$miss_rate - truth$type2,
    miss_covered = covers(stated[c("miss_rate_lower", "miss_rate_upper")], truth$type2),
    miss_at_alpha_error = summary(fit)$miss_rate_at_alpha - truth$matched,
    audit_probabilities(fit, fresh),
    audit_verdict(fit, arguments, fresh, truth),
    audit_later_table(fit, draw(1, levels$cases), fresh, truth)
  )
}

# At a prevalence of 10%: the mean probability, and in the top 5% of rows the stated less the found
# share of cases.
audit_probabilities <- function(fit, fresh) {
  chance <- attempt(predict(fit, fresh, type = "prob", prevalence = 0.1)$.pred_TRUE)
  if (is_refusal(chance)) {
    return(data.frame(mean_chance = NA_real_, top_chance_error = NA_real_))
  }
  weight <- ifelse(fresh$y, 0.1 / sum(fresh$y), 0.9 / sum(!fresh$y))
  top <- order(-chance)[cumsum(weight[order(-chance)]) <= 0.05]
  data.frame(
    mean_chance = sum(weight * chance),
    top_chance_error = stats::weighted.mean((chance - fresh$y)[top], weight[top])
  )
}

# Whether a source was said to help or harm, and a fit without it shows the opposite.
audit_verdict <- function(fit, arguments, fresh, truth) {
  side <- c(helped = 1, harmed = -1)[summary(fit)$together$verdict[1]]
  if (is.na(side)) {
    return(data.frame(has_verdict = FALSE, verdict_wrong = FALSE))
  }
  alone <- attempt(do.call(tlnp, arguments[-3]))
  gain <- if (is_refusal(alone)) NA else true_errors(alone, fresh)$matched - truth$matched
  data.frame(has_verdict = TRUE, verdict_wrong = unname(side * gain < 0))
}

# The tracker's false-alarm rate where the alarms of the fit as it was get an outcome.
audit_tracker <- function(fit, fresh) {
  rows <- fresh[c(some_of(which(!fresh$y), 3000), some_of(which(fresh$y), 300)), ]
  rows <- rows[sample.int(nrow(rows)), setdiff(names(rows), "when")]
  rows$when <- fresh$when[rep(1, nrow(rows))]
  flagged <- audit_scores(fit, rows) > 0
  for (round in 1:3) {
    tracked <- attempt(tlnp_track(fit, rows, replace(rows$y, !flagged, NA), type = "score"))
    flagged <- (tracked$predictions[[1]] > 0) %in% TRUE
  }
  mean(flagged[!rows$y])
}

# What evaluation, recalibration, the monitor and the tracker make of a further table like the
# first.
audit_later_table <- function(fit, later, fresh, truth) {
  tested <- attempt(tlnp_evaluate(fit, later))
  moved <- attempt(tlnp_recalibrate(fit, new_data = later))
  later$period <- ceiling(
    rank(later$when %||% seq_along(later$y), ties.method = "min") / one_of(c(20, 200, Inf))
  )
  data.frame(
    test_type1_covered = covers(tested[c("type1_lower", "type1_upper")], truth$type1),
    test_miss_covered = covers(tested[c("type2_lower", "type2_upper")], truth$type2),
    recalibration_refused = is_refusal(moved),
    recalibrated_over = if (is_refusal(moved)) NA else true_errors(moved, fresh)$worst > 0.05,
    monitor_warns = any(attempt(tlnp_monitor(fit, later, "period"))$alarm),
    tracked_type1 = audit_tracker(fit, fresh)
  )
}
