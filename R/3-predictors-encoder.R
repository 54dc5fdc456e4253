# The encoder: how each predictor becomes numbers. It is stored column-wise, as vectors with one
# element per predictor in use, and the core scales and expands what encode_columns() gives it.

# `parts` holds the preprocessed training columns of the target and then of each source. Their
# rows are returned in the order `arrangement`, which keeps the target's first.
learn_encoder <- function(parts, args, arrangement, control, runtime) {
  names <- names(parts[[1]])
  if (anyDuplicated(names) || !all(vapply(parts, function(x) identical(names(x), names), NA))) {
    abort_tlnp("The predictors must have distinct names, and the same in every source.", "columns")
  }
  by_column <- do.call(Map, c(list(list), unname(parts)))
  rules <- Map(learn_rule, by_column, names, MoreArgs = list(args = args, control = control))
  encoder <- list(
    names = enc2utf8(names),
    kinds = vapply(rules, `[[`, "", "kind", USE.NAMES = FALSE),
    labels = unname(lapply(rules, `[[`, "labels")),
    codes = unname(lapply(rules, `[[`, "codes"))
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
  category <- encoder$kinds == "category"
  encoder$levels <- category * vapply(encoder$codes, function(codes) max(codes, 0), 0)
  encoder$flags_missing <- !category & vapply(columns, anyNA, logical(1))
  encoder$scaled <- scaled_columns(control$scale_columns, names)[used]
  scales <- core_learn_scales(columns, length(columns[[1]]), length(parts[[1]][[1]]), runtime)
  list(encoder = c(encoder, scales), columns = columns, ignored = ignored)
}

learn_rule <- function(pieces, name, args, control) {
  first <- pieces[[1]]
  if (is.numeric(first) && !is.object(first)) {
    return(list(kind = "number"))
  }
  # A column that is all NA has lost its type.
  typed <- Position(function(x) !is.logical(x) || !all(is.na(x)), pieces, nomatch = 1)
  kind <- column_kind(pieces[[typed]], name)
  if (kind == "ordered") {
    labels <- enc2utf8(setdiff(levels(pieces[[typed]]), NA))
    return(list(kind = kind, labels = labels, codes = seq_along(labels)))
  }
  if (kind != "category") {
    return(list(kind = kind))
  }
  if (holds_text_numbers(pieces[[typed]])) {
    abort_text_numbers(pieces[[typed]], name, args[[typed]])
  }
  labels <- lapply(pieces, outcome_labels)
  apart <- vapply(labels, function(x) !any(x %in% labels[[1]]) && anyDuplicated(x) > 0, NA)
  if (any(apart)) {
    inform_tlnp(
      "In {.val {name}}, {.arg {args[apart]}} and the target have no label in common.",
      "labels"
    )
  }
  pool_labels(unlist(labels, use.names = FALSE), control)
}

# Frequent labels get a level each. The rare ones share the last, if there are any.
pool_labels <- function(values, control) {
  labels <- sort(enc2utf8(unique(values)), method = "radix", na.last = TRUE)
  counts <- tabulate(match(values, labels), length(labels))
  frequent <- counts >= control$min_level_count &
    rank(-counts, ties.method = "first") <= control$max_levels
  codes <- ifelse(frequent, cumsum(frequent), sum(frequent) + 1)
  # The last code is that of a label never seen.
  list(kind = "category", labels = labels, codes = c(codes, (sum(frequent) + 1) * !all(frequent)))
}

frequent_labels <- function(x, control) {
  rule <- pool_labels(outcome_labels(x), control)
  rare <- rule$codes[length(rule$codes)]
  rule$labels[utils::head(rule$codes, -1) != rare]
}

# One double vector per predictor in use, and by column the labels that training did not have.
encode_columns <- function(encoder, predictors, arg) {
  columns <- unname(predictors[encoder$names])
  ready <- encoder$kinds == "number" &
    vapply(columns, is.double, NA) &
    !vapply(columns, is.object, NA)
  unseen <- list()
  for (j in which(!ready)) {
    x <- columns[[j]]
    name <- encoder$names[j]
    if (!encoder$kinds[j] %in% c("category", "ordered")) {
      columns[[j]] <- as.double(unclass(as_type(x, kind_types[[encoder$kinds[j]]], name, arg)))
      next
    }
    column_kind(x, name)
    positions <- match_labels(x, encoder$labels[[j]])
    if (anyNA(positions)) {
      unseen[[name]] <- setdiff(outcome_labels(x[is.na(positions)]), NA)
      positions[is.na(positions)] <- length(encoder$labels[[j]]) + 1L
    }
    columns[[j]] <- as.double(encoder$codes[[j]])[positions]
  }
  list(columns = columns, unseen = unseen)
}

ignore_reasons <- function(columns, encoder) {
  constant <- vapply(columns, function(x) if (anyNA(x)) all(is.na(x)) else min(x) == max(x), NA)
  first <- vctrs::vec_duplicate_id(columns)
  copied <- first < seq_along(columns) & encoder$kinds[first] == encoder$kinds
  reasons <- rep(NA_character_, length(columns))
  reasons[copied] <- paste("same as", encoder$names[first[copied]])
  reasons[constant] <- ifelse(
    lengths(encoder$labels) > 1 & encoder$kinds == "category",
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
