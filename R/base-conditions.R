# A condition has its `kind` in its class. The dots are its lines, as cli templates. Users' text
# enters only as the value of a `{}` expression, which cli does not interpret again.

abort_tlnp <- function(kind, ..., arg = NULL, parent = NULL, env = parent.frame()) {
  class <- c(paste0("tlnp_error_", kind), "tlnp_error")
  call <- entry_frame()
  cli::cli_abort(c(...), arg = arg, parent = parent, class = class, call = call, .envir = env)
}

warn_tlnp <- function(kind, ..., settings = NULL, env = parent.frame()) {
  class <- c(paste0("tlnp_warning_", kind), "tlnp_warning")
  cli::cli_warn(c(...), settings = settings, class = class, .envir = env)
}

inform_tlnp <- function(kind, ..., env = parent.frame()) {
  cli::cli_inform(c(...), class = c(paste0("tlnp_message_", kind), "tlnp_message"), .envir = env)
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
    abort_tlnp("core", "{conditionMessage(error)}")
  })
}
