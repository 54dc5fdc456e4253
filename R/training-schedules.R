#' Learning-rate schedules
#'
#' Values for `schedule` in [tlnp_control()].
#'
#' @param step_size A whole number: the epochs between cuts.
#' @param gamma,factor A number that each cut multiplies the rate by.
#' @param patience A whole number: the epochs without a fall in the validation loss (or else the
#'   training loss) that pass before a cut.
#' @param threshold A number: the least fall that counts.
#' @param relative `TRUE` or `FALSE`: whether `threshold` is a share of the best loss.
#' @param cooldown A whole number: the epochs after a cut that are not counted.
#' @param min_rate,min_change Numbers: the lowest rate, and the least cut that is made.
#' @return An object of class `tlnp_schedule`.
#' @name schedules
#' @examples
#' control <- tlnp_control(schedule = schedule_step(10, gamma = 0.5))
#' control <- tlnp_control(schedule = function(epoch) 1 / sqrt(epoch))
NULL

new_schedule <- function(kind, ...) {
  structure(list(kind = kind, ...), class = "tlnp_schedule")
}

#' @rdname schedules
#' @export
schedule_step <- function(step_size = 30, gamma = 0.1) {
  new_schedule("step", step_size = check_count(step_size), gamma = check_number(gamma, "(0, 1]"))
}

#' @rdname schedules
#' @export
schedule_exponential <- function(gamma = 0.9) {
  schedule_step(1, gamma)
}

#' @rdname schedules
#' @export
schedule_plateau <- function(
  factor = 0.1,
  patience = 10,
  threshold = 1e-4,
  relative = TRUE,
  cooldown = 0,
  min_rate = 0,
  min_change = 1e-8
) {
  new_schedule(
    "plateau",
    factor = check_number(factor, "(0, 1)"),
    patience = check_count(patience, "[0, 1e6]"),
    threshold = check_number(threshold, "[0, Inf)"),
    relative = check_flag(relative),
    cooldown = check_count(cooldown, "[0, 1e6]"),
    min_rate = check_number(min_rate, "[0, Inf)"),
    min_change = check_number(min_change, "[0, Inf)")
  )
}

read_schedule <- function(schedule) {
  if (is.null(schedule) || inherits(schedule, "tlnp_schedule")) {
    return(schedule)
  }
  if (is.function(schedule)) {
    return(new_schedule("custom", multiplier = schedule))
  }
  switch(
    check_choice(schedule, c("none", "cosine", "step", "exponential", "plateau")),
    step = schedule_step(),
    exponential = schedule_exponential(),
    plateau = schedule_plateau(),
    new_schedule(schedule)
  )
}

# The multiplier of the rate in each epoch. The core adds the plateau's cuts as it trains.
schedule_multipliers <- function(schedule, epochs) {
  done <- seq_len(epochs) - 1
  own <- function(epoch) {
    check_number(schedule$multiplier(epoch), "[0, Inf)", arg = "schedule(epoch)")
  }
  switch(
    schedule$kind,
    step = schedule$gamma^(done %/% schedule$step_size),
    cosine = (1 + cos(pi * (done + 0.5) / epochs)) / 2,
    custom = vapply(seq_len(epochs), own, 0),
    rep(1, epochs)
  )
}
