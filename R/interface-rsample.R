#' Cross-validation that tests on the target alone
#'
#' Splits the target's rows into folds, keeping each unit whole. Source rows are in no assessment
#' set, and in every analysis set but that of the fold that assesses their unit. A column of case
#' weights stays with its rows.
#'
#' @param data A data frame with the target's and the sources' rows.
#' @inheritParams tlnp
#' @param by `NULL`, or the names of columns whose groups are spread evenly over the folds.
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
transfer_vfold_cv <- function(
  data,
  domain = NULL,
  target = NULL,
  strata = NULL,
  v = 5,
  cluster = NULL,
  time = NULL,
  by = NULL
) {
  rlang::check_installed("rsample")
  keyed <- read_data(data, "data", key_arguments(data, environment()))
  frame <- keyed$data
  keys <- keyed$keys
  require_columns(frame, check_string(strata, null = TRUE), "data")
  in_target <- seq_len(nrow(frame)) %in% split_domains(frame, keys$domain, keys$target)$target
  others <- setdiff(names(frame), c(key_columns(keys), strata))
  compared <- telling_columns(
    frame,
    setdiff(others, names(find_clocks(frame, others, keys)))
  )
  rows <- frame_rows(frame, "data", keys[c("cluster", "time")], compared, FALSE, 1L - in_target)
  unit <- describe_rows(rows)$table$unit

  rows <- shuffle(which(in_target))
  # A unit is placed by its row with the rarest stratum.
  commonness <- lapply(frame[strata], function(x) {
    tabulate(vctrs::vec_group_id(x))[vctrs::vec_group_id(x)]
  })
  rows <- rows[do.call(
    order,
    c(unname(lapply(c(commonness, frame[c(strata, keys$by)]), `[`, rows)), list(seq_along(rows)))
  )]
  units <- unique(unit[rows])
  check_count(v, paste0("[2, ", length(units), "]"))
  fold <- deal_folds(length(units), v)[match(unit, units)]
  splits <- lapply(seq_len(v), function(k) {
    rsample::make_splits(
      list(analysis = which(!fold %in% k), assessment = which(fold %in% k & in_target)),
      data
    )
  })
  rsample::manual_rset(splits, paste0("Fold", seq_len(v)))
}
