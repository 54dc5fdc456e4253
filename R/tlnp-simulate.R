#' Simulate the paper's Gaussian design
#'
#' Every row is Gaussian with unit variances and no correlation. Normal rows have mean 0. The best
#' possible miss rate is `pnorm(qnorm(1 - alpha) - d)`, where `d` is the length of the target's mean
#' vector: 0.385 for the defaults at `alpha = 0.05`.
#'
#' @param n_normal,n_target Whole numbers: the target's normal and abnormal rows.
#' @param n_source,n_source_normal Whole numbers: the source's abnormal and normal rows.
#' @param n_test A whole number: the test rows of each class.
#' @param n_features A whole number of predictors.
#' @param target_mean,source_mean Numbers, recycled over the predictors: the means of the abnormal
#'   rows. `source_mean = c(0.5, -0.5)` gives a source that is nearly unrelated.
#' @return A list of the tibbles `target`, `source` and `test`, with predictors `x1`, `x2`, ... and
#'   the factor `y`, which is `"normal"` or `"abnormal"`.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate(source_mean = c(0.5, -0.5))
#' table(rows$target$y)
#' @export
tlnp_simulate <- function(
  n_normal = 4000,
  n_target = 50,
  n_source = 2500,
  n_source_normal = 0,
  n_test = 2000,
  n_features = 15,
  target_mean = 0.5,
  source_mean = target_mean
) {
  sizes <- mget(c("n_normal", "n_target", "n_source", "n_source_normal", "n_test"))
  for (name in names(sizes)) {
    check_count(sizes[[name]], "[0, 1e9]", arg = name)
  }
  check_count(n_features)
  check_number(target_mean, "(-Inf, Inf)", size = NA)
  check_number(source_mean, "(-Inf, Inf)", size = NA)
  draw <- function(normal, abnormal, means) {
    class <- rep(1:2, c(normal, abnormal))
    columns <- lapply(rep_len(means, n_features), function(mean) {
      stats::rnorm(length(class), c(0, mean)[class])
    })
    names(columns) <- paste0("x", seq_len(n_features))
    tibble::new_tibble(c(columns, list(y = vctrs::new_factor(class, c("normal", "abnormal")))))
  }
  list(
    target = draw(n_normal, n_target, target_mean),
    source = draw(n_source_normal, n_source, source_mean),
    test = draw(n_test, n_test, target_mean)
  )
}
