# Messages are cli templates. Users' text enters only as the value of a `{}` expression, which cli
# does not interpret again.

abort_tlnp <- function(message, kind, ..., env = parent.frame()) {
  cli::cli_abort(
    message,
    ...,
    class = c(paste0("tlnp_error_", kind), "tlnp_error"),
    call = entry_frame(),
    .envir = env
  )
}

warn_tlnp <- function(message, kind, ..., env = parent.frame()) {
  cli::cli_warn(
    message,
    ...,
    class = c(paste0("tlnp_warning_", kind), "tlnp_warning"),
    .envir = env
  )
}

inform_tlnp <- function(message, kind, env = parent.frame()) {
  cli::cli_inform(message, class = c(paste0("tlnp_message_", kind), "tlnp_message"), .envir = env)
}

# The frame where the user's code entered the package, so that errors blame their call.
entry_frame <- function() {
  parents <- sys.parents()
  entry <- frame <- sys.nframe()
  while (frame > 0) {
    if (identical(environment(sys.function(frame)), topenv())) {
      entry <- frame
    }
    frame <- if (parents[frame] < frame) parents[frame] else 0
  }
  sys.frame(entry)
}

# Gives the core's errors the package's class. An error in a user's function passes untouched.
with_core_errors <- function(expr) {
  withCallingHandlers(expr, `C++Error` = function(error) {
    abort_tlnp("{conditionMessage(error)}", "core")
  })
}
