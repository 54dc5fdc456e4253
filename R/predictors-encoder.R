# The encoder: how each predictor becomes numbers. It is stored column-wise, as vectors with one
# element per predictor in use, and the core scales and expands what encode_columns() gives it.

# `parts` holds the preprocessed training columns of the target and then of each source. `rows` has
# the `domain`, class, `fold` and `place` of all their rows, and they are returned by place.
learn_encoder <- function(parts, args, rows, settings, runtime) {
  control <- settings$control
  names <- names(parts[[1]])
  if (anyDuplicated(names) || !all(vapply(parts, function(x) identical(names(x), names), NA))) {
    abort_tlnp("The predictors must have distinct names, and the same in every source.", "columns")
  }
  by_column <- do.call(Map, c(list(list), unname(parts)))
  arrangement <- order(rows$place)
  # The default blend tells all labels apart, by their rates.
  limits <- replace(
    control,
    "max_levels",
    if (is_default_blend(settings)) Inf else control$max_levels
  )
  rules <- Map(
    learn_rule,
    by_column,
    names,
    MoreArgs = list(domains = names(parts), rows = rows, control = limits)
  )
  encoder <- list(
    names = as_text(names),
    kinds = vapply(rules, `[[`, "", "kind", USE.NAMES = FALSE),
    labels = unname(lapply(rules, `[[`, "labels")),
    codes = unname(lapply(rules, `[[`, "codes")),
    rare = unname(lapply(rules, `[[`, "rare"))
  )
  encoded <- Map(function(part, arg) encode_columns(encoder, part, arg)$columns, parts, args)
  columns <- do.call(Map, c(function(...) c(...)[arrangement], unname(encoded)))

  reasons <- ignore_reasons(columns, encoder)
  used <- is.na(reasons)
  if (!any(used)) {
    abort_tlnp("No predictor varies in the training rows. Give one that does.", "columns")
  }
  columns <- columns[used]
  ignored <- stats::setNames(reasons[!used], encoder$names[!used])
  encoder <- lapply(encoder, `[`, used)
  derived <- list()
  if (is_default_blend(settings)) {
    rows <- slice_rows(rows, arrangement)
    learned <- learn_rates(encoder, columns, rows, control)
    encoder <- learned$encoder
    columns <- learned$columns
    normal <- which(rows$domain == 0 & !rows$abnormal)
    encoder$differences <- find_differences(columns, encoder$kinds, normal)
    derived <- c(difference_columns(columns, encoder$differences), learned$rate_columns)
  }
  # The vectors from here on have an element for each derived column too, after the predictors'.
  more <- length(derived)
  columns <- c(columns, derived)
  category <- c(encoder$kinds == "category", logical(more))
  encoder$levels <- category *
    c(vapply(encoder$codes, function(codes) max(codes, 0), 0), numeric(more))
  encoder$flags_missing <- !category & vapply(columns, anyNA, logical(1))
  encoder$scaled <- c(scaled_columns(control$scale_columns, names)[used], rep(TRUE, more))
  scales <- core_learn_scales(columns, length(columns[[1]]), length(parts[[1]][[1]]), runtime)
  list(encoder = c(encoder, scales), columns = columns, ignored = ignored)
}

learn_rule <- function(pieces, name, domains, rows, control) {
  first <- pieces[[1]]
  if (is.numeric(first) && !is.object(first)) {
    return(list(kind = "number"))
  }
  # A column that is all NA has lost its type.
  typed <- Position(function(x) !is.logical(x) || !all(is.na(x)), pieces, nomatch = 1)
  kind <- column_kind(pieces[[typed]], name)
  if (kind == "ordered") {
    labels <- as_text(setdiff(levels(pieces[[typed]]), NA))
    return(list(kind = kind, labels = labels, codes = seq_along(labels)))
  }
  if (kind != "category") {
    return(list(kind = kind))
  }
  type <- list(empty = character(), labels = unique(outcome_labels(pieces[[typed]])))
  labels <- lapply(pieces, as_label_type, type)
  apart <- vapply(labels, function(x) !any(x %in% labels[[1]]) && anyDuplicated(x) > 0, NA)
  if (any(apart)) {
    inform_tlnp(
      "In {.val {name}}, the target and {.val {domains[apart]}} have no label in common.",
      "labels"
    )
  }
  values <- unlist(labels, use.names = FALSE)
  kept <- frequent_labels(values, control, rows$domain == 0, rows$abnormal)
  rare <- unique(values[!values %in% kept])
  list(
    kind = "category",
    labels = kept,
    # The last is the code of every other label: a level of their own, if training had any.
    codes = c(seq_along(kept), (length(kept) + 1) * (length(rare) > 0)),
    rare = label_hashes(rare)
  )
}

# The labels that get a level each. If there are too many, those that say most about the target's
# abnormal rows come first.
frequent_labels <- function(x, control, in_target = TRUE, abnormal = FALSE) {
  values <- outcome_labels(x)
  labels <- sort(unique(values), method = "radix", na.last = TRUE)
  positions <- match(values, labels)
  count <- function(chosen) tabulate(positions[chosen], length(labels))
  frequent <- which(count(TRUE) >= control$min_level_count)
  ranked <- order(
    count(in_target & abnormal) == 0,
    count(in_target) == 0,
    -count(abnormal),
    -count(TRUE)
  )
  labels[sort(utils::head(intersect(ranked, frequent), control$max_levels))]
}

# A rare label may be a person's name. A fit keeps only enough to tell that it has seen one.
label_hashes <- function(labels) {
  as.integer(core_text_keys(sprintf("%.15g", label_values(as.character(labels)))) %% 2^24)
}

# One double vector per predictor in use, and by column the labels that training did not have.
encode_columns <- function(encoder, predictors, arg) {
  columns <- unname(predictors[encoder$names])
  ready <- encoder$kinds == "number" & vapply(columns, is_bare_number, NA)
  columns[ready] <- lapply(columns[ready], as.double)
  unseen <- list()
  label_positions <- list()
  for (j in which(!ready)) {
    x <- columns[[j]]
    name <- encoder$names[j]
    if (!encoder$kinds[j] %in% c("category", "ordered")) {
      columns[[j]] <- as.double(unclass(as_type(x, kind_types[[encoder$kinds[j]]], name, arg)))
      next
    }
    if (!is.factor(x)) {
      column_kind(x, name)
    }
    positions <- match_labels(x, encoder$labels[[j]])
    if (anyNA(positions)) {
      others <- setdiff(outcome_labels(x[is.na(positions)]), NA)
      unseen[[name]] <- others[!label_hashes(others) %in% encoder$rare[[j]]]
      positions[is.na(positions)] <- length(encoder$labels[[j]]) + 1L
    }
    columns[[j]] <- as.double(encoder$codes[[j]])[positions]
    label_positions[[j]] <- positions
  }
  rates <- lapply(encoder$rates, function(rate) rate$values[label_positions[[rate$column]]])
  list(
    columns = c(columns, difference_columns(columns, encoder$differences), rates),
    unseen = unseen
  )
}

is_bare_number <- function(x) {
  !is.object(x) && (is.numeric(x) || is.logical(x))
}

ignore_reasons <- function(columns, encoder) {
  constant <- vapply(columns, function(x) if (anyNA(x)) all(is.na(x)) else min(x) == max(x), NA)
  first <- vctrs::vec_duplicate_id(columns)
  copied <- first < seq_along(columns) & encoder$kinds[first] == encoder$kinds
  reasons <- rep(NA_character_, length(columns))
  reasons[copied] <- paste("same as", encoder$names[first[copied]])
  reasons[constant] <- ifelse(
    lengths(encoder$rare) > 1,
    "every label is rare, like an identifier",
    "constant"
  )[constant]
  reasons
}

scaled_columns <- function(chosen, names) {
  if (is.null(chosen)) {
    return(rep(TRUE, length(names)))
  }
  known <- if (is.character(chosen)) names else seq_along(names)
  if (!all(chosen %in% known)) {
    abort_tlnp(
      "{.arg scale_columns} has {.val {setdiff(chosen, known)}}, and there is no such predictor.",
      "argument"
    )
  }
  known %in% chosen
}

feature_widths <- function(encoder) {
  ifelse(encoder$levels > 0, encoder$levels, 1 + encoder$flags_missing)
}

# The names of the encoded columns, in the core's order.
feature_names <- function(encoder) {
  names <- Map(
    function(name, levels, labels, codes, flagged) {
      if (levels == 0) {
        return(c(name, if (flagged) paste0(name, "_missing")))
      }
      shown <- labels[match(seq_len(levels), codes)]
      shown[codes[length(codes)]] <- "other"
      paste0(name, "_", ifelse(is.na(shown), "missing", shown))
    },
    encoder$names,
    encoder$levels,
    encoder$labels,
    encoder$codes,
    encoder$flags_missing
  )
  make.unique(unlist(names, use.names = FALSE))
}
