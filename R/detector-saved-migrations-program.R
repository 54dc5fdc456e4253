# Formats 1 and 2 had a `preprocessor`, an `encoder` and flat parameters, in place of a schema and a
# program.

migrate_program_2 <- function(fit) {
  old <- fit$detector
  encoder <- old$encoder
  fit$schema <- migrate_schema_2(fit)
  front <- migrate_front_2(fit)
  made <- migrate_features_2(encoder, front$predictors)
  fit$report$features <- count_features(made$features)
  models <- lapply(old$models, function(model) {
    c(model, list(columns = seq_len(nrow(made$features) - (model$unread %||% 0))))
  })
  viewed <- assign_views(models, made$features)
  old$ensemble$parameters <- lapply(old$ensemble$parameters, function(bytes) {
    readBin(bytes, "double", length(bytes) / 4, size = 4)
  })
  novelty <- old$novelty
  steps <- ensemble_steps(viewed$models, old$ensemble, if (is.null(novelty)) "blend" else "labels")
  # Its one-class score was part of the blend's.
  if (!is.null(novelty)) {
    farthest <- new_step("farthest", made$features$value, "farthest")
    farthest$arrays <- list(center = novelty$centers, below = novelty$below, above = novelty$above)
    log_distance <- quote(log(pmin(pmax(farthest, 1e-3), 1e9)))
    unusual <- call("+", novelty$intercept, call("*", novelty$slope, log_distance))
    blend <- arithmetic_steps(quote(pmax(labels, unusual)), "blend")
    steps <- c(steps, list(farthest), arithmetic_steps(unusual, "unusual"), blend)
  }
  with_program(fit, fit$schema, c(front$steps, made$steps, viewed$views, steps))
}

# Rows of a schema, by what the encoder and the interactions knew of these variables.
migrate_rows_2 <- function(fit, names, prefix, kinds = "other") {
  encoder <- fit$detector$encoder
  at <- match(names, encoder$names)
  crossed <- unname(as.list(fit$preprocessor$terms$labels)[names])
  rows <- new_schema(lapply(rlang::set_names(names), function(name) double()), prefix)
  kinds <- ifelse(lengths(crossed) > 0, "category", kinds)
  rows$kind[] <- ifelse(is.na(at), kinds, encoder$kinds[at])
  rows$empty <- unname(kind_empties[rows$kind])
  # It told a blank from a gap.
  rows$labels <- Map(function(own, more) unique(c(own, more, "", NA)), encoder$labels[at], crossed)
  rows$rare <- as.list(encoder$rare)[at]
  rows
}

migrate_schema_2 <- function(fit) {
  old <- fit$preprocessor
  kinds <- vapply(old$columns, function(name) fit$reference$columns[[name]]$kind %||% "other", "")
  schema <- migrate_rows_2(fit, old$columns, "column:", kinds)
  # A recipe's outputs may have the names of its inputs, and other kinds.
  if (!is.null(old$recipe)) {
    schema[c("empty", "rare")] <- list(list(NULL))
    schema[c("kind", "labels")] <- list(unname(kinds), list(c("", NA)))
  }
  for (j in which(schema$name %in% names(old$types))) {
    type <- old$types[[schema$name[j]]]
    schema$empty[[j]] <- type$empty
    schema$kind[j] <- column_type(type$empty, TRUE)$kind
    schema$labels[j] <- list(union(schema$labels[[j]], type$labels))
  }
  # An unnamed matrix must have the clocks that it left out, too.
  clocks <- rlang::rep_named(
    sprintf("(clock %d)", seq_len(old$width - nrow(schema))),
    list(double())
  )
  vctrs::vec_rbind(schema, new_schema(clocks, "column:", role = "ignored"))
}

# The `steps` before the encoder, and a row of a schema for each of its `predictors`.
migrate_front_2 <- function(fit) {
  old <- fit$preprocessor
  names <- fit$detector$encoder$names
  schema <- fit$schema
  step_of <- function(step, rows, columns) {
    inputs <- schema$value[schema$name %in% columns]
    c(step, list(inputs = inputs, output = rows$value, schema = rows))
  }
  if (!is.null(old$recipe)) {
    rows <- migrate_rows_2(fit, names, "recipe:")
    step <- step_of(list(operation = "recipe", recipe = old$recipe), rows, old$columns)
    return(list(steps = list(step), predictors = rows))
  }
  crossed <- as.character(unique(unlist(old$terms$interactions)))
  is_matrix <- vapply(schema$empty, is.array, NA)
  calls <- c(old$terms$calls, lapply(rlang::set_names(schema$name[is_matrix]), as.name))
  steps <- Map(
    function(call, name) {
      step <- list(
        operation = "term",
        term = list(name = name, call = call, env = old$terms$env %||% baseenv())
      )
      numbered <- startsWith(names, name) & grepl("^[0-9]*$", substring(names, nchar(name) + 1))
      rows <- migrate_rows_2(fit, setdiff(names[numbered], schema$name[!is_matrix]), "term:")
      # Only its value tells the columns that a variable brings to an interaction.
      if (name %in% crossed) {
        typical <- typical_row_2(fit, all.vars(call))
        step$suffixes <- colnames(suppressWarnings(evaluate_term(step$term, typical)))
        made <- suppressWarnings(run_in_r(step, typical, "data"))
        rows <- migrate_rows_2(fit, names(made), "term:", vapply(made, column_kind, ""))
      }
      step_of(step, rows, all.vars(call))
    },
    calls,
    names(calls)
  )
  parts <- lapply(rlang::set_names(crossed), function(name) {
    rows <- steps[[name]]$schema %||% schema_rows(schema, name)
    kept <- if (name %in% names(old$terms$labels)) match(old$terms$labels[[name]], rows$labels[[1]])
    variable_parts(name, rows, kept, steps[[name]]$suffixes)
  })
  products <- product_steps(old$terms$interactions, parts)
  plain <- slice_rows(schema, schema$name %in% old$plain & !is_matrix)
  rows <- vctrs::vec_rbind(plain, !!!unname(lapply(steps, `[[`, "schema")), products$rows)
  at <- match(names, rows$name)
  at[is.na(at)] <- match(gsub("\\", "", names[is.na(at)], fixed = TRUE), rows$name)
  list(steps = c(unname(steps), products$steps), predictors = slice_rows(rows, at))
}

typical_row_2 <- function(fit, names) {
  schema <- slice_rows(fit$schema, fit$schema$name %in% names)
  row <- lapply(stats::setNames(seq_len(nrow(schema)), schema$name), function(j) {
    typical <- c(stats::na.omit(fit$reference$columns[[schema$name[j]]]$typical), NA)[1]
    attributes(typical) <- attributes(kind_empties[[schema$kind[j]]])
    if (schema$kind[j] == "other") slice_rows(schema$empty[[j]] %||% NA, NA_integer_) else typical
  })
  convert_columns(schema, vctrs::new_data_frame(row, n = 1L), "data")
}

migrate_features_2 <- function(encoder, predictors) {
  # Its arrays had an element for each of its own labels, and one for all others.
  by_label <- function(values, j) {
    other <- length(encoder$labels[[j]]) + 1
    as.double(values)[c(match(predictors$labels[[j]], encoder$labels[[j]], other), other)]
  }
  predictors$codes <- lapply(seq_along(encoder$names), function(j) by_label(encoder$codes[[j]], j))
  predictors$scaled <- TRUE
  own <- predictor_features(predictors)
  field <- function(name) vapply(encoder$differences, function(pair) as.double(pair[[name]]), 0)
  pairs <- difference_steps(
    predictors,
    lapply(rlang::set_names(c("first", "second", "slope")), field)
  )
  rates <- lapply(encoder$rates, function(rate) {
    kind <- if (rate$from_sources) "source rate" else "target rate"
    rate_step(type_at(predictors, rate$column), kind, by_label(rate$values, rate$column))
  })
  features <- vctrs::vec_rbind(own$features, pairs$features, !!!lapply(rates, `[[`, "feature"))
  features[c("scaled", "flags_missing")] <- encoder[c("scaled", "flags_missing")]
  knots <- c("knots", "knot_scores")
  encoder[knots] <- lapply(encoder[knots], function(x) {
    unname(split(x, rep(seq_len(nrow(features)), encoder$knot_count)))
  })
  list(
    features = with_scales(features, encoder[c("median", "spread", "mean", "deviation", knots)]),
    steps = c(own$steps, pairs$steps, lapply(rates, `[[`, "step"))
  )
}
