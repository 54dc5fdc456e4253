# Formula terms. A design's `terms` have the `calls` that make variables, the ones that are
# predictors `alone`, and the `interactions`.

new_term <- function(call, env, columns) {
  code <- fold_tables(call, env, columns)
  list(name = variable_name(call), call = code, env = slim_environment(code, env, columns))
}

# Returns the `predictors` as rows of schemas, their `columns` for the `training` rows
# in `frame`, and the `steps` that make them.
learn_terms <- function(design, schema, frame, training, control) {
  terms <- design$terms
  crossed <- rlang::set_names(as.character(unique(unlist(terms$interactions))))
  own <- schema_rows(schema, union(design$plain, intersect(crossed, schema$name)))
  # R spreads a matrix into its columns.
  matrices <- rlang::set_names(own$name[own$kind == "other"])
  own <- slice_rows(own, own$kind != "other")
  calls <- c(terms$calls, lapply(lapply(matrices, as.name), new_term, baseenv(), matrices))
  learned <- lapply(calls, learn_term, schema, frame, training)
  joined <- function(field) do.call(c, unname(lapply(learned, `[[`, field)))
  values <- c(read_values(own, frame, "data")$values, joined("values"))
  rows_of <- function(name) learned[[name]]$rows %||% schema_rows(own, name)
  in_target <- training$domain == 0
  parts <- lapply(crossed, function(name) {
    rows <- rows_of(name)
    kept <- if (identical(has_labels(rows$kind), TRUE)) {
      positions <- values[[rows$value]][in_target]
      frequent_labels(positions, length(rows$labels[[1]]), training[in_target, ], control)
    }
    variable_parts(name, rows, kept, learned[[name]]$suffixes)
  })
  widths <- vapply(terms$interactions, function(names) prod(lengths(parts[names])), 0)
  check_terms(sum(widths), nrow(frame), control)
  products <- product_steps(terms$interactions, parts)
  values <- c(values, load_steps(products$steps, names(values), products$rows$value)(values, 1))
  alone <- lapply(c(intersect(design$plain, matrices), terms$alone), rows_of)
  plain <- slice_rows(own, own$name %in% design$plain)
  predictors <- vctrs::vec_rbind(plain, !!!alone, products$rows)
  steps <- c(joined("steps"), products$steps)
  list(predictors = predictors, columns = values[predictors$value], steps = steps)
}

# Calls such as scale() are given the constants that they learn. The core runs what it can.
learn_term <- function(term, schema, frame, training) {
  term <- pool_term(term, schema, frame)
  read <- schema_rows(schema, intersect(all.vars(term$call), names(frame)))
  target <- slice_rows(frame[read$name], training$domain == 0)
  value <- suppressWarnings(evaluate_term(term, target))
  term$call <- stats::makepredictcall(value, term$call)
  rows <- new_schema(stats::setNames(list(double()), term$name), "term:")
  steps <- arithmetic_steps(core_code(term$call, read, term$env), rows$value)
  if (length(steps) > 0 && nrow(read) > 0) {
    values <- read_values(read, frame, "data")$values
    run <- load_steps(steps_behind(steps, rows$value), names(values), rows$value)
    return(list(steps = steps, rows = rows, values = run(values, 1)))
  }
  check_term(term, target)
  step <- list(operation = "term", inputs = read$value, term = term, pooled = term$pooled)
  c(learn_step(step, frame, training), list(suffixes = colnames(value)))
}

# The code in the names of the schema's values. What is not base R on plain numbers becomes NULL.
core_code <- function(code, schema, env) {
  if (is.name(code)) {
    j <- match(as.character(code), schema$name)
    if (is.na(j)) {
      return(if (nzchar(code)) Find(is_bare_number, list(get0(as.character(code), env))))
    }
    return(
      if (schema$kind[j] == "number" && is_bare_number(schema$empty[[j]])) as.name(schema$value[j])
    )
  }
  if (!is.call(code)) {
    return(code)
  }
  name <- deparse1(code[[1]])
  parts <- lapply(as.list(code)[-1], core_code, schema, env)
  if (!identical(get0(name, env, "function"), get0(name, baseenv(), ifnotfound = NA))) {
    NULL
  } else if (name %in% c("I", "(") && length(parts) == 1) {
    parts[[1]]
  } else if (
    name == "scale" &&
      identical(names(parts), c("", "center", "scale")) &&
      all(vapply(parts[-1], is.double, NA))
  ) {
    call("/", call("-", parts[[1]], parts$center), parts$scale)
  } else {
    as.call(c(code[[1]], parts))
  }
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
  value <- rlang::try_fetch(eval(term$call, frame, term$env), error = function(error) {
    abort_tlnp(
      "formula",
      "The formula's {.code {term$name}} could not be computed.",
      parent = error
    )
  })
  if (NROW(value) != nrow(frame)) {
    abort_tlnp(
      "formula",
      "The formula's {.code {term$name}} does not give one value for each row.",
      i = "Make it of the table's own columns."
    )
  }
  value
}

check_term <- function(term, frame) {
  if (!is_row_wise(function(frame) list(evaluate_term(term, frame)), probe_rows(frame))) {
    abort_tlnp(
      "formula",
      "The value of {.code {term$name}} in one row depends on the other rows.",
      i = "Use fixed constants, or compute the column in {.arg data} first.",
      i = "{.fn scale}, {.fn poly} and splines remember their constants, unless another call holds
           them."
    )
  }
}
