# The default detector and its peers in R, on the nine tasks and on other data.
source("bench/setup.R")
source("bench/peers.R")
source("bench/other-tasks.R")

measure <- function(task, seed, peers) {
  n_normal <- min(4000, nrow(task$pools()$normal) %/% 2)
  draw <- draw_task(task, seed, n_normal = n_normal, n_source_normal = 4000)
  encoded <- encode_draw(draw)
  sources <- list(
    tlnp = abnormal_only(draw$source),
    tlnp_source_normals = draw$source,
    tlnp_no_source = NULL
  )
  own <- sapply(sources, function(source) {
    set.seed(seed)
    time <- system.time(fit <- fit_draw(draw, source))
    errors <- suppressWarnings(tlnp_evaluate(fit, draw$test))
    c(
      test_miss(fit, draw),
      time[["user.self"]],
      errors$type1 / draw$alpha,
      errors$type1 > draw$alpha,
      errors$type2
    )
  })
  others <- sapply(peers, function(peer) {
    set.seed(seed)
    time <- system.time(score <- suppressWarnings(peer(encoded)))
    scores <- score(encoded$test)
    # The cut that an analyst would take from the training rows, unless the peer sets its own.
    flags <- attr(scores, "flags") %||%
      (scores > quantile(score(encoded$target$x[encoded$target$y == 0, ]), 1 - draw$alpha))
    type1 <- mean(flags[draw$test$y == "normal"])
    c(
      matched_type2(scores, draw$test$y, draw$alpha),
      time[["user.self"]],
      type1 / draw$alpha,
      type1 > draw$alpha,
      1 - mean(flags[draw$test$y == "abnormal"])
    )
  })
  if (length(peers) > 0) cbind(own, others) else own
}

report <- function(title, tasks, seeds, peers) {
  methods <- c("tlnp", "tlnp_source_normals", "tlnp_no_source", names(peers))
  results <- array(
    over_tasks(tasks, seeds, function(task, seed) measure(task, seed, peers)),
    c(5, length(methods), length(tasks)),
    list(NULL, methods, names(tasks))
  )
  show_table(paste(title, "matched Type-II"), with_mean(results[1, , ]), 4)
  show_table(
    paste(title, "at each method's own threshold"),
    cbind(
      "Type-I / alpha" = rowMeans(results[3, , ]),
      "share of test Type-I over alpha" = rowMeans(results[4, , ]),
      "Type-II" = rowMeans(results[5, , ]),
      "CPU seconds" = apply(results[2, , ], 1, geometric_mean)
    )
  )
}

report("Other data, seeds 1 to 5:", other_tasks, 1:5, peers)
report("The nine tasks, seeds 1 to 5:", tasks, 1:5, peers)
