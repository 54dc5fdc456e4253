# Formula terms: the `calls` that make variables, the ones that are predictors `alone`, and the
# `interactions`, with the `env` that the calls run in.

term_columns <- function(terms) {
  c(unlist(lapply(terms$calls, all.vars)), unlist(terms$interactions))
}

# Calls such as scale() are given the constants that they learn, and interactions their labels.
learn_terms <- function(terms, training, control) {
  terms$calls <- lapply(terms$calls, function(call) {
    learned <- stats::makepredictcall(
      suppressWarnings(evaluate_term(call, terms$env, training)),
      call
    )
    check_term(learned, terms$env, training[intersect(all.vars(learned), names(training))], call)
    learned
  })
  variables <- suppressWarnings(term_variables(terms, training))[unique(unlist(terms$interactions))]
  terms$labels <- lapply(Filter(holds_labels, variables), frequent_labels, control)
  widths <- replace(lapply(variables, NCOL), names(terms$labels), lengths(terms$labels))
  check_limits(c(
    terms = sum(vapply(terms$interactions, function(names) prod(unlist(widths[names])), 0))
  ))
  terms
}

evaluate_term <- function(call, env, frame) {
  value <- rlang::try_fetch(eval(call, frame, env), error = function(error) {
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

check_term <- function(call, env, frame, written = call) {
  suppressWarnings(evaluate_term(call, env, frame))
  if (!is_row_wise(function(frame) list(evaluate_term(call, env, frame)), probe_rows(frame))) {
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

term_variables <- function(terms, frame) {
  c(lapply(terms$calls, evaluate_term, terms$env, frame), frame)
}

term_predictors <- function(terms, frame) {
  if (is.null(terms)) {
    return(NULL)
  }
  variables <- term_variables(terms, frame)
  products <- lapply(terms$interactions, function(names) {
    interact(variables[names], terms$labels, nrow(frame))
  })
  c(variables[terms$alone], unlist(products, recursive = FALSE))
}

# Every frequent label gets an indicator, as in the encoder. The other labels get none.
interact <- function(variables, labels, n) {
  parts <- Map(
    function(x, name) {
      if (is.null(labels[[name]])) {
        return(if (is.matrix(x)) unclass(x) else column_values(plain_column(x), name))
      }
      positions <- match_labels(x, labels[[name]])
      indicators <- outer(
        replace(positions, is.na(positions), 0),
        seq_along(labels[[name]]),
        `==`
      ) +
        0
      `colnames<-`(indicators, labels[[name]])
    },
    variables,
    names(variables)
  )
  if (any(vapply(parts, NCOL, 0) == 0)) {
    return(NULL)
  }
  product <- Reduce(function(a, b) call(":", a, b), lapply(names(parts), as.name))
  formula <- rlang::new_formula(NULL, call("+", 0, product))
  frame <- stats::model.frame(formula, vctrs::new_data_frame(parts, n), na.action = stats::na.pass)
  products <- stats::model.matrix(formula, frame)
  colnames(products) <- gsub("`", "", colnames(products), fixed = TRUE)
  as.list(as_frame(products, "formula"))
}
