# The blend's candidates: which rows each one trains on, and with what weights.

blend_candidates <- function(models, counts, is_default, lambdas) {
  sources <- nrow(counts$sources)
  screens <- is_default && sum(counts$sources$abnormal > 0) > blend_constants$most_apart
  pools <- source_pools(counts$sources, screens && counts$evidence >= fewest_rows_to_estimate)
  # The variants of a model share their mixes.
  kinds <- vctrs::vec_group_loc(lapply(models, `[`, c("recipe", "adapts_penalty")))
  of_kind <- function(kind, variants) {
    apart <- !screens || isTRUE(kind$recipe$screens)
    mixes <- model_mixes(kind, counts, slice_rows(pools, apart | pools$source > sources), lambdas)
    vctrs::data_frame(
      vctrs::vec_rep(mixes, length(variants)),
      model = rep(variants, each = nrow(mixes))
    )
  }
  candidates <- vctrs::vec_rbind(!!!Map(of_kind, kinds$key, kinds$loc))
  slice_rows(candidates, order(candidates$source == sources + 2, candidates$model))
}

# Each source by itself and, if there are several, all of them as one more, and again for the core
# to keep the `useful` ones. `normal` and `abnormal` have the rows that each source brings.
source_pools <- function(sources, useful) {
  used <- which(sources$abnormal > 0)
  pools <- (length(used) > 1) + useful
  members <- c(as.list(used), rep(list(used), pools))
  pooled <- blend_constants$pooled_prior * (pools > 0)
  rows <- function(counts) {
    lapply(members, function(chosen) counts * (seq_along(counts) %in% chosen))
  }
  vctrs::data_frame(
    source = c(used, nrow(sources) + seq_len(pools)),
    normal = rows(sources$normal),
    abnormal = rows(sources$abnormal),
    prior = c(rep((1 - pooled) / length(used), length(used)), rep(pooled / pools, pools))
  )
}

# The ways to use the pools. One takes its `share` of the abnormal weight and, where
# `source_normals` is set, its `normal_share` of the normal weight. So its `mix` is a source's
# "abnormal" rows, "both" its classes, or the "source" with no target row.
source_mixes <- function(counts, pools, lambdas, by_rows, shares) {
  target_rows <- counts$evidence
  by_rows <- by_rows && is.null(lambdas)
  shares <- if (target_rows == 0 || by_rows) {
    1
  } else if (is.null(lambdas)) {
    pmax(
      shares,
      (shares == blend_constants$shares[2]) * (1 - target_rows / blend_constants$spread_rows)
    )
  } else {
    1 / (1 + 1 / lambdas)
  }
  shares <- sort(unique(shares[shares > 0]))
  mixes <- slice_rows(pools, rep(seq_len(nrow(pools)), each = 2 * length(shares)))
  mixes$source_normals <- rep_len(rep(c(FALSE, TRUE), each = length(shares)), nrow(mixes))
  mixes <- c(mixes, list(share = rep_len(shares, nrow(mixes))))
  normal <- vapply(mixes$normal, sum, 0)
  abnormal <- vapply(mixes$abnormal, sum, 0)
  if (by_rows) {
    mixes$share <- abnormal / (abnormal + counts$target$abnormal)
  }
  mixes$normal_share <- mixes$source_normals *
    if (by_rows) normal / (normal + counts$target$normal) else mixes$share
  # Alone and without its normal rows, a source teaches mostly how the sites differ.
  wasted <- is.null(lambdas) & target_rows > 0 & mixes$share == 1
  mixes <- lapply(mixes, `[`, ifelse(mixes$source_normals, normal > 0, !wasted))
  kind <- 2 * mixes$source + mixes$source_normals
  mixes$prior <- mixes$prior *
    blend_constants$source_priors[mixes$source_normals + 1] /
    tabulate(kind)[kind]
  mixes$mix <- c("abnormal", "both", "source")[1 + mixes$source_normals + (mixes$normal_share == 1)]
  mixes
}

# A model's candidates, with the weight of each domain in each class, and the penalty's scale.
model_mixes <- function(model, counts, pools, lambdas) {
  recipe <- model$recipe
  by_rows <- is.null(recipe$normal_weight)
  none <- list(numeric(nrow(counts$sources)))
  alone <- list(
    source = 0L,
    normal = none,
    abnormal = none,
    prior = 1,
    source_normals = FALSE,
    share = 0,
    normal_share = 0,
    mix = "target"
  )
  mixes <- source_mixes(counts, pools, lambdas, by_rows, recipe$shares %||% blend_constants$shares)
  if (counts$evidence > 0) {
    mixes <- Map(c, alone, mixes[names(alone)])
  }
  # Shares that the user has chosen, and the few that there are with no label, are all tried.
  if (!is.null(recipe$mixes) && counts$evidence > 0) {
    wanted <- if (is.null(lambdas)) {
      mixes$mix %in% recipe$mixes
    } else {
      mixes$mix != "target" | "target" %in% recipe$mixes
    }
    mixes <- lapply(mixes, `[`, wanted)
  }
  source_rows <- vapply(mixes$abnormal, sum, 0)
  if (by_rows) {
    normal_rows <- counts$target$normal + mixes$source_normals * vapply(mixes$normal, sum, 0)
    rows <- normal_rows + counts$target$abnormal + source_rows
    normal_weight <- normal_rows / rows
    penalty_scale <- 1 / rows
  } else {
    normal_weight <- rep(recipe$normal_weight, length(source_rows))
    effective <- 1 /
      ((1 - mixes$share)^2 / max(counts$evidence, 1) + mixes$share^2 / pmax(source_rows, 1))
    penalty_scale <- (effective / blend_constants$usual_rows)^-recipe$decay
  }
  by_domain <- function(total, share, rows) total * c(1 - share, share * rows / max(sum(rows), 1))
  vctrs::new_data_frame(c(
    mixes[c("source", "source_normals", "share")],
    list(
      prior = mixes$prior * recipe$prior,
      normal_weights = Map(by_domain, normal_weight, mixes$normal_share, mixes$normal),
      abnormal_weights = Map(by_domain, 1 - normal_weight, mixes$share, mixes$abnormal),
      source_rows = rep(recipe$source_rows %||% Inf, length(source_rows)),
      penalty_scale = penalty_scale^model$adapts_penalty
    )
  ))
}
