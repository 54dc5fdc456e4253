# The saved fit: its fields, and how it is sealed and opened. Users hold sealed fits. The package
# works on opened ones, which are always of the current format.

# Raise it when the fields change after a release. Then add a migration, and a saved fit of the new
# format to the tests.
format_version <- 3L

# All that a fit keeps. None of it holds the user's rows or identifiers.
saved_fields <- list(
  # The outcome column's name, its two values, and the one to detect.
  outcome = c("name", "term", "levels", "abnormal"),
  # The arguments of tlnp() with these names.
  keys = c("domain", "target", "cluster", "time", "by", "weights"),
  # See learned_units().
  units = c("subject", "renewal", "same", "clock", "span", "rows"),
  schema = NULL,
  program = NULL,
  # See learn_probability().
  probability = NULL,
  # See new_calibration() and set_thresholds().
  calibration = c(
    "origin",
    "units",
    "groups",
    "unnamed",
    "slots",
    "caps",
    "normal",
    "abnormal",
    "labels",
    "alpha",
    "delta",
    "threshold",
    "part",
    "floor",
    "size",
    "level",
    "tracked"
  ),
  # See new_reference().
  reference = c("columns", "prevalence"),
  # See new_row_record().
  rows = c("row", "role", "margin", "p_value", "abnormal_scores"),
  # See new_fingerprints().
  fingerprints = c("columns", "steps", "hashes", "share"),
  # See new_report(). `own` is the part that the method wrote.
  report = c(
    "method",
    "loss",
    "trained",
    "given",
    "features",
    "ignored",
    "one_class",
    "giveaways",
    "keepers",
    "held_out",
    "source_scores",
    "own"
  ),
  # For each model in R, its scoring function and trained objects.
  custom = NULL,
  threads = NULL,
  call = NULL
)

# Each field but these is saved as its bytes, under the checksum. A file in text form cannot round
# those. The objects of a model in R may hold pointers, which would not survive that.
plain_fields <- c("custom", "call")

seal_fit <- function(fit) {
  fit <- Map(
    function(name, fields) {
      if (is.null(fields)) {
        fit[[name]]
      } else {
        lapply(rlang::set_names(fields), function(field) fit[[name]][[field]])
      }
    },
    names(saved_fields),
    saved_fields
  )
  sealed <- setdiff(names(fit), plain_fields)
  fit[sealed] <- lapply(fit[sealed], serialize, NULL)
  structure(
    c(fit, list(format = format_version, checksum = core_checksum(fit[sealed]))),
    class = "tlnp"
  )
}

# A service scores one row after another with the same fit, and checks it only once.
last_opened <- new.env(parent = emptyenv())

open_fit <- function(fit, arg = rlang::caller_arg(fit)) {
  check_detector(fit, arg)
  if (!identical(fit, last_opened$fit$sealed, num.eq = FALSE)) {
    last_opened$fit <- list(sealed = fit, opened = unseal_fit(unclass(fit)))
  }
  last_opened$fit$opened
}

unseal_fit <- function(fit) {
  if (!identical(fit$format, format_version)) {
    return(migrate(fit))
  }
  sealed <- setdiff(names(saved_fields), plain_fields)
  check_intact(identical(fit$checksum, core_checksum(fit[sealed])))
  fit[sealed] <- lapply(fit[sealed], unserialize)
  called <- unlist(lapply(fit$program, function(step) {
    if (identical(step$model$family, "custom")) step$model$number
  }))
  check_intact(all(lengths(fit$custom[called]) > 1) && length(fit$custom) >= max(called, 0))
  c(fit, list(loaded = new.env(parent = emptyenv())))
}

check_detector <- function(fit, arg) {
  if (inherits(fit, c("workflow", "model_fit"))) {
    abort_tlnp(
      "argument",
      "{.arg {arg}} must be a detector, not a tidymodels fit.",
      i = "Take it out with {.fn extract_fit_engine}, and give it rows that its recipe has baked."
    )
  }
  if (!inherits(fit, "tlnp") || !is.list(fit)) {
    abort_argument(fit, arg, "a detector from tlnp()")
  }
  if (is.numeric(fit$format) && isTRUE(fit$format > format_version)) {
    abort_tlnp(
      "format",
      "This detector has format {fit$format}, and this tlnp reads up to {format_version}.",
      i = "Install a newer version of tlnp."
    )
  }
}

check_intact <- function(whole) {
  if (!whole) {
    abort_tlnp(
      "format",
      "This detector is damaged, or was edited by hand.",
      i = "Fit it again. To change its level, use {.fn tlnp_recalibrate}."
    )
  }
}
