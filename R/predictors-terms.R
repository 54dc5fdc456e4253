# Formula terms. A design's `terms` have the `calls` that make variables, the ones that are
# predictors `alone`, and the `interactions`. A term is a `call` with the `env` that it runs in.

# Returns the `predictors` as rows of schemas, their `columns` for the training rows in `frame`, and
# the `steps` that make them.
learn_terms <- function(design, schema, frame, training, control) {
  terms <- design$terms
  own <- schema_rows(
    schema,
    union(design$plain, intersect(unlist(terms$interactions), schema$name))
  )
  # R spreads a matrix into its columns.
  matrices <- own$name[own$kind == "other"]
  own <- slice_rows(own, own$kind != "other")
  calls <- c(
    terms$calls,
    lapply(rlang::set_names(matrices), function(name) list(call = as.name(name), env = baseenv()))
  )
  learned <- Map(learn_term, calls, names(calls), MoreArgs = list(schema, frame, training, control))
  values <- c(
    read_values(own, frame, "data")$values,
    do.call(c, unname(lapply(learned, `[[`, "values")))
  )
  rows_of <- function(name) learned[[name]]$step$schema %||% schema_rows(own, name)
  parts <- lapply(
    rlang::set_names(as.character(unique(unlist(terms$interactions)))),
    function(name) {
      rows <- rows_of(name)
      kept <- if (identical(has_labels(rows$kind), TRUE)) {
        in_target <- training$domain == 0
        frequent_labels(
          values[[rows$value]][in_target],
          length(rows$labels[[1]]),
          training[in_target, ],
          control
        )
      }
      variable_parts(name, rows, kept, learned[[name]]$suffixes)
    }
  )
  check_limits(c(
    terms = sum(vapply(terms$interactions, function(names) prod(lengths(parts[names])), 0))
  ))
  products <- product_steps(terms$interactions, parts)
  values <- c(values, load_steps(products$steps, names(values), products$rows$value)(values, 1))
  alone <- lapply(c(intersect(design$plain, matrices), terms$alone), rows_of)
  predictors <- vctrs::vec_rbind(
    slice_rows(own, own$name %in% design$plain),
    !!!alone,
    products$rows
  )
  steps <- c(unname(lapply(learned, `[[`, "step")), products$steps)
  list(predictors = predictors, columns = values[predictors$value], steps = steps)
}

# Calls such as scale() are given the constants that they learn.
learn_term <- function(term, name, schema, frame, training, control) {
  read <- schema_rows(schema, intersect(all.vars(term$call), names(frame)))
  target <- slice_rows(frame[read$name], training$domain == 0)
  written <- term$call
  value <- suppressWarnings(evaluate_term(term, target))
  term$call <- stats::makepredictcall(value, written)
  check_term(term, target, written)
  step <- list(operation = "term", inputs = read$value, name = name, term = term)
  c(learn_step(step, frame, control), list(suffixes = colnames(value)))
}

# The code of each factor that a variable brings to a product. Those of a label's variable are the
# indicators of its `kept` positions.
variable_parts <- function(name, rows, kept, suffixes) {
  parts <- lapply(rows$value, as.name)
  if (!is.null(kept)) {
    parts <- lapply(kept, function(position) call("==", parts[[1]], position))
    suffixes <- rows$labels[[1]][kept]
  }
  suffixes <- if (length(parts) == 1) "" else suffixes %||% seq_along(parts)
  stats::setNames(parts, gsub("`", "", paste0(name, suffixes, recycle0 = TRUE), fixed = TRUE))
}

# The `steps` of all interactions, and a row of a schema for each product.
product_steps <- function(interactions, parts) {
  multiply <- function(a, b) {
    products <- Map(function(x, y) call("*", x, y), rep(a, length(b)), rep(b, each = length(a)))
    stats::setNames(products, outer(names(a), names(b), paste, sep = ":"))
  }
  usable <- Filter(function(names) all(lengths(parts[names]) > 0), interactions)
  codes <- do.call(c, lapply(usable, function(names) Reduce(multiply, parts[names])))
  rows <- new_schema(lapply(codes, function(code) double()), "product:")
  steps <- do.call(c, unname(Map(arithmetic_steps, codes, rows$value)))
  list(steps = steps_behind(steps, rows$value), rows = rows)
}

evaluate_term <- function(term, frame) {
  call <- term$call
  value <- rlang::try_fetch(eval(call, frame, term$env), error = function(error) {
    abort_tlnp(
      "The formula's {.code {deparse1(call)}} could not be computed.",
      "formula",
      parent = error
    )
  })
  if (NROW(value) != nrow(frame)) {
    abort_tlnp(
      c(
        "The formula's {.code {deparse1(call)}} does not give one value for each row.",
        i = "Make it of the table's own columns."
      ),
      "formula"
    )
  }
  value
}

check_term <- function(term, frame, written = term$call) {
  if (!is_row_wise(function(frame) list(evaluate_term(term, frame)), probe_rows(frame))) {
    abort_tlnp(
      c(
        "The value of {.code {deparse1(written)}} in one row depends on the other rows.",
        i = "Use fixed constants, or compute the column in {.arg data} first.",
        i = "{.fn scale}, {.fn poly} and splines remember their constants, unless another call holds
         them."
      ),
      "formula"
    )
  }
}
