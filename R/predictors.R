# The one way from the user's columns to predictors. Columns get their training types, and then
# formula terms or a recipe see them, in the user's order. All is learned on training rows alone.

# Learns the preprocessor and the encoder, and encodes the training rows in the core's order.
learn_predictors <- function(design, rows, settings, runtime) {
  table <- rows$table
  training <- which(table$role == "training")
  by_domain <- unname(split(training, table$domain[training]))
  frames <- lapply(by_domain, user_rows, rows = rows)
  first <- vapply(by_domain, `[`, 0L, 1)
  args <- rows$args[table$frame[first]]
  frames[-1] <- lapply(
    frames[-1],
    fill_absent,
    frames[[1]],
    !table$abnormal[by_domain[[1]]],
    design$columns
  )
  preprocessor <- learn_preprocessor(design, frames[[1]], settings$control)
  predictors <- Map(preprocess, list(preprocessor), frames, args)
  check_text_columns(design, predictors[[1]])
  training <- slice_rows(table[c("domain", "abnormal", "fold", "place")], unlist(by_domain))
  names(predictors) <- c("target", rows$sources)[table$domain[first] + 1]
  c(learn_encoder(predictors, args, training, settings, runtime), list(preprocessor = preprocessor))
}

# A column that a source did not record must not mark its rows, or a gap would be learned as
# abnormal. They get the values of random normal target rows, which say nothing. So a column that
# the target did not record becomes empty in the source too.
fill_absent <- function(source, target, is_normal, columns) {
  absent <- union(empty_columns(source, columns), empty_columns(target, columns))
  if (length(absent) > 0) {
    source[absent] <- slice_rows(
      target[absent],
      which(is_normal)[sample.int(sum(is_normal), nrow(source), TRUE)]
    )
  }
  source
}

# The design's `columns`, `plain` columns and `outcome_term`, with what is learned: the columns'
# `width` and `types`, and the `terms` or the `recipe`.
learn_preprocessor <- function(design, training, control) {
  preprocessor <- design[c("columns", "plain", "outcome_term")]
  preprocessor$width <- design_width(design)
  preprocessor$types <- learn_types(design, training)
  typed <- with_types(training, preprocessor$types, "data")
  if (!is.null(design$terms)) {
    preprocessor$terms <- learn_terms(design$terms, typed, control)
  }
  if (!is.null(design$recipe)) {
    preprocessor$recipe <- prepare_recipe(design, training, typed)
  }
  preprocessor
}

# A vector or factor that no term or step reads needs no type here:
# the encoder keeps its kind and its labels.
learn_types <- function(design, training) {
  columns <- .subset(training, design$columns)
  simple <- vapply(columns, function(x) is.factor(x) || !(is.object(x) || is.array(x)), NA)
  simple <- simple & !names(columns) %in% c(design$stepped, term_columns(design$terms))
  if (!is.null(design$recipe) && !isFALSE(design$recipe$strings_as_factors)) {
    # recipes::prep() does so too, and recipes::bake() does not.
    roles <- design$recipe$var_info
    text <- vapply(columns, is.character, NA) &
      names(columns) %in% roles$variable[roles$role %in% "predictor"]
    columns[text] <- lapply(columns[text], factor)
  }
  lapply(columns[!simple], column_type)
}

with_types <- function(frame, types, arg) {
  if (length(types) == 0) {
    return(frame)
  }
  columns <- as.list(frame)
  columns[names(types)] <- Map(as_type, columns[names(types)], types, names(types), arg)
  vctrs::new_data_frame(columns, n = nrow(frame))
}

# A named list of predictor columns, each a vector.
preprocess <- function(preprocessor, frame, arg) {
  frame <- with_types(frame, preprocessor$types, arg)
  plain_predictors(
    if (is.null(preprocessor$recipe)) {
      c(.subset(frame, preprocessor$plain), term_predictors(preprocessor$terms, frame))
    } else {
      recipe_predictors(preprocessor$recipe, frame[preprocessor$columns], arg)
    }
  )
}

plain_predictors <- function(columns) {
  wrapped <- which(lengths(lapply(columns, attributes)) > 0)
  wrapped <- wrapped[!lapply(columns[wrapped], oldClass) %in% "factor"]
  if (length(wrapped) == 0) {
    return(columns)
  }
  columns[wrapped] <- lapply(columns[wrapped], plain_column)
  spread_matrices(columns)
}

spread_matrices <- function(columns) {
  if (!any(vapply(columns, is.array, logical(1)))) {
    return(columns)
  }
  pieces <- Map(
    function(x, name) {
      parts <- if (is.array(x)) {
        split(c(x), factor(c(col(as.matrix(x))), seq_len(NCOL(x))))
      } else {
        list(x)
      }
      stats::setNames(parts, if (length(parts) == 1) name else paste0(name, seq_along(parts)))
    },
    columns,
    names(columns)
  )
  do.call(c, unname(pieces))
}
