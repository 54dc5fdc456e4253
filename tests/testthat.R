library(testthat)
library(tlnp)

test_check("tlnp")
