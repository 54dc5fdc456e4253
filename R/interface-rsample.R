#' Cross-validation that tests on the target alone
#'
#' Splits the target's rows into folds. Every source row is in every analysis set, and in no
#' assessment set.
#'
#' @param data A data frame with the target's and the sources' rows.
#' @inheritParams tlnp
#' @param strata `NULL`, or a string: a column whose values are spread evenly over the folds. Give
#'   the outcome, so that each fold gets its share of the few abnormal rows.
#' @param v A whole number of folds.
#' @return An rsample `rset`, for `tune::tune_grid()` and `tune::fit_resamples()`.
#' @examplesIf rlang::is_installed("rsample")
#' set.seed(1)
#' rows <- tlnp_simulate()
#' both <- rbind(cbind(rows$target, site = "here"), cbind(rows$source, site = "there"))
#' transfer_vfold_cv(both, domain = "site", target = "here", strata = "y")
#' @export
transfer_vfold_cv <- function(data, domain, target, strata = NULL, v = 5) {
  rlang::check_installed("rsample")
  frame <- as_frame(data, "data")
  rows <- shuffle(split_domains(frame, check_string(domain), target)$target)
  check_count(v, paste0("[2, ", length(rows), "]"))
  if (!is.null(check_string(strata, null = TRUE))) {
    require_columns(frame, strata, "data")
    rows <- rows[order(frame[[strata]][rows])]
  }
  splits <- lapply(split(rows, seq_along(rows) %% v), function(assessment) {
    sets <- list(analysis = seq_len(nrow(frame))[-assessment], assessment = sort(assessment))
    rsample::make_splits(sets, data)
  })
  rsample::manual_rset(unname(splits), paste0("Fold", seq_len(v)))
}
