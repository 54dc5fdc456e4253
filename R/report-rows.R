#' What each target row did in the fit
#'
#' Each row's role, and its score from models that did not train on it. Normal rows with the highest
#' scores are the first to check for a wrong label. Such rows raise the threshold: the guarantee
#' counts them as false alarms, so hidden abnormal rows in a share near `alpha` leave no room for
#' any other flag. Correct their labels on outside evidence and fit again. Dropping rows for their
#' scores alone voids the guarantee.
#'
#' A training row is scored by the models of the fold that held it out. Where the blend has units,
#' those scores set the threshold. Otherwise they are shifted and scaled so that the normal rows'
#' median and cut at `alpha` are the calibration rows'. All is as of the fit: recalibration and
#' tracking do not change it.
#'
#' @param fit A detector from [tlnp()], of version 0.2.0 or later.
#' @return A tibble with a row for each target row of `data`, in order:
#'   * `.row`: its position in `data`;
#'   * `role`: `"training"`; `"calibration"`; `"test"`, for an abnormal row held out with its unit;
#'     or `"unused"`, for one with no outcome or no weight;
#'   * `.pred_score` and `.pred_p_value`, as in [predict.tlnp()]. They are `NA` for unused rows, and
#'     where the abnormal rows are too few to hold one out.
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate(n_features = 4, target_mean = 2)
#' rows$target$y[4001:4005] <- "normal" # five abnormal rows go unnoticed
#' scored <- tlnp_rows(tlnp(y ~ ., rows$target, rows$source))
#' normal <- scored[rows$target$y[scored$.row] == "normal", ]
#' head(normal[order(-normal$.pred_score), ])
#' @export
tlnp_rows <- function(fit) {
  rows <- open_fit(fit)$rows
  if (is.null(rows$row)) {
    abort_tlnp(
      "format",
      "This detector is from tlnp 0.1.0, which kept no record of its rows.",
      i = "Fit it again."
    )
  }
  tibble::tibble(
    .row = rows$row,
    role = row_roles[as.integer(rows$role)],
    .pred_score = rows$margin,
    .pred_p_value = rows$p_value
  )
}

row_roles <- c("training", "calibration", "test", "unused")

# The held-out scores of the target's `training` rows on the detector's scale, or NA.
held_out_scores <- function(training, held_out, calibration) {
  normal <- !training$abnormal
  landmarks <- function(sample) matched_cut(sample, c(0.5, calibration$alpha))$score
  from <- landmarks(new_sample(held_out$normal, training$weight[normal]))
  to <- landmarks(blend_sample(calibration$normal))
  slope <- diff(to) / diff(from)
  if (!isTRUE(slope > 0 && slope < Inf)) {
    slope <- score_spread(calibration$normal$score)
  }
  scores <- c(held_out$normal, held_out$abnormal)[seq_along(normal)]
  to[2] + slope * (scores - from[2])
}

# `table` has the `score` and calibration `group` of the labelled ones among the `target_rows`.
new_row_record <- function(target_rows, table, calibration) {
  scored <- slice_rows(table[c("row", "abnormal", "weight", "score", "group")], !is.na(table$score))
  at <- match(target_rows, scored$row)
  role <- match(table$role, row_roles)[match(target_rows, table$row)]
  list(
    row = target_rows,
    role = as.raw(replace(role, is.na(role), length(row_roles))),
    margin = with_threshold(margins(calibration, scored), calibration, scored$group)[at],
    p_value = with_threshold(p_values(calibration, scored), calibration, scored$group)[at],
    abnormal_scores = thin(scored$score[scored$abnormal], 1000, scored$weight[scored$abnormal])
  )
}
