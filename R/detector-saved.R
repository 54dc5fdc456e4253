# The saved fit: its fields, and how it is sealed and opened. Users hold sealed fits. The package
# works on opened ones, which are always of the current format.

# Raise it when the fields change after a release. Then add a migration, and a saved fit of the new
# format to the tests.
format_version <- 3L

# All that a fit keeps. None of it holds the user's rows or identifiers.
saved_fields <- c(
  "outcome", # The column's `name` or `term`, its two `levels`, and the `abnormal` one.
  "keys", # The arguments of tlnp() that name columns, and `target`.
  "schema",
  "program",
  "probability", # See learn_probability().
  "calibration", # See new_calibration() and set_thresholds().
  "units", # See learned_units().
  "reference", # See new_reference().
  "rows", # See new_row_record().
  "fingerprints", # See new_fingerprints().
  "report", # See new_report(). `own` is the part that the method wrote.
  "custom", # For each model in R, its scoring function and trained objects.
  "threads",
  "call"
)

# These are saved as their bytes, under the checksum, so a file in text form cannot round them. The
# objects of a model in R may hold pointers, which would not survive that.
sealed_fields <- setdiff(saved_fields, c("custom", "call"))

seal_fit <- function(fit) {
  fit <- stats::setNames(fit[saved_fields], saved_fields)
  fit[sealed_fields] <- lapply(fit[sealed_fields], serialize, NULL)
  checksum <- core_checksum(fit[sealed_fields])
  structure(c(fit, format = format_version, checksum = checksum), class = "tlnp")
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
  check_intact(identical(fit$checksum, core_checksum(fit[sealed_fields])))
  fit[sealed_fields] <- lapply(fit[sealed_fields], unserialize)
  hosted <- Filter(
    function(model) identical(model$family, "custom"),
    lapply(fit$program, `[[`, "model")
  )
  check_intact(all(lengths(as.list(fit$custom)[vapply(hosted, `[[`, 0, "number")]) > 1))
  c(fit, loaded = new.env(parent = emptyenv()))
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
