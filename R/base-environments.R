# A formula, quosure or function holds the frame where it was made, and saveRDS() would write all of
# that. These keep the values that the code needs, so that it also runs in a new session.

# The code with a value in place of each part that reads a table and none of the `columns`.
fold_tables <- function(code, env, columns) {
  named <- lapply(setdiff(all.vars(code), c(columns, "")), get0, env)
  if (
    !is.call(code) ||
      rlang::is_call(code, c("function", "~", "quote")) ||
      all(vapply(named, function(x) is.function(x) || is_small_value(x), NA))
  ) {
    return(code)
  }
  mask <- new.env(parent = env)
  read <- FALSE
  for (name in intersect(all.vars(code), columns)) {
    makeActiveBinding(name, function() stop(read <<- TRUE), mask)
  }
  steers <- rlang::is_call(code, c("{", "if", "for", "while", "repeat", "return", "<-", "=", "<<-"))
  value <- if (!steers) quietly(eval(code, mask))
  is_value <- !is.null(value) && !is.function(value) && !is.language(value)
  if (is_value && !read) {
    return(value)
  }
  as.call(lapply(code, function(part) if (is.call(part)) fold_tables(part, env, columns) else part))
}

# `slims` has the slim copy of each frame so far, as functions may call each other.
slim_environment <- function(code, env, columns = character(), slims = new.env()) {
  address <- rlang::obj_address(env)
  slim <- slims[[address]] %||% assign(address, new.env(parent = topenv(env)), slims)
  needed <- globals::globalsOf(code, env, method = "dfs", mustExist = FALSE, recursive = FALSE)
  # sapply() and do.call() may name a function in a string.
  quoted <- Filter(
    function(name) nzchar(name) && nchar(name) < 99 && exists(name, env, mode = "function"),
    strings_in(code)
  )
  needed <- c(needed, globals::globalsByName(setdiff(quoted, c(names(needed), NA)), env))
  for (name in setdiff(names(needed), c(columns, names(slim), "..."))) {
    home <- environmentName(attr(needed, "where")[[name]] %||% baseenv())
    if (startsWith(home, "package:")) {
      # It is looked up there again when it is used, attached or not.
      find <- call("::", as.name(sub("^package:", "", home)), as.name(name))
      makeActiveBinding(name, rlang::new_function(NULL, find, baseenv()), slim)
    } else if (home %in% c("", "R_GlobalEnv")) {
      # It is there already when a function calls itself.
      slim[[name]] <- NULL
      slim[[name]] <- slim_function(needed[[name]], slims, topenv(env))
    }
  }
  slim
}

# A closure that a package has made, as Vectorize() does, keeps its frame. The user's in it do not.
slim_function <- function(fn, slims = new.env(), home = topenv(environment(fn))) {
  if (!rlang::is_closure(fn) || isNamespace(environment(fn))) {
    return(fn)
  }
  env <- environment(fn)
  if (!identical(topenv(env), home) && isNamespace(topenv(env))) {
    own <- Filter(
      function(x) rlang::is_closure(x) && identical(topenv(environment(x)), home),
      quietly(as.list(env))
    )
    environment(fn) <- list2env(lapply(own, slim_function, slims), rlang::env_clone(env))
    return(fn)
  }
  fn <- utils::removeSource(fn)
  code <- function() call("function", formals(fn), body(fn))
  locals <- setdiff(all.vars(body(fn)), globals::findGlobals(code(), env, method = "conservative"))
  fn <- `attributes<-`(`body<-`(fn, value = fold_tables(body(fn), env, locals)), attributes(fn))
  environment(fn) <- slim_environment(code(), env, slims = slims)
  fn
}

slim_quosures <- function(x, columns) {
  if (inherits(x, "formula") && !is.null(environment(x))) {
    if (rlang::is_quosure(x)) {
      x <- rlang::quo_set_expr(x, fold_tables(rlang::quo_get_expr(x), environment(x), columns))
    }
    environment(x) <- slim_environment(rlang::f_rhs(x), environment(x), columns)
  } else if (is.list(x) && !is.data.frame(x)) {
    x <- `attributes<-`(lapply(unclass(x), slim_quosures, columns), attributes(x))
  }
  x
}

# The packages that the code in an object calls.
code_packages <- function(x) {
  parts <- object_parts(x)
  named <- lapply(Filter(function(part) rlang::is_call(part, c("::", ":::")), parts), `[[`, 2)
  homes <- lapply(Filter(isNamespace, parts), environmentName)
  setdiff(
    as.character(c(named, homes)),
    rownames(utils::installed.packages(.Library, priority = "base"))
  )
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
    } else if (
      !is.language(value) && (name %in% c("x", "y", "data", "source_y") || !is_small_value(value))
    ) {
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
