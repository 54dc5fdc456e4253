# Features: the columns that models read. They are a table with a row for each predictor in use, and
# then for each derived column: its `name`, the `value` that holds it, its `kind`, the `levels` of a
# category, the names of its `encoded` columns, and the fields of the core's Encoder.

# `predictors` are rows of schemas, with their `columns` of values for the `training` rows. Returns
# the `features` with their `columns`, the `steps` that make them, and the `ignored` predictors.
learn_features <- function(predictors, columns, training, settings, runtime) {
  control <- settings$control
  derives <- is_default_blend(settings)
  predictors$scaled <- scaled_columns(control$scale_columns, predictors$name)
  # The default blend tells all labels apart, by their rates.
  limits <- replace(control, "max_levels", if (derives) Inf else control$max_levels)
  predictors$codes <- list(NULL)
  for (j in which(has_labels(predictors$kind))) {
    predictors$codes[[j]] <- label_codes_of(type_at(predictors, j), columns[[j]], training, limits)
    columns[[j]] <- predictors$codes[[j]][columns[[j]]]
  }
  reasons <- ignore_reasons(predictors, columns, training$holder)
  ignored <- stats::setNames(reasons, predictors$name)[!is.na(reasons)]
  if (!anyNA(reasons)) {
    abort_tlnp("columns", "No predictor varies in the training rows. Give one that does.")
  }
  made <- list(
    predictors = slice_rows(predictors, is.na(reasons)),
    columns = columns[is.na(reasons)]
  )
  if (derives) {
    made <- with_rates(with_differences(made, training, runtime), training, control)
  }
  features <- predictor_features(made$predictors)
  steps <- c(features$steps, made$steps)
  features <- vctrs::vec_rbind(features$features, made$derived)
  columns <- stats::setNames(made$columns, features$value)
  features$flags_missing <- features$levels == 0 & vapply(columns, anyNA, NA, USE.NAMES = FALSE)
  scales <- core_learn_scales(columns, training$holder, sum(training$domain == 0), runtime)
  features <- with_scales(features, scales)
  list(features = features, columns = columns, steps = steps, ignored = ignored)
}

# The number that each position among a column's labels stands for, and last that of other labels.
# Those have a level of their own, if training had any.
label_codes_of <- function(type, positions, training, control) {
  if (type$kind == "ordered") {
    return(as.double(c(seq_along(type$labels[-1]), NA, NA)))
  }
  kept <- frequent_labels(positions, length(type$labels), training, control)
  other <- (length(kept) + 1) * !all(positions %in% kept)
  replace(rep(other, length(type$labels) + 1), kept, seq_along(kept))
}

# The positions, of `count`, that get a level each. If there are too many, those that say most about
# the target's abnormal rows come first.
frequent_labels <- function(positions, count, training, control) {
  rows <- function(chosen) tabulate(positions[chosen], count)
  in_target <- training$domain == 0
  ranked <- order(
    rows(in_target & training$abnormal) == 0,
    rows(in_target) == 0,
    -rows(training$abnormal),
    -rows(TRUE)
  )
  sort(utils::head(ranked[rows(TRUE)[ranked] >= control$min_level_count], control$max_levels))
}

ignore_reasons <- function(predictors, columns, holders) {
  constant <- vapply(columns, function(x) !anyNA(x) && min(x) == max(x), NA)
  holding <- function(x) if (anyNA(x)) vctrs::vec_unique_count(holders[!is.na(x)]) else Inf
  holding <- vapply(columns, holding, 0)
  first <- vctrs::vec_duplicate_id(unname(columns))
  copied <- first < seq_along(columns) & predictors$kind[first] == predictors$kind
  reasons <- ifelse(copied, paste("same as", predictors$name[first]), NA_character_)
  reasons[holding < fewest_holders] <- "too few rows have a value"
  reasons[constant | holding == 0] <- "constant"
  all_rare <- constant & lengths(predictors$rare) > 1
  replace(reasons, all_rare, "every label is rare, like an identifier")
}

scaled_columns <- function(chosen, names) {
  known <- if (is.character(chosen)) names else seq_along(names)
  if (!all(chosen %in% known)) {
    abort_tlnp(
      "argument",
      "{.arg scale_columns} has {.val {setdiff(chosen, known)}}, and there is no such predictor."
    )
  }
  is.null(chosen) | known %in% chosen
}

# The `features` of predictors that have their `codes`, and the `steps` that look those up.
predictor_features <- function(predictors) {
  features <- new_features(predictors$name, predictors$value, predictors$kind, predictors$scaled)
  coded <- which(has_labels(predictors$kind))
  features$value[coded] <- paste("level:", predictors$name[coded])
  for (j in which(predictors$kind == "category")) {
    codes <- predictors$codes[[j]]
    shown <- label_identity(as.character(predictors$labels[[j]]))[match(seq_len(max(codes)), codes)]
    shown[codes[length(codes)]] <- "other"
    features$encoded[[j]] <- paste0(features$name[j], "_", ifelse(is.na(shown), "missing", shown))
    features$levels[j] <- max(codes)
  }
  steps <- lapply(coded, function(j) {
    new_step("look_up", predictors$value[j], features$value[j], values = predictors$codes[[j]])
  })
  list(features = features, steps = steps)
}

new_features <- function(name, value, kind, scaled = TRUE) {
  features <- vctrs::data_frame(name = name, value = value, kind = kind, scaled = scaled)
  vctrs::data_frame(features, levels = 0, encoded = as.list(name))
}

with_scales <- function(features, scales) {
  flagged <- features$flags_missing
  features$encoded[flagged] <- lapply(features$name[flagged], paste0, c("", "_missing"))
  vctrs::vec_cbind(features, vctrs::new_data_frame(scales))
}

count_features <- function(features) {
  c(
    numeric = sum(features$kind %in% setdiff(names(kind_empties), "category")),
    categorical = sum(features$levels > 0),
    encoded = sum(lengths(features$encoded)),
    gapped = sum(features$flags_missing)
  )
}
