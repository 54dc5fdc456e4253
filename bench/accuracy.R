# The default detector's matched Type-II on the 19 tasks. A second argument picks some settings.
source("bench/setup.R")
all_tasks <- c(tasks, more_tasks)
untuned <- c("weather_far", "heart_attack", "toxicity", "smog", "road_deaths")
with_sites <- c(
  "heart_attack",
  "icu_hypotension",
  "network",
  "smog",
  "road_deaths",
  "buggy_commits"
)
plentiful <- names(Filter(function(task) nrow(task$pools()$target) >= 800, all_tasks))

setting <- function(..., names = base::names(all_tasks), seeds = 1:10, source = TRUE) {
  list(draw = list(...), names = names, seeds = seeds, source = source)
}
settings <- list(
  normals = setting(n_source_normal = 4000),
  abnormals = setting(),
  alone = setting(source = FALSE),
  five = setting(n_target = 5, n_source_normal = 4000),
  many = setting(n_target = 400, n_source_normal = 4000, names = plentiful, seeds = 1:5),
  sites = setting(n_source_normal = 4000, by_source = TRUE, names = with_sites, seeds = 1:3)
)
chosen <- commandArgs(trailingOnly = TRUE)[-1]

for (name in if (length(chosen) > 0) chosen else names(settings)) {
  with(settings[[name]], {
    results <- over_tasks(all_tasks[names], seeds, function(task, seed) {
      rows <- do.call(draw_task, c(list(task, seed), draw))
      set.seed(seed)
      fit <- suppressMessages(fit_draw(rows, if (source) rows$source))
      scores <- scores_of(fit, rows$test)
      miss <- matched_type2(scores, rows$test$y, rows$alpha)
      type1 <- mean(scores[rows$test$y == "normal"] > 0)
      # The peers were run on the first seeds only.
      first <- function(count) miss * (seed <= count) * length(seeds) / min(count, length(seeds))
      c(
        miss = miss,
        "seeds 1 to 3" = first(3),
        "seeds 1 to 5" = first(5),
        "Type-I / alpha" = type1 / rows$alpha,
        "over alpha" = type1 > rows$alpha
      )
    })
    untuned_mean <- rowMeans(results[, intersect(names, untuned), drop = FALSE])
    show_table(name, t(cbind(with_mean(results), untuned = untuned_mean)), 4)
  })
}
