# Heavy-tailed synthetic data of any shape, which nothing was tuned on.

table_of <- function(normal, abnormal, columns, levels = 0) {
  y <- factor(rep(c("normal", "abnormal"), c(normal, abnormal)), c("normal", "abnormal"))
  signal <- function(j) (y == "abnormal") * (j <= 5)
  x <- lapply(seq_len(columns), function(j) rt(length(y), 5) + signal(j))
  if (levels > 0) {
    x[1:3] <- replicate(3, factor(paste0("label", sample(levels, length(y), TRUE))), FALSE)
  }
  list2DF(c(setNames(x, paste0("x", seq_along(x))), list(y = y)))
}

shape <- function(normal = 4000, columns = 20, levels = 0, sources = 1, abnormal = 50) {
  per_source <- min(2000, normal)
  list(
    target = table_of(normal, abnormal, columns, levels),
    alpha = 0.05,
    sources = replicate(sources, table_of(0, per_source, columns, levels), FALSE),
    test = table_of(5000, 1000, columns, levels)
  )
}
