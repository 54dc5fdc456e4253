# A formula, quosure or function holds the frame where it was made, and saveRDS() would write all of
# that. These keep what the code names, so that it also runs in a new session, and no more.

slim_environment <- function(code, env, columns = character()) {
  slim <- new.env(parent = topenv(env))
  keep <- function(code, env, skipped) {
    for (name in setdiff(all.names(code), c(skipped, names(slim), "...", ""))) {
      home <- user_frame_of(name, env)
      if (is.null(home)) {
        keep_attached(name, env, slim)
        next
      }
      slim[[name]] <- value <- tryCatch(get(name, home), error = function(missing_argument) NULL)
      # A helper from the same frames is slimmed with the code that calls it.
      if (rlang::is_closure(value) && identical(environment(value), home)) {
        environment(slim[[name]]) <- slim
        keep(function_code(value), home, names(formals(value)))
      }
    }
  }
  keep(code, env, columns)
  slim
}

# The frame that defines a name, unless that is a package's.
user_frame_of <- function(name, env) {
  while (!isNamespace(env) && !identical(env, baseenv()) && !identical(env, emptyenv())) {
    if (exists(name, env, inherits = FALSE)) {
      return(env)
    }
    if (identical(env, globalenv())) {
      break
    }
    env <- parent.env(env)
  }
  NULL
}

# A name from an attached package is looked up there again when it is used, attached or not.
keep_attached <- function(name, env, slim) {
  while (!identical(env, emptyenv()) && !exists(name, env, inherits = FALSE)) {
    env <- parent.env(env)
  }
  package <- sub("^package:", "", environmentName(env))
  if (startsWith(environmentName(env), "package:")) {
    find <- rlang::new_function(NULL, call("::", as.name(package), as.name(name)), baseenv())
    makeActiveBinding(name, find, slim)
  }
}

function_code <- function(fn) {
  as.call(c(as.name("{"), body(fn), as.list(formals(fn))))
}

slim_function <- function(fn) {
  if (!rlang::is_closure(fn) || isNamespace(environment(fn))) {
    return(fn)
  }
  environment(fn) <- slim_environment(function_code(fn), environment(fn), names(formals(fn)))
  utils::removeSource(fn)
}

slim_quosures <- function(x, columns) {
  if (inherits(x, "formula") && !is.null(environment(x))) {
    environment(x) <- slim_environment(x, environment(x), columns)
  } else if (is.list(x) && !is.data.frame(x)) {
    kept <- attributes(x)
    x <- lapply(unclass(x), slim_quosures, columns)
    attributes(x) <- kept
  }
  x
}

# A method's matched call, with each argument as it was written, even if it came through `...`.
written_call <- function(call, frame) {
  for (name in names(call)[-1]) {
    call[name] <- list(do.call(substitute, list(as.name(name), frame)))
  }
  call
}

# A call for update(). do.call() puts whole data frames in it, which are not kept.
slim_call <- function(call) {
  call[[1]] <- quote(tlnp::tlnp)
  for (name in names(call)[-1]) {
    value <- call[[name]]
    if (inherits(value, "formula")) {
      call[[name]] <- as.call(as.list(value))
    } else if (!is.language(value) && !is_small_value(value)) {
      call[[name]] <- as.name(paste0("<", name, ">"))
    }
  }
  call
}

is_small_value <- function(x) {
  if (is.list(x)) {
    return(!is.data.frame(x) && all(vapply(x, is_small_value, logical(1))))
  }
  (is.null(x) || is.atomic(x)) && length(x) <= 100
}
