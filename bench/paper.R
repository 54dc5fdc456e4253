# The paper's experiments: Table 1, and its curves over the target's and the source's size. A second
# argument names a PDF file for the curves.
source("bench/setup.R")
future::plan(future::multicore, workers = 2)

models <- list(
  nasa_rain = model_mlp(12),
  delinquency = model_mlp(9),
  gauss_same = model_quadratic()
)
paper_methods <- setdiff(tlnp:::method_names(), c("blend", "constrained"))

own <- sapply(names(models), function(name) {
  over_tasks(tasks[name], 1:5, function(task, seed) {
    draw <- draw_task(task, seed)
    test_miss(fit_draw(draw, method = "paper", model = models[[name]], delta = NULL), draw)
  })[[1]]
})
show_table("Matched Type-II of the paper's method, seeds 1 to 5", t(own))

harm <- over_tasks(tasks["gauss_unrelated"], 1:10, function(task, seed) {
  draw <- draw_task(task, seed)
  sapply(c("paper_variance", "paper", "target_np"), function(method) {
    test_miss(fit_draw(draw, method = method), draw)
  })
})
show_table("Matched Type-II with an unrelated source, seeds 1 to 10", harm)

study <- function(name, ...) {
  pools <- tasks[[name]]$pools()
  label <- function(rows, y) cbind(rows, y = y)
  methods <- lapply(setNames(nm = paper_methods), function(method) {
    list(method = method, model = models[[name]])
  })
  methods$paper_z_scores <- c(methods$paper, list(control = tlnp_control(scaling = "standard")))
  methods$paper_constant_2.5 <- c(
    methods$paper,
    list(control = tlnp_control(selection_constant = 2.5))
  )
  set.seed(1)
  tlnp_study(
    y ~ .,
    rbind(label(pools$normal, "normal"), label(pools$target, "abnormal")),
    label(pools$source, "abnormal"),
    ...,
    methods = c(methods, list(blend = list())),
    alpha = tasks[[name]]$alpha,
    delta = NULL,
    cluster = FALSE, # The paper draws single rows.
    n_normal = 4000,
    n_test = 5000,
    draws = 10
  )
}

for (name in names(models)) {
  show_table(paste("Table 1:", name), summary(study(name, n_target = 50))[-(2:4)])
}

curves <- commandArgs(trailingOnly = TRUE)[2]
if (!is.na(curves)) {
  pdf(curves)
  for (name in names(models)) {
    print(autoplot(study(name, n_target = c(25, 50, 100, 250))) + ggplot2::ggtitle(name))
    print(autoplot(study(name, n_source = c(100, 500, 1000, 2500))) + ggplot2::ggtitle(name))
  }
}
