# The saved fit: its fields, and how it is sealed and opened. Users hold sealed fits. The package
# works on opened ones, which are always of the current format.

# Raise it when the fields change after a release. Then add a migration, and a saved fit of the new
# format to the tests.
format_version <- 3L

# All that a fit keeps. None of it holds the user's rows or identifiers.
saved_fields <- list(
  # The outcome column's name, its two values, and the one to detect.
  outcome = c("name", "levels", "abnormal"),
  # The arguments of tlnp() with these names.
  keys = c("domain", "target", "cluster", "time", "by", "weights"),
  # See learned_units().
  units = c("subject", "renewal", "same", "clock", "span", "rows"),
  # See learn_preprocessor().
  preprocessor = c("columns", "plain", "outcome_term", "width", "types", "terms", "recipe"),
  # What the core scores with, and the curve from scores to probabilities. `novelty` is format 2's
  # one-class score, which is part of its blend's.
  detector = c("encoder", "models", "ensemble", "one_class", "novelty", "probability"),
  # See new_calibration() and set_thresholds().
  calibration = c(
    "origin",
    "units",
    "groups",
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
    "ignored",
    "giveaways",
    "held_out",
    "source_scores",
    "own"
  ),
  # For each model in R, its scoring function and trained objects.
  custom = NULL,
  threads = NULL,
  call = NULL
)

# What a detector keeps of each model: what the core needs to score with it.
saved_model_fields <- c(
  "family",
  "scaling",
  "unread",
  "hidden_units",
  "landmarks",
  "bandwidth",
  "trees",
  "depth",
  "splits",
  "learning_rate",
  "sample_rows",
  "module",
  "activation",
  "dropout",
  "device"
)

# These decide the flags. They have a checksum, and their doubles are kept as bytes, which a file
# in text form cannot round.
exact_fields <- c("outcome", "detector", "calibration")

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
  fit[exact_fields] <- rapply(fit[exact_fields], doubles_to_bytes, how = "replace")
  structure(
    c(fit, list(format = format_version, checksum = core_checksum(fit[exact_fields]))),
    class = "tlnp"
  )
}

doubles_to_bytes <- function(x) {
  if (is.double(x)) {
    structure(writeBin(as.vector(x), raw(), endian = "little"), class = "tlnp_doubles")
  } else {
    x
  }
}

bytes_to_doubles <- function(x) {
  readBin(x, "double", length(x) / 8, endian = "little")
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
  if (identical(fit$format, 1L)) {
    return(migrate_format_1(fit))
  }
  check_intact(
    isTRUE(fit$format %in% 2:3) &&
      identical(fit$checksum, core_checksum(fit[exact_fields])),
    fit
  )
  fit[exact_fields] <- rapply(fit[exact_fields], bytes_to_doubles, "tlnp_doubles", how = "replace")
  if (fit$format == 2) migrate_format_2(fit) else fit
}

check_detector <- function(fit, arg) {
  if (inherits(fit, c("workflow", "model_fit"))) {
    abort_tlnp(
      c(
        "{.arg {arg}} must be a detector, not a tidymodels fit.",
        i = "Take it out with {.fn extract_fit_engine}, and give it rows that its recipe has baked."
      ),
      "argument"
    )
  }
  if (!inherits(fit, "tlnp") || !is.list(fit)) {
    abort_argument(fit, arg, "a detector from tlnp()")
  }
  if (is.numeric(fit$format) && isTRUE(fit$format > format_version)) {
    abort_tlnp(
      c(
        "This detector has format {fit$format}, and this tlnp reads up to {format_version}.",
        i = "Install a newer version of tlnp."
      ),
      "format"
    )
  }
}

check_intact <- function(checksum_holds, fit) {
  whole <- checksum_holds &&
    is.list(fit$report) &&
    is.list(fit$preprocessor) &&
    length(fit$custom) == length(fit$detector$models)
  if (!whole) {
    abort_tlnp(
      c(
        "This detector is damaged, or was edited by hand.",
        i = "Fit it again. To change its level, use {.fn tlnp_recalibrate}."
      ),
      "format"
    )
  }
}
