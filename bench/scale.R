# Each interface on tables of other shapes, on synthetic data that nothing was tuned on. It needs no
# data folder.
source("bench/setup.R")
source("bench/peers.R")
source("bench/synthetic.R")
set.seed(1)

through <- list(
  formula = function(rows) tlnp(y ~ ., rows$target, rows$sources, control = one_thread),
  xy = function(rows) {
    tlnp(rows$target[-ncol(rows$target)], rows$target$y, rows$sources, control = one_thread)
  },
  recipe = function(rows) {
    recipe <- recipes::recipe(
      rows$target,
      roles = replace(rep("predictor", ncol(rows$target)), ncol(rows$target), "outcome")
    )
    tlnp(recipe, rows$target, rows$sources, control = one_thread)
  },
  parsnip = function(rows) {
    sites <- c(list(target = rows$target), setNames(rows$sources, seq_along(rows$sources)))
    all <- vctrs::vec_rbind(!!!sites, .names_to = "site")
    spec <- parsnip::set_engine(
      np_detector(),
      "tlnp",
      domain = "site",
      target = "target",
      control = one_thread
    )
    parsnip::fit_xy(spec, all[names(all) != "y"], all$y)
  }
)

shapes <- list(
  "300 rows, 5 columns" = list(300, 5, abnormal = 20),
  "4,000 rows, 20 columns" = list(),
  "500 columns" = list(columns = 500),
  "1,000 rows, 5,000 columns" = list(1000, 5000),
  "3 factors of 700 labels" = list(levels = 700),
  "50 sources" = list(sources = 50),
  "40,000 rows, 4,000 abnormal" = list(40000, abnormal = 4000)
)
show_table(
  "Default fit on one thread, seconds",
  t(sapply(shapes, function(arguments) {
    rows <- do.call(shape, arguments)
    pooled <- encode_draw(list(
      target = rows$target,
      source = do.call(rbind, rows$sources),
      test = rows$test[1:2, ]
    ))
    times <- sapply(through, function(fit) seconds(function() fit(rows), 1))
    # A forest's time is linear in its trees, so a tenth of them is timed.
    forest <- function() {
      with(
        pooled$pooled,
        ranger::ranger(x = x, y = factor(y), probability = TRUE, num.trees = 50, num.threads = 1)
      )
    }
    c(times, ranger_pooled = 10 * seconds(forest, 1))
  })),
  2
)

pooled <- list(target = table_of(4000, 50, 20), sources = list(table_of(4000, 2500, 20)))
sites <- list(target = pooled$target, sources = split(pooled$sources[[1]], 1:50))
labelled <- lapply(list(pooled$target, pooled$sources[[1]]), function(rows) {
  cbind(rows, replicate(3, paste0("label", sample(700, nrow(rows), TRUE))))
})
times <- sapply(
  list(pooled, sites, list(target = labelled[[1]], sources = labelled[2])),
  function(rows) seconds(function() through$formula(rows))
)
show_table(
  "Time over that of one source and 20 columns",
  cbind("the same rows as 50 sources" = times[2], "three more factors of 700 labels" = times[3]) /
    times[1],
  2
)
