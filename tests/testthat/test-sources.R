test_that("verdicts allow for the number of sources, and the plot shows the same gains", {
  rows <- few_rows(1000, 60, 1200, target_mean = 0.7, source_mean = 0.7)
  sources <- split(rows$source, 1:30)
  sources[1:2] <- lapply(sources[1:2], transform, x1 = x1 - 9)
  fit <- seeded(tlnp(y ~ ., rows$target, sources))
  described <- summary(fit)
  table <- described$sources
  opened <- open_fit(fit)
  p_values <- opened$report$own$by_source[[match(table$source[1], names(sources)) + 1]]
  expect_equal(table$gain_lower[1], source_gain(p_values, opened, 1 - 0.05 / 30)[2])
  unclear <- sum(table$verdict == "cannot tell")
  expect_gt(unclear, 25)
  expect_match(printed(described), paste("Of", unclear, "alone"))
  expect_no_match(printed(described), "\\) cannot tell")

  plot <- autoplot(fit, "transfer")
  expect_equal(ggplot2::layer_data(plot, 3)$y, sort(table$gain, decreasing = TRUE))
  expect_match(plot$labels$caption, gain_text(described$together), fixed = TRUE)
})

test_that("the two miss rates differ by the gain, also where some cases only test", {
  withr::local_seed(1)
  source <- clustered_rows(60, share = 0.3)[1:5]
  for (control in list(tlnp_control(), tlnp_control(calibration = 0.6))) {
    fit <- tlnp(y ~ ., clustered_rows(200), source, cluster = "id", control = control)
    described <- summary(fit)
    expect_equal(
      described$miss_rate_without_source[[1]] - described$miss_rate[[1]],
      described$together$gain
    )
  }
  expect_contains(tlnp_rows(fit)$role, "test")
})
