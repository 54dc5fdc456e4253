# Fit and predict times against ranger, on two threads, and by instruction set. Keep the machine
# quiet.
source("bench/setup.R")
source("bench/peers.R")

sets <- tlnp:::core_instruction_sets()
times <- sapply(tasks, function(task) {
  draw <- draw_task(task, 1)
  encoded <- encode_draw(draw)
  by_set <- sapply(sets, function(set) {
    tlnp:::core_use_instruction_set(set)
    seconds(function() fit_draw(draw))
  })
  fit <- fit_draw(draw)
  forest <- peers$ranger_pooled(encoded)
  rows <- rep_len(seq_len(nrow(draw$test)), 20000)
  many <- list(frame = draw$test[rows, ], matrix = encoded$test[rows, ])
  one <- lapply(many, function(x) x[1, , drop = FALSE])
  c(
    by_set,
    fit = by_set[[length(sets)]],
    two = seconds(function() fit_draw(draw, control = tlnp_control(threads = 2)), 5),
    ranger = seconds(function() peers$ranger_pooled(encoded), 1),
    many = seconds(function() scores_of(fit, many$frame)),
    ranger_many = seconds(function() forest(many$matrix), 1),
    one = seconds(function() scores_of(fit, one$frame)),
    ranger_one = seconds(function() forest(one$matrix))
  )
})
faster <- function(slow, fast) times[slow, ] / times[fast, ]
ratios <- rbind(
  "fit, seconds" = times["fit", ],
  "ranger_pooled, seconds" = times["ranger", ],
  "fit against ranger" = faster("ranger", "fit"),
  "predict 20,000 rows against ranger" = faster("ranger_many", "many"),
  "predict one row against ranger" = faster("ranger_one", "one"),
  "two threads against one" = faster("fit", "two"),
  t(sapply(sets[-1], function(set) faster("baseline", set)))
)
show_table("Times as fast", cbind(ratios, "geometric mean" = apply(ratios, 1, geometric_mean)), 2)
