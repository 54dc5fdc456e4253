# From each older format of saved fit to the opened fit of today. Format 1 becomes format 2 first.

migrate <- function(fit) {
  old <- fit$detector
  check_intact(
    isTRUE(fit$format %in% 1:2) && is.list(old) && is.list(fit$report) && is.list(fit$preprocessor)
  )
  check_intact(length(fit$custom) == length(old$models))
  if (fit$format == 1) {
    check_intact(identical(fit$checksum, core_checksum(old)) || was_saved_as_text(old))
  } else {
    exact <- c("outcome", "detector", "calibration")
    check_intact(identical(fit$checksum, core_checksum(fit[exact])))
    read <- function(x) readBin(x, "double", length(x) / 8, endian = "little")
    fit[exact] <- rapply(fit[exact], read, "tlnp_doubles", how = "replace")
  }
  # Their checksums did not cover every field.
  rlang::try_fetch(
    migrate_program_2(migrate_format_2(if (fit$format == 1) migrate_format_1(fit) else fit)),
    simpleError = function(error) check_intact(FALSE)
  )
}

# It kept no account of its units beside its keys and its calibration rows.
migrate_format_2 <- function(fit) {
  calibration <- fit$calibration
  unit <- units_of(calibration$normal)
  fit$units <- learned_units(
    list(
      subject = if (is.character(fit$keys$cluster)) fit$keys$cluster,
      renewal = as.double(calibration$units == "cluster"),
      same = if (is.character(fit$keys$cluster) && calibration$units == "time") fit$keys$cluster,
      clock = fit$keys$time,
      rows = if (calibration$units %in% c("time", "neighbours")) length(unit) / max(unit)
    ),
    calibration
  )
  # Each group that it named had a threshold of its own, and it said that other rows were normal.
  fit$calibration[c("slots", "caps")] <- list(seq_along(calibration$threshold), TRUE)
  if (!is.null(calibration$groups)) {
    for (class in c("normal", "abnormal")) {
      fit$calibration[[class]]$member <- calibration[[class]]$group
    }
  }
  # Its tracker counted the confirmed rows of all groups together.
  old <- calibration$tracked
  if (!is.null(old)) {
    tracked <- new_tracking(calibration)
    tracked[c("step", "has_moved")] <- list(old$step, old$rows[1] > 0)
    tracked$counts[[1]] <- c(old$rows - old$flags, 0, old$flags, 0)
    fit$calibration$tracked <- tracked
  }
  fit$probability <- fit$detector$probability
  fit$outcome$term <- fit$preprocessor$outcome_term
  if (!is.null(fit$outcome$term)) {
    fit$outcome$term$name <- fit$outcome$name
  }
  for (name in names(fit$reference$columns)) {
    fit$reference$columns[[name]]$is_clock <- fit$reference$columns[[name]]$kind == "time"
  }
  fit
}

migrate_format_1 <- function(fit) {
  old <- fit$detector
  list(
    outcome = list(name = old$outcome, levels = old$levels, abnormal = old$abnormal),
    keys = list(domain = fit$domain$column, target = fit$domain$target),
    preprocessor = migrate_preprocessor_1(fit$preprocessor),
    detector = old[c("encoder", "models", "ensemble", "probability")],
    calibration = migrate_calibration_1(fit),
    rows = list(abnormal_scores = fit$report$target_scores),
    fingerprints = migrate_fingerprints_1(fit$report),
    report = migrate_report_1(fit$report),
    custom = fit$custom,
    threads = fit$threads,
    call = fit$call
  )
}

# saveRDS(ascii = TRUE) rounds the doubles of format 1, which breaks its checksum. Only doubles that
# have been rounded so all pass through text unchanged.
was_saved_as_text <- function(detector) {
  is.list(detector) &&
    length(detector$normal_scores) > 0 &&
    identical(unserialize(serialize(detector, NULL, ascii = TRUE)), detector)
}

migrate_calibration_1 <- function(fit) {
  old <- fit$detector
  scores <- old$normal_scores
  normal <- list(blend = scores, abnormal = logical(length(scores)), group = 1L)
  origin <- if (is.null(old$delta)) "training" else "held_out"
  labels <- lapply(fit$calibration_labels, label_hashes)
  calibration <- new_calibration(normal, origin, "rows", labels = labels)
  own <- if (origin == "training" && fit$report$method == "constrained") old$threshold
  calibration <- set_thresholds(calibration, old$alpha, old$delta, own)
  calibration$threshold <- old$threshold
  calibration
}

# It knew its training rows by a sample of their scores, which tell nothing if they are often tied.
migrate_fingerprints_1 <- function(old) {
  scores <- if (mean(vctrs::vec_duplicate_detect(old$normal_scores)) < 0.1) old$normal_scores
  list(hashes = unique(short_hash(hash_scores(scores))), share = length(scores) / sum(old$counts))
}

hash_scores <- function(scores) {
  hash_rows(vctrs::data_frame(score = as.double(scores)), "score")
}

# It knew the types of factors only, and kept its terms as stats::terms() makes them.
migrate_preprocessor_1 <- function(old) {
  terms <- NULL
  if (!is.null(old$terms)) {
    names <- vapply(as.list(attr(old$terms, "variables"))[-1], variable_name, "")
    calls <- stats::setNames(as.list(attr(old$terms, "predvars"))[-1], names)
    terms <- list(calls = calls, alone = names, env = environment(old$terms))
  }
  list(
    columns = old$columns,
    plain = old$plain,
    width = length(old$columns),
    types = lapply(old$levels, column_type, TRUE),
    terms = terms,
    recipe = old$recipe
  )
}

migrate_report_1 <- function(old) {
  # Its counts have normal rows above abnormal ones, and in `counts` the target's first.
  by_source <- function(counts) {
    vctrs::data_frame(
      source = as.character(colnames(counts)),
      normal = unname(counts[1, ]),
      abnormal = unname(counts[2, ])
    )
  }
  given <- by_source(old$source_rows)
  trainings <- old$trainings
  own <- if (old$method == "blend") {
    used <- trainings$weight * trainings$share
    weights <- vapply(given$source, function(name) sum(used[trainings$source %in% name]), 0)
    list(source_weights = unname(weights), by_source = old$held_out$by_source)
  } else {
    weights <- old$group_weights[c(FALSE, TRUE)]
    c(list(source_weights = source_shares(weights, nrow(given))), old[c("band", "target_bound")])
  }
  c(
    old[c("method", "loss", "ignored", "source_scores")],
    list(
      trained = list(
        target = list(normal = old$counts[[1, 1]], abnormal = old$counts[[2, 1]]),
        sources = by_source(old$counts[, -1, drop = FALSE])
      ),
      given = given,
      held_out = list(score = old$held_out$p_values, normal_size = old$counts[[1, 1]]),
      own = c(list(trainings = trainings), own)
    )
  )
}
