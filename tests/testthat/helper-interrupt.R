# A second R process that is busy with a fit that would take hours.
start_endless_fit <- function(model, env = parent.frame()) {
  skip_unless_installed_copy()
  testthat::skip_if_not_installed("ps")
  process <- callr::r_session$new()
  withr::defer(process$kill_tree(), env)
  process$run(function() {
    library(tlnp)
    NULL
  })
  handle <- process$as_ps_handle()
  idle_threads <- ps::ps_num_threads(handle)
  started <- withr::local_tempfile(.local_envir = env)
  process$call(
    function(model, started) {
      rows <- tlnp::tlnp_simulate(n_features = 4)
      control <- tlnp::tlnp_control(epochs = 1e5, validation = 0)
      tlnp::tlnp(y ~ ., rows$target, method = "paper", model = tlnp::model_linear())
      file.create(started)
      tryCatch(
        tlnp::tlnp(
          y ~ .,
          rows$target,
          rows$source,
          method = "paper",
          model = eval(model),
          control = control
        ),
        interrupt = function(condition) "interrupted",
        error = conditionMessage
      )
    },
    list(model, started)
  )
  wait_until(function() file.exists(started))
  wait_until(function() {
    ps::ps_num_threads(handle) > idle_threads || length(ps::ps_children(handle)) > 0
  })
  Sys.sleep(0.5)
  list(process = process, handle = handle, idle_threads = idle_threads)
}

wait_until <- function(condition) {
  for (attempt in 1:1200) {
    if (condition()) {
      break
    }
    Sys.sleep(0.05)
  }
}

result_of <- function(session) {
  session$process$poll_process(60000)
  session$process$read()$result
}

interrupt_fit <- function(session) {
  session$process$interrupt()
  result_of(session)
}
