# The limits on a fit's size.

size_limits <- c(
  columns = 1e5,
  "encoded columns" = 1e5,
  terms = 1e5,
  sources = 1000,
  "training rows" = 1e8
)

check_limits <- function(sizes) {
  for (name in names(which(sizes > size_limits[names(sizes)]))) {
    abort_tlnp(
      "size",
      "There are {count_text(sizes[name])} {name}. Use at most {count_text(size_limits[name])}."
    )
  }
}

# Refuses a fit that is too large, before anything large is allocated.
check_size <- function(plan, counts, width, control) {
  target <- sum(unlist(counts$target))
  sources <- nrow(counts$sources)
  rows <- target + sum(counts$sources$normal, counts$sources$abnormal)
  check_limits(c("encoded columns" = width, "training rows" = rows))
  views <- length(unique(vapply(plan$models, `[[`, "", "scaling")))
  # Each kept training, and on each thread a solver's history and a network's buffers.
  copies <- plan$kept_trainings + 30 * control$threads
  floats <- function(model) {
    buffers <- 1024 * sum(model$hidden_units) * control$threads + rows * (model$landmarks %||% 0)
    parameter_count(model, width) * copies + buffers
  }
  per_model <- vapply(plan$models, floats, 0)
  # Each training also keeps a fold's scores, its group weights and its loss curve.
  records <- length(plan$models) *
    plan$kept_trainings *
    ((target + 12 * sources) / control$folds + 300)
  # R holds the rows in double precision, and some working space for each source.
  tables <- rows * (width * (views + 0.25) + 50) + 1e5 * sources
  what <- sprintf("%s training rows of %s encoded columns", count_text(rows), count_text(width))
  check_memory(4 * (tables + records + sum(per_model)), what, control)
}

# Each term has its step, and R holds its values twice.
check_terms <- function(terms, rows, control) {
  check_limits(c(terms = terms))
  check_memory(terms * (16 * rows + 4000), paste(count_text(terms), "terms"), control)
}

# A sparse matrix is held twice while it becomes a frame.
check_dense <- function(x, control = list(memory_limit = formals(tlnp_control)$memory_limit)) {
  if (inherits(x, "Matrix")) {
    what <- phrase(
      "a sparse matrix of {count_text(nrow(x))} rows and {count_text(ncol(x))} columns"
    )
    check_memory(16 * prod(dim(x)), what, control)
  }
  x
}

check_memory <- function(bytes, what, control) {
  if (bytes > 1e9 * control$memory_limit) {
    abort_tlnp(
      "size",
      "This would need about {signif(bytes / 1e9, 2)} GB of memory, for {what}.",
      i = "Use a smaller model, fewer rows or columns, or raise a fit's {.arg memory_limit}."
    )
  }
}
