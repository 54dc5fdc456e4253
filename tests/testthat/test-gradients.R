test_that("costs and gradients match R's and finite differences, on every instruction set", {
  models <- list(model_linear(), model_quadratic(), model_mlp(7), model_mlp(c(9, 5, 2)))
  rows <- core_rows(normal = 601, columns = 9)
  for (model in models) {
    size <- length(descend(rows, model)$start)
    at <- seeded(stats::rnorm(size, sd = 0.1))
    for (loss in names(surrogates)) {
      cost <- function(at) cost_in_r(at, rows, model, surrogates[[loss]], penalty = 0.3)
      gradient <- finite_differences(cost, at)
      for (set in core_instruction_sets()) {
        previous <- core_use_instruction_set(set)
        result <- descend(rows, model, loss, at, penalty = 0.3)
        core_use_instruction_set(previous)
        expect_equal(result$cost, cost(at), tolerance = 1e-5)
        expect_equal(result$gradient, gradient, tolerance = 1e-4)
      }
    }
  }
})

test_that("the exponential loss is a straight line past the clip", {
  rows <- core_rows()
  at <- c(3, -2, 1, 0.5)
  clipped <- function(m) exp(pmin(m, 2)) * (1 + pmax(m - 2, 0))
  result <- descend(rows, model_linear(), "exponential", at, clip = 2)
  expect_equal(result$cost, cost_in_r(at, rows, model_linear(), clipped), tolerance = 1e-5)
  expect_equal(
    result$gradient,
    finite_differences(cost_in_r, at, rows, model_linear(), clipped),
    tolerance = 1e-4
  )
})

test_that("no loss overflows on huge scores", {
  for (loss in names(surrogates)) {
    result <- descend(core_rows(), model_linear(), loss, c(1e6, 0, 0, 0))
    expect_true(all(is.finite(c(result$cost, result$gradient))))
  }
})

test_that("a loss written in R gives the built-in one's gradient", {
  at <- c(0.3, -0.2, 0.1, 0.5)
  custom <- descend(core_rows(), model_linear(), loss_custom(exp, exp), at)
  built_in <- descend(core_rows(), model_linear(), "exponential", at)
  expect_equal(custom[c("cost", "gradient")], built_in[c("cost", "gradient")], tolerance = 1e-5)
})
