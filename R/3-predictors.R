# From the user's columns to predictors: formula terms or a recipe, learned on training rows alone.

# Learns the preprocessor and the encoder, and encodes the training rows in the core's order.
learn_predictors <- function(design, rows, control, runtime) {
  table <- rows$table
  training <- which(table$role == "training")
  by_domain <- unname(split(training, table$domain[training]))
  frames <- lapply(by_domain, user_rows, rows = rows)
  args <- rows$args[table$frame[vapply(by_domain, `[`, 0L, 1)]]
  preprocessor <- learn_preprocessor(design, frames[[1]])
  predictors <- Map(preprocess, list(preprocessor), frames, args)
  check_text_columns(design, predictors[[1]])
  arrangement <- order(table$place[unlist(by_domain)])
  c(
    learn_encoder(predictors, args, arrangement, control, runtime),
    list(preprocessor = preprocessor)
  )
}

learn_preprocessor <- function(design, training) {
  preprocessor <- design[c("columns", "plain")]
  if (!is.null(design$terms)) {
    used <- intersect(all.vars(design$terms), design$columns)
    preprocessor$levels <- lapply(Filter(is.factor, .subset(training, used)), `[`, 0)
    preprocessor$terms <- learn_terms(design$terms, training)
  }
  if (!is.null(design$recipe)) {
    preprocessor$recipe <- prepare_recipe(design$recipe, training)
  }
  preprocessor
}

learn_terms <- function(formula, training) {
  terms <- hardhat::model_frame(formula, training)$terms
  environment(terms) <- environment(formula)
  some <- seq_len(min(3, nrow(training)))
  as_text <- function(frame) {
    lapply(frame, function(x) as.character(if (is.numeric(x)) signif(x) else x))
  }
  together <- as_text(slice_rows(term_frame(terms, training), some))
  differs <- !mapply(identical, together, as_text(term_frame(terms, slice_rows(training, some))))
  if (any(differs)) {
    abort_tlnp(
      c(
        "The value of {.code {names(together)[differs]}} in one row depends on the other rows.",
        i = "Use fixed constants, a function such as {.fn scale} that remembers them, or a recipe."
      ),
      "formula"
    )
  }
  terms
}

term_frame <- function(terms, frame) {
  hardhat::model_frame(terms, frame)$data
}

prepare_recipe <- function(recipe, training) {
  prepared <- recipes::prep(recipe, training)
  prepared$retained <- FALSE
  prepared$template <- vctrs::vec_ptype(prepared$template)
  # With these, bake() would turn unseen labels into NA. The encoder matches labels itself.
  prepared[c("levels", "orig_lvls")] <- list(NULL)
  prepared$steps <- slim_quosures(prepared$steps, prepared$term_info$variable)
  prepared
}

# A named list of predictor columns, each a vector.
preprocess <- function(preprocessor, frame, arg) {
  columns <- .subset(frame, preprocessor$plain)
  if (!is.null(preprocessor$terms)) {
    # A term such as as.numeric(f) must not depend on the order of a new factor's levels.
    for (name in names(preprocessor$levels)) {
      known <- preprocessor$levels[[name]]
      labels <- outcome_labels(frame[[name]])
      frame[[name]] <- factor(labels, union(levels(known), labels), ordered = is.ordered(known))
    }
    columns <- c(columns, term_frame(preprocessor$terms, frame))
  }
  if (!is.null(preprocessor$recipe)) {
    baked <- recipes::bake(
      preprocessor$recipe,
      frame[preprocessor$columns],
      recipes::all_predictors()
    )
    if (nrow(baked) != nrow(frame)) {
      abort_tlnp(
        c(
          "The recipe drops rows of {.arg {arg}}, and every row needs a score.",
          i = "Remove that step. Missing values are handled without it."
        ),
        "recipe"
      )
    }
    columns <- as.list(baked)
  }
  wrapped <- vapply(columns, is.object, logical(1))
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
