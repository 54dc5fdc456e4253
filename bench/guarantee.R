# Simulations of the guarantee and of every interval. It needs no data folder.
source("bench/setup.R")

# The true errors are those on 100,000 normal and 20,000 abnormal rows.
check_fits <- function(draw, count = 200, ...) {
  set.seed(0)
  population <- draw(1e5, 2e4)
  results <- simulate(count, function() {
    fit <- tlnp(y ~ ., draw(600, 50), draw(0, 300), ..., control = one_thread)
    truth <- suppressWarnings(tlnp_evaluate(fit, population, cluster = FALSE))
    limits <- summary(fit)$miss_rate[-1]
    c(truth$type1, truth$type1 > 0.05, limits[[1]] <= truth$type2 && truth$type2 <= limits[[2]])
  })
  c(
    fits = count,
    setNames(colMeans(results), c("mean Type-I", "over alpha", "miss interval covers"))
  )
}

gaussian <- function(columns, mean) {
  function(normal, abnormal) {
    tlnp_simulate(normal, abnormal, 0, n_test = 0, n_features = columns, target_mean = mean)$target
  }
}
categorical <- function(normal, abnormal) {
  rows <- gaussian(3, 1)(normal, abnormal)
  rows[1:3] <- lapply(rows[1:3], cut, c(-Inf, 0, 1, Inf))
  rows
}
show_table(
  "Fits at alpha = delta = 0.05",
  rbind(
    "paper, Gaussian" = check_fits(gaussian(15, 0.5), method = "paper"),
    "blend, Gaussian" = check_fits(gaussian(15, 0.5)),
    "blend, 100 columns of noise" = check_fits(gaussian(100, 0)),
    "blend, tied scores" = check_fits(categorical)
  )
)

# Detectors that are linear in Gaussian rows have a known ROC curve.
set.seed(0)
rows <- gaussian(4, 1)
fits <- lapply(list(y ~ x1 + x2 + x3, y ~ x1 + x2), function(formula) {
  tlnp(formula, rows(2000, 200), model = model_linear(), control = tlnp_control(scaling = "none"))
})
alphas <- c(0.01, 0.05, 0.2)
truth <- sapply(fits, function(fit) {
  weights <- coef(fit)[-1]
  pnorm(qnorm(1 - alphas) - sum(weights) / sqrt(sum(weights^2)))
})
coverage <- sapply(
  list("500 and 50" = c(500, 50), "4,000 and 2,000" = c(4000, 2000)),
  function(sizes) {
    colMeans(simulate(1000, function() {
      test <- rows(sizes[1], sizes[2])
      band <- tlnp_roc(fits[[1]], test, alpha = alphas)
      paired <- do.call(
        rbind,
        lapply(alphas, function(alpha) tlnp_compare(fits, test, alpha = alpha)$differences)
      )
      gap <- truth[, 2] - truth[, 1]
      c(
        band$type2_lower <= truth[, 1] & truth[, 1] <= band$type2_upper,
        paired$lower <= gap & gap <= paired$upper
      )
    }))
  }
)
rownames(coverage) <- paste(rep(c("ROC band at", "paired interval at"), each = 3), alphas)
show_table("Coverage at a nominal 95%, by normal and abnormal test rows", coverage)
