test_that("a slice of the audit keeps the guarantee, and its intervals cover", {
  skip_on_cran()
  results <- vctrs::vec_rbind(
    !!!lapply(1:80, function(seed) {
      withr::local_seed(seed)
      levels <- draw_levels()
      # Shuffled rows with no id or no clock keep no trace of their units.
      if (levels$id == "absent" || levels$clock == "absent") {
        levels$sorted <- "by subject"
      }
      audit_fit(levels, control = tlnp_control(threads = 1))
    })
  )
  fitted <- results[!results$refused, ]
  expect_lt(mean(results$refused), 0.05)
  expect_true(all(results$advice_works[results$refused]))
  expect_guarantee(ifelse(fitted$over_alpha, 1, fitted$type1))
  expect_lt(max(fitted$type1), 0.15)
  covered <- fitted[c("miss_covered", "test_type1_covered", "test_miss_covered")]
  expect_gte(min(colMeans(covered, na.rm = TRUE)), 0.9)
  expect_lt(abs(mean(fitted$miss_error, na.rm = TRUE)), 0.05)
  expect_lt(abs(mean(fitted$mean_chance, na.rm = TRUE) - 0.1), 0.02)
  expect_lt(abs(mean(fitted$top_chance_error, na.rm = TRUE)), 0.1)
  expect_lte(mean(fitted$verdict_wrong, na.rm = TRUE), 0.05)
  expect_lte(mean(fitted$monitor_warns), 0.05)
  expect_lt(abs(mean(fitted$tracked_type1) - 0.05), 0.01)
})
