# Small data and quick fits.

few_rows <- function(
  n_normal = 400,
  n_target = 30,
  n_source = 200,
  n_test = 200,
  n_features = 4,
  target_mean = 1,
  ...,
  seed = 1
) {
  withr::with_seed(
    seed,
    lapply(
      tlnp_simulate(
        n_normal,
        n_target,
        n_source,
        ...,
        n_test = n_test,
        n_features = n_features,
        target_mean = target_mean
      ),
      as.data.frame
    )
  )
}

seeded <- function(expr) {
  withr::with_seed(1, expr)
}

fit_rows <- function(rows, ...) {
  seeded(tlnp(y ~ ., rows$target, rows$source, ...))
}

# One model of each way to read columns: scaled and binned.
quick_models <- list(model_linear(), model_boost(trees = 10, depth = 3))

# The same fit through each interface, from frames whose outcome is `y`.
interfaces <- list(
  formula = function(data, source = NULL, ...) {
    seeded(tlnp(y ~ ., data, source, model = quick_models, ...))
  },
  xy = function(data, source = NULL, ...) {
    x <- as.data.frame(data)[names(data) != "y"]
    seeded(tlnp(x, data$y, source, model = quick_models, ...))
  },
  recipe = function(data, source = NULL, ...) {
    seeded(tlnp(
      recipes::recipe(y ~ ., as.data.frame(data)),
      data,
      source,
      model = quick_models,
      ...
    ))
  }
)

# The recipe comes last, so that its skip leaves the other interfaces checked.
for_each_interface <- function(check) {
  check(interfaces$formula)
  check(interfaces$xy)
  testthat::skip_if_not_installed("recipes")
  check(interfaces$recipe)
}

# For a control that is shared by fits that read different parts of it.
ignoring_unread <- function(expr) {
  suppressWarnings(expr, classes = "tlnp_warning_unread_settings")
}

scores_of <- function(fit, data) {
  predict(fit, data, type = "score")$.pred_score
}

# Changes the target, the source and the test rows alike.
each_frame <- function(rows, change) {
  seeded(lapply(rows, change))
}

printed <- function(x) {
  gsub("\\s+", " ", paste(utils::capture.output(print(x)), collapse = " "))
}

# The true false-alarm rate of a linear detector on standard Gaussian rows.
gaussian_type1 <- function(fit) {
  line <- coef(fit)
  stats::pnorm(line[[1]] / sqrt(sum(line[-1]^2)))
}

# Runs a function in a new R process that has this tlnp.
in_new_process <- function(fn, ...) {
  skip_unless_installed_copy()
  callr::r(fn, list(...))
}

skip_under_sanitizer <- function() {
  testthat::skip_if(nzchar(Sys.getenv("TLNP_SANITIZER")), "sanitizers do not follow a new process")
}

skip_unless_installed_copy <- function() {
  testthat::skip_if_not_installed("callr")
  skip_under_sanitizer()
  testthat::skip_if_not(
    file.exists(file.path(getNamespaceInfo("tlnp", "path"), "Meta")),
    "tlnp is not installed"
  )
}

score_in_new_process <- function(fit, data) {
  path <- withr::local_tempfile()
  saveRDS(fit, path)
  in_new_process(
    function(path, data) {
      loadNamespace("tlnp")
      stats::predict(readRDS(path), data, type = "score")$.pred_score
    },
    path,
    data
  )
}

# Errors on the rows that trained, which otherwise get a warning.
training_errors <- function(fit, data, ...) {
  suppressWarnings(tlnp_evaluate(fit, data, ...), classes = "tlnp_warning_overlap")
}

step_of <- function(fit, output) {
  find_step(open_fit(fit)$program, output)
}

# The predictors that the models read.
predictors_of <- function(fit) {
  inputs <- step_fields(
    Filter(function(step) step$operation == "encode", open_fit(fit)$program),
    "inputs"
  )
  sub(
    "^[a-z]+: ",
    "",
    grep("^(difference|target rate|source rate)", unique(inputs), invert = TRUE, value = TRUE)
  )
}
