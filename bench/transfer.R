# Negative transfer: the miss rate with sources less that of the same call without, seeds 1 to 10.
source("bench/setup.R")

# Four sources that mislead: the target's normal rows labelled abnormal, their mirror image beyond
# the normal mean, and the source's columns shuffled apart or rescaled.
bad_sources <- function(draw, task) {
  good <- abnormal_only(draw$source)
  numeric <- vapply(good, is.numeric, NA)
  normal <- task$pools()$normal
  change <- function(rows, fn) {
    replace(rows, numeric, Map(fn, rows[numeric], normal[names(which(numeric))]))
  }
  ordinary <- cbind(normal[sample(nrow(normal), 1000), ], y = "abnormal")
  list(
    mislabelled = ordinary,
    mirrored = change(good, function(x, normal) 2 * mean(normal, na.rm = TRUE) - x),
    noise = change(ordinary, function(x, normal) sample(x)),
    shifted = change(ordinary, function(x, normal) x + rnorm(1) * sd(normal, na.rm = TRUE))
  )
}

for (n_target in c(25, 50, 250)) {
  differences <- over_tasks(tasks, 1:10, function(task, seed) {
    draw <- draw_task(task, seed, n_target, n_source_normal = 4000)
    sources <- list(
      none = NULL,
      source = abnormal_only(draw$source),
      "with normal rows" = draw$source
    )
    if (n_target == 50) {
      sources$"among four bad ones" <- c(bad_sources(draw, task), good = sources[2])
    }
    misses <- sapply(sources, function(source) {
      set.seed(seed)
      test_miss(fit_draw(draw, source), draw)
    })
    misses[-1] - misses[1]
  })
  show_table(
    paste(n_target, "abnormal target rows"),
    cbind(with_mean(differences), worst = apply(differences, 1, max))
  )
}
