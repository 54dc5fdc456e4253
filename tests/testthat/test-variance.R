# Rows of 40 subjects on 100 days, with an effect of each.
crossed_sample <- function(renewal) {
  rows <- expand.grid(subject = 1:40, block = 1:100)
  score <- stats::rnorm(40)[rows$subject] + stats::rnorm(100)[rows$block] + stats::rnorm(4000)
  sample_of(c(rows, list(score = score, unit = rows$block, renewal = renewal)))
}

test_that("crossed units add their variances, and subjects that stay add none", {
  withr::local_seed(1)
  for (renewal in c(0, 0.5, 1)) {
    found <- replicate(100, {
      sample <- crossed_sample(renewal)
      core_means(sample, list(sample$score))$variance
    })
    expect_equal(mean(found) / (renewal / 40 + 1 / 100 + 1 / 4000), 1, tolerance = 0.12)
  }
})

test_that("blocks that are shorter than the memory do not hide it", {
  withr::local_seed(1)
  cuts <- function(n, memory) {
    block <- rep(1:50, each = n / 50)
    replicate(200, {
      score <- c(stats::arima.sim(list(ar = memory), n, n.start = 1000)) * sqrt(1 - memory^2)
      guaranteed_cut(sample_of(list(score = score, unit = block, block = block)), 0.05, 0.05)$score
    })
  }
  expect_guarantee(stats::pnorm(-cuts(2500, 0.95)))
})

test_that("two samples keep their units apart as one", {
  first <- sample_of(list(score = 1:4, unit = c(1, 1, 2, 2), block = c(1, 1, 2, 2)))
  both <- bind_samples(first, new_sample(5:7, unit = c(1, 1, 2)))
  expect_equal(both$unit, c(1, 1, 2, 2, 3, 3, 4))
  expect_equal(both$block, both$unit)
})
