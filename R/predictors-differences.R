# A signal may lie in the small difference between two columns that are nearly the same, such as a
# reading before and after. Penalties and trees both miss it, so it becomes a column.

# Up to 24 pairs among up to 300 numeric columns, closest first, from at most 1,000 `normal` rows.
find_differences <- function(columns, kinds, normal) {
  normal <- utils::head(normal, 1000)
  numeric <- utils::head(which(kinds %in% c("number", "time", "duration")), 300)
  x <- matrix(unlist(lapply(columns[numeric], `[`, normal)) %||% numeric(), length(normal))
  x[!is.finite(x) | abs(x) > 1e100] <- NA
  # Fewer rows are enough to find the closest.
  ranks <- apply(x[evenly(seq_along(normal), 400), , drop = FALSE], 2, function(values) {
    ranks <- vctrs::vec_rank(values, incomplete = "na", ties = "min")
    ranks <- replace(ranks - mean(ranks, na.rm = TRUE), is.na(ranks), 0)
    ranks / sqrt(sum(ranks^2))
  })
  likeness <- if (length(numeric) > 1) {
    abs(crossprod(replace(ranks, is.na(ranks), 0)))
  } else {
    matrix(0)
  }
  likeness[!upper.tri(likeness)] <- 0
  closest <- apply(likeness, 2, max)
  seconds <- utils::head(order(-closest), min(sum(closest > 0.9), 24))
  pairs <- lapply(seconds, function(second) {
    first <- which.max(likeness[, second])
    both <- stats::na.omit(x[, c(first, second)])
    correlation <- abs(suppressWarnings(stats::cor(both[, 1], both[, 2])))
    # One column that is another in other units leaves only rounding.
    if (isTRUE(correlation > 0.93 && correlation < 1 - 1e-12)) {
      list(
        first = numeric[first],
        second = numeric[second],
        slope = stats::cov(both)[1, 2] / stats::var(both[, 1])
      )
    }
  })
  Filter(Negate(is.null), pairs)
}

difference_columns <- function(columns, differences) {
  lapply(differences, function(pair) columns[[pair$second]] - pair$slope * columns[[pair$first]])
}
