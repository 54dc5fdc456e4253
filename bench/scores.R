# What the one-class score costs and catches, and whether probabilities hold. After the data folder
# it takes the first seed, and the number of abnormal target rows.
source("bench/setup.R")
given <- as.integer(commandArgs(trailingOnly = TRUE)[-1])
seeds <- c(given, 1)[1] + 0:9
labels <- c(given[-1], 50)[1]
bands <- c(0, 0.01, 0.1, 0.5, 0.9, 1)

# Among 8,000 normal test rows and 3% as many cases, over ten draws of those.
top_share <- function(scores, y) {
  normal <- head(which(y == "normal"), 8000)
  cases <- which(y == "abnormal")
  count <- round(0.03 * length(normal))
  set.seed(1)
  mean(replicate(10, {
    rows <- c(normal, sample(cases, count, length(cases) < count))
    mean(y[rows][order(-scores[rows])[1:20]] == "abnormal")
  }))
}

# Normal test rows, each 20 deviations out in one column whose normal rows stay within 10.
far_rows <- function(draw) {
  normal <- draw$target[draw$target$y == "normal", ]
  is_light <- function(x) {
    is.numeric(x) && isTRUE(max(abs(scale(na.omit(x))), 0) < 10 & sd(x, TRUE) > 0)
  }
  rows <- head(draw$test, 500)
  columns <- rep_len(names(Filter(is_light, normal)), nrow(rows))
  for (name in unique(columns)) {
    x <- normal[[name]]
    out <- rep_len(c(20, -20), sum(columns == name)) * sd(x, na.rm = TRUE)
    rows[[name]][columns == name] <- mean(x, na.rm = TRUE) + out
  }
  rows
}

# For each band: its share of the rows, and the parts of that which are and should be cases.
band_totals <- function(fit, test, prevalence) {
  chance <- suppressWarnings(predict(fit, test, "prob", prevalence = prevalence))$.pred_abnormal
  case <- test$y == "abnormal"
  weight <- ifelse(case, prevalence / sum(case), (1 - prevalence) / sum(!case))
  band <- cut(chance, bands, include.lowest = TRUE)
  sapply(list(weight, weight * case, weight * chance), tapply, band, sum, default = 0)
}

measure <- function(task, seed) {
  draw <- draw_task(task, seed, labels, n_source_normal = 4000)
  fits <- lapply(c(TRUE, FALSE), function(one_class) {
    set.seed(seed)
    suppressMessages(fit_draw(draw, control = tlnp_control(threads = 1, one_class = one_class)))
  })
  scores <- lapply(fits, scores_of, draw$test)
  top <- vapply(scores, top_share, 0, draw$test$y)
  miss <- vapply(scores, matched_type2, 0, draw$test$y, draw$alpha)
  pools <- vapply(task$pools()[c("normal", "target")], nrow, 0)
  c(
    "cases in the top 20" = top[1],
    "without" = top[2],
    "cost in misses" = miss[1] - miss[2],
    "far rows flagged" = mean(scores_of(fits[[1]], far_rows(draw)) > 0),
    band_totals(fits[[1]], draw$test, pools[[2]] / sum(pools))
  )
}
results <- over_tasks(c(tasks, more_tasks, further_tasks), seeds, measure)
show_table("The one-class score", t(with_mean(results[1:4, ])), 4)

by_band <- function(totals) {
  totals <- matrix(totals, ncol = 3, dimnames = list(levels(cut(0, bands)), NULL))
  cbind(rows = totals[, 1], cases = totals[, 2] / totals[, 1], stated = totals[, 3] / totals[, 1])
}
show_table("Probabilities, pooled", by_band(rowMeans(results[-(1:4), ])), 4)
errors <- apply(results[-(1:4), ], 2, function(totals) {
  table <- by_band(totals)
  ifelse(table[, "rows"] >= 0.001, table[, "stated"] - table[, "cases"], NA)
})
show_table("Stated less found, in bands with 0.1% of a task's rows", t(errors), 2)
