# A factor with many labels would need an indicator for each, which is slow, and too few abnormal
# rows have any one of them. So only its common labels keep one, and it gets a column of how much
# more often than expected each label is abnormal: one from the target's rows, one from the
# sources'.

rate_constants <- list(
  many_labels = 20,
  # The share of the target's rows that makes a label common.
  common = 0.04,
  # Added to a label's abnormal rows and to those expected of it.
  prior_rows = 1.5
)

# Returns the `encoder` with its `rates` and fewer levels, and the `columns` and `rate_columns` of
# the training `rows`. The rates that the sources teach come last.
learn_rates <- function(encoder, columns, rows, control) {
  target <- rows$domain == 0
  # A row's rates leave out its fold, or they would hold its own outcome.
  fold <- ifelse(target | rows$fold > 0, rows$fold, seq_along(target) %% control$folds + 1)
  source_normal <- !target & !rows$abnormal
  teachers <- list(
    target = target,
    sources = if (any(source_normal)) !target else target != rows$abnormal
  )
  teachers <- Filter(function(teaches) any(teaches & rows$abnormal), teachers)
  most <- min(rate_constants$many_labels, control$max_levels)
  rates <- list()
  for (j in which(encoder$kinds == "category" & lengths(encoder$labels) > most)) {
    label <- columns[[j]]
    counts <- tabulate(label[target], length(encoder$codes[[j]]))
    common <- counts >= rate_constants$common * sum(target) &
      rank(-counts, ties.method = "first") <= most
    common[length(common)] <- FALSE
    for (teacher in names(teachers)) {
      rate <- label_rates(label, length(counts), rows$abnormal, teachers[[teacher]], fold)
      if (teacher == "target") {
        # Beside an indicator, the rate would give away what the row's own fold holds.
        rate$values[common] <- 0
        rate$held_out[common[label]] <- 0
      }
      rates <- c(rates, list(c(rate, column = j, from_sources = teacher == "sources")))
    }
    encoder$codes[[j]] <- ifelse(common, cumsum(common), sum(common) + 1)
    columns[[j]] <- as.double(encoder$codes[[j]])[label]
  }
  rates <- rates[order(vapply(rates, `[[`, NA, "from_sources"))]
  encoder$rates <- lapply(rates, `[`, c("column", "from_sources", "values"))
  list(encoder = encoder, columns = columns, rate_columns = lapply(rates, `[[`, "held_out"))
}

# The log ratio of abnormal rows to expected ones: the `values` of the labels, and for each row its
# label's value without the rows of its fold.
label_rates <- function(label, labels, abnormal, teaches, fold) {
  cell <- label + labels * fold
  count <- function(chosen) matrix(tabulate(cell[chosen], labels * (max(fold) + 1)), labels)
  observed <- count(teaches & abnormal)
  expected <- count(teaches) * mean(abnormal[teaches])
  ratio <- function(observed, expected) {
    log((observed + rate_constants$prior_rows) / (expected + rate_constants$prior_rows))
  }
  list(
    values = ratio(rowSums(observed), rowSums(expected)),
    held_out = ratio(rowSums(observed) - observed, rowSums(expected) - expected)[cell]
  )
}

source_rate_count <- function(encoder) {
  sum(vapply(encoder$rates, `[[`, NA, "from_sources"))
}
