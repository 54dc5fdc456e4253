# Simulations of the guarantee and the miss interval on clusters, time series, copies, weights and
# groups. It needs no data folder: its argument is the fits in each setting.
source("bench/setup.R")
fits <- as.integer(c(commandArgs(trailingOnly = TRUE), 200)[1])

# Six columns that are each standard Gaussian, shifted by 0.8 in the abnormal rows.
labelled <- function(x, abnormal = runif(nrow(x)) < 0.025, ...) {
  data.frame(x + 0.8 * abnormal, y = abnormal, ...)
}
noise <- function(n) matrix(rnorm(6 * n), n)

clusters <- function(sizes, correlation) {
  function() {
    key <- rep(seq_len(200), sizes())
    labelled(
      sqrt(correlation) * noise(200)[key, ] + sqrt(1 - correlation) * noise(length(key)),
      key = key
    )
  }
}
equal <- function() rep(20, 200)
unequal <- function() ceiling(rlnorm(200, 2.4, 1.1))
series <- function(memory, n = 4000) {
  function() {
    x <- filter(noise(n + 500), memory, "recursive")[-(1:500), ] * sqrt(1 - memory^2)
    labelled(x, key = seq_len(n))
  }
}
copies <- function() labelled(noise(800))[sample(rep(1:800, 5)), ]
# Rows with a high first column are sampled less, and weigh more.
weighted <- function() {
  rows <- labelled(noise(14000))
  rows$w <- 1 + exp(1 + 1.5 * rows$X1)
  rows[runif(14000) < 1 / rows$w, ]
}
shifted_groups <- function(rows) {
  rows$g <- sample(8, nrow(rows), TRUE, c(1, 1, 2, 2, 3, 3, 4, 4))
  rows$X1 <- rows$X1 + rows$g / 4
  rows
}

set.seed(0)
population <- labelled(noise(60000), rep(c(FALSE, TRUE), c(50000, 10000)))
in_groups <- shifted_groups(labelled(noise(410000), rep(c(FALSE, TRUE), c(400000, 10000))))

check <- function(draw, ..., drop = NULL, truth = population) {
  results <- simulate(fits, function() {
    rows <- draw()
    fit <- tryCatch(
      suppressMessages(tlnp(y ~ ., rows[setdiff(names(rows), drop)], ..., control = one_thread)),
      tlnp_error_too_few_normals = function(error) NULL
    )
    if (is.null(fit)) {
      return(c(NA, NA, NA, 1))
    }
    flags <- scores_of(fit, truth) > 0
    type1 <- tapply(flags[!truth$y], truth$g[!truth$y] %||% rep(1, sum(!truth$y)), mean)
    limits <- summary(fit)$miss_rate[-1]
    c(max(type1) > 0.05, mean(type1), findInterval(1 - mean(flags[truth$y]), limits, TRUE) == 1, 0)
  })
  setNames(
    colMeans(results, na.rm = TRUE),
    c("over alpha", "mean Type-I", "miss interval covers", "refused")
  )
}

dependent <- list(
  "200 clusters of 20, correlation 0.3" = clusters(equal, 0.3),
  "200 clusters of 20, correlation 0.8" = clusters(equal, 0.8),
  "200 unequal clusters, correlation 0.3" = clusters(unequal, 0.3),
  "200 unequal clusters, correlation 0.8" = clusters(unequal, 0.8),
  "AR(0.5)" = series(0.5),
  "AR(0.9)" = series(0.9),
  "AR(0.98)" = series(0.98),
  "AR(0.98), 1,000 rows" = series(0.98, 1000)
)
named <- Map(
  function(draw, name) {
    if (startsWith(name, "AR")) check(draw, time = "key") else check(draw, cluster = "key")
  },
  dependent,
  names(dependent)
)
show_table("With the key named, at alpha = delta = 0.05", do.call(rbind, named))
show_table("With no key", do.call(rbind, lapply(dependent, check, drop = "key")))
show_table(
  "Others",
  rbind(
    "800 rows, five times each" = check(copies),
    "Unequal weights" = check(weighted, weights = "w"),
    "Eight groups, the worst of them" = check(
      function() shifted_groups(labelled(noise(4000))),
      by = "g",
      truth = in_groups
    )
  )
)
