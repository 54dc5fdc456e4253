# Which settings of tlnp_control() a fit reads. Each method adds its own.

shared_settings <- c(
  c("threads", "memory_limit", "folds", "calibration", "calibration_rows"),
  c("scaling", "scale_columns", "min_level_count", "max_levels"),
  c("progress", "log", "log_every", "log_file")
)

settings_read <- function(plan, control) {
  convex <- has_family(plan$models, convex_families)
  descends <- has_family(plan$models, c("mlp", "torch")) || (convex && control$solver == "gradient")
  c(
    shared_settings,
    find_method(plan$method)$reads(plan),
    if (plan$loss$name == "exponential") "clip",
    if (convex || descends) "solver",
    if (descends) {
      c(
        c(
          "optimizer",
          "learning_rate",
          "schedule",
          "epochs",
          "batch_size",
          "validation",
          "max_grad_norm"
        ),
        c(adam = "betas", sgd = "momentum", rmsprop = "smoothing")[[control$optimizer]],
        if (plan$models[[1]]$training$validation > 0) c("patience", "min_improvement")
      )
    }
  )
}

unread_settings <- function(plan, control) {
  defaults <- tlnp_control()
  unread <- setdiff(names(defaults), settings_read(plan, control))
  same <- function(name) {
    identical(control[[name]], defaults[[name]]) ||
      isTRUE(all.equal(control[[name]], defaults[[name]]))
  }
  unread[!vapply(unread, same, NA)]
}

warn_unread <- function(unread, methods) {
  if (length(unread) > 0) {
    warn_tlnp(
      "unread_settings",
      "With these models and this loss, {.val {methods}} {?does/do} not read {.arg {unread}}.",
      i = "Drop {cli::qty(unread)}{?it/them} from {.fn tlnp_control}, whose help page says who reads
           what.",
      settings = unread
    )
  }
}
