#' Repeat fits over methods and sample sizes
#'
#' Draws training sets from your data, fits each method, and tests on the target rows that are left.
#' Within a draw every method gets the same rows, larger samples contain the smaller ones, and the
#' test rows stay the same. No subject or block of time both trains and tests, so with units the
#' normal rows are a few more than `n_normal`.
#'
#' The fits run on the current [future::plan()], so the same call uses one process, a laptop's cores
#' or a cluster, with the same result. With more than one worker, each fit uses one thread.
#'
#' @inheritParams tlnp
#' @param methods A character vector of methods, or a named list of lists of [tlnp()] arguments,
#'   such as `list(linear = list(model = model_linear()), paper = list(method = "paper"))`.
#' @param n_target,n_source Whole numbers: the abnormal training rows of the target, and at most
#'   those of each source. Every combination is run. Sources keep their normal rows.
#' @param n_normal `NULL` for half of the target's normal rows, up to 4,000, or a whole number: the
#'   normal rows that a fit gets.
#' @param n_test A whole number: the most test rows of each class.
#' @param draws A whole number of repeats.
#' @param ... Further arguments of [tlnp()] for every method, such as `alpha`. For the methods,
#'   empty.
#' @param progress `TRUE` or `FALSE`: whether to show progress.
#' @param object,x A result of `tlnp_study()`.
#' @param error `"matched_type2"`, `"type2"` or `"type1"`: what to plot.
#' @return A tibble of class `tlnp_study` with a row for each `method`, `n_target`, `n_source` and
#'   `draw`. It has the errors of [tlnp_evaluate()], or for a fit that failed its message in
#'   `error`, and the units of each class that tested, as `test_normal` and `test_abnormal`.
#'   `summary()` gives each error's mean and standard deviation over the draws. Draws share their
#'   test rows, so the mean's 95% limits also allow for how few those are. `plot()` shows the means
#'   over whichever sample size varies.
#' @examplesIf rlang::is_installed(c("future.apply", "progressr"))
#' set.seed(1)
#' rows <- tlnp_simulate(n_target = 600)
#' study <- tlnp_study(y ~ ., rows$target, rows$source,
#'   methods = c("blend", "target_np"), n_target = c(25, 100), draws = 2
#' )
#' summary(study)
#' plot(study)
#' @export
tlnp_study <- function(
  formula,
  data,
  source = NULL,
  ...,
  methods = c("blend", "paper", "target_np"),
  n_target = 50,
  n_source = 2500,
  n_normal = NULL,
  n_test = 20000,
  draws = 10,
  abnormal = NULL,
  domain = NULL,
  target = NULL,
  cluster = NULL,
  time = NULL,
  by = NULL,
  weights = NULL,
  progress = interactive()
) {
  rlang::check_installed(c("future", "future.apply", "progressr"))
  if (!inherits(formula, "formula")) {
    abort_argument(formula, "formula", "a formula")
  }
  check_count(n_target, "[0, 1e9]", size = NA)
  check_count(n_source, "[0, Inf]", size = NA)
  check_count(n_normal, "[1, 1e9]", null = TRUE)
  check_count(n_test, "[1, Inf]")
  check_count(draws)
  check_flag(progress)
  methods <- read_study_methods(methods, list(...), future::nbrOfWorkers() > 1)
  keyed <- read_data(data, "data", key_arguments(data, environment()))
  design <- formula_design(formula, keyed$data, keyed$keys)
  rows <- describe_rows(read_rows(design, source, abnormal))
  available <- count_rows(rows$table, rows$sources)$target
  n_normal <- n_normal %||% min(available$normal %/% 2, 4000)
  sizes <- c(normal = n_normal, abnormal = max(n_target), test = n_test)
  check_study_sizes(available, sizes)

  environment(formula) <- slim_environment(formula, environment(formula), names(design$data))
  jobs <- vctrs::vec_expand_grid(
    draw = seq_len(draws),
    n_target = unique(n_target),
    n_source = unique(n_source),
    method = names(methods)
  )
  study <- list(
    formula = formula,
    rows = rows,
    sizes = sizes,
    methods = methods,
    dropped = setdiff(
      c(key_columns(design$keys), names(design$ignored), rows$units$identifiers),
      c(all.vars(formula), design$keys$by)
    ),
    seeds = sample.int(.Machine$integer.max, draws)
  )
  results <- progressr::with_progress(enable = progress, {
    step <- progressr::progressor(nrow(jobs))
    future.apply::future_lapply(
      vctrs::vec_chop(jobs),
      run_study_job,
      study,
      step,
      future.seed = TRUE
    )
  })
  # The methods share a control, so a setting is amiss only if none of them reads it.
  warn_unread(Reduce(intersect, lapply(results, attr, "unread")), names(methods))
  results <- vctrs::vec_cbind(
    jobs[c(4, 2, 3, 1)],
    vctrs::vec_rbind(!!!lapply(results, `attr<-`, "unread", NULL))
  )
  errors <- stats::na.omit(results$error)
  if (length(errors) > 0) {
    warn_tlnp(
      "study",
      "{length(errors)} of {nrow(results)} fits failed. The first error:",
      x = "{errors[1]}"
    )
  }
  tibble::new_tibble(results, class = "tlnp_study")
}

read_study_methods <- function(methods, shared, parallel) {
  if ("method" %in% names(shared)) {
    abort_tlnp("argument", "A study takes {.arg methods}, not {.arg method}.")
  }
  if (is.character(methods)) {
    methods <- lapply(rlang::set_names(unique(methods)), function(method) list(method = method))
  }
  if (
    !rlang::is_dictionaryish(methods) || length(methods) == 0 || !all(vapply(methods, is.list, NA))
  ) {
    abort_argument(methods, "methods", "a character vector, or a named list of argument lists")
  }
  lapply(methods, function(own) {
    arguments <- c(own, shared[!rlang::names2(shared) %in% names(own)])
    arguments$control <- arguments$control %||% tlnp_control()
    # A mistake in the arguments is an error now, and not a failed row in every draw.
    do.call(check_study_arguments, arguments)
    arguments$control$progress <- FALSE
    if (parallel) {
      arguments$control$threads <- 1
    }
    arguments
  })
}

check_study_arguments <- function(
  ...,
  alpha = 0.05,
  delta = NULL,
  method = "blend",
  model = NULL,
  loss = NULL,
  control
) {
  check_no_dots(...)
  read_settings(environment())
}

check_study_sizes <- function(target, sizes) {
  for (class in c("normal", "abnormal")) {
    if (target[[class]] <= sizes[[class]]) {
      abort_tlnp(
        "argument",
        "The target has {target[[class]]} {class} rows. Training takes {sizes[[class]]}.",
        i = "Lower {.arg n_normal} or {.arg n_target}, to leave rows for testing."
      )
    }
  }
}

# One fit. The jobs of a draw share its seed, and so its rows. The future that runs a job keeps this
# seeding from the user's stream.
run_study_job <- function(job, study, step) {
  on.exit(step())
  kind <- RNGkind()[1]
  on.exit(RNGkind(kind), add = TRUE)
  set.seed(study$seeds[job$draw], "Mersenne-Twister", "Inversion", "Rejection")
  drawn <- draw_study_rows(study, job)
  errors <- c("type1", "type2", "matched_type2")
  unread <- NULL
  fit_and_test <- function() {
    keys <- list(cluster = "(unit)", by = study$rows$keys$by, weights = "(weights)")
    arguments <- c(keys, abnormal = study$rows$classes$abnormal, study$methods[[job$method]])
    fit <- rlang::exec(tlnp, study$formula, drawn$target, drawn$sources, !!!arguments)
    tibble::tibble(tlnp_evaluate(fit, drawn$test)[errors], error = NA_character_)
  }
  result <- tryCatch(
    withCallingHandlers(
      fit_and_test(),
      tlnp_warning_unread_settings = function(warning) {
        unread <<- warning$settings
        invokeRestart("muffleWarning")
      },
      tlnp_message = function(message) invokeRestart("muffleMessage"),
      tlnp_warning_unseen_labels = function(warning) invokeRestart("muffleWarning")
    ),
    error = function(error) {
      failed <- rlang::rep_named(errors, list(NA_real_))
      tibble::tibble(!!!failed, error = cli::ansi_strip(conditionMessage(error)))
    }
  )
  result[c("test_normal", "test_abnormal")] <- drawn$test_units
  structure(result, unread = unread)
}

# Units are taken in random order until they hold the largest sample of each class. The rest test.
draw_study_rows <- function(study, job) {
  sizes <- study$sizes
  table <- study$rows$table
  take <- function(chosen) {
    frame <- user_rows(study$rows, chosen)
    frame[c("(unit)", "(weights)")] <- list(table$unit[chosen], table$weight[chosen])
    frame[setdiff(names(frame), setdiff(study$dropped, "(weights)"))]
  }
  turn <- match(table$unit, shuffle(unique(table$unit)))
  rows_of <- function(domain, abnormal) {
    rows <- which(table$domain == domain & table$abnormal == abnormal)
    rows[order(turn[rows])]
  }
  normal <- rows_of(0, FALSE)
  abnormal <- rows_of(0, TRUE)
  taken <- turn[c(normal[seq_len(sizes[["normal"]])], abnormal[seq_len(sizes[["abnormal"]])])]
  tested <- table$unit %in% table$unit[table$domain == 0 & !turn %in% taken]
  test <- function(rows) utils::head(rows[tested[rows]], sizes[["test"]])
  sources <- lapply(if (job$n_source > 0) seq_along(study$rows$sources), function(source) {
    untested <- function(class) setdiff(rows_of(source, class), which(tested))
    chosen <- c(untested(FALSE), utils::head(untested(TRUE), job$n_source))
    if (length(chosen) > 0) take(chosen)
  })
  labelled <- abnormal[seq_len(job$n_target)]
  list(
    target = take(c(
      normal[turn[normal] <= turn[normal[sizes[["normal"]]]] | turn[normal] %in% turn[labelled]],
      labelled
    )),
    sources = if (job$n_source > 0) {
      Filter(Negate(is.null), stats::setNames(sources, study$rows$sources))
    },
    test = take(c(test(normal), test(abnormal))),
    test_units = lapply(list(normal, abnormal), function(rows) {
      vctrs::vec_unique_count(table$unit[test(rows)])
    })
  )
}
