# The default blend's derived columns: see differences.h and label_rates.h. Each function takes and
# returns the `predictors`, the features `derived` so far, all their `columns`, and the `steps`.

# A category with more labels gets rates.
many_labels <- 20

with_differences <- function(made, training, runtime) {
  numeric <- which(!has_labels(made$predictors$kind))
  normal <- sum(training$domain == 0 & !training$abnormal)
  pairs <- core_differences(made$columns[numeric], nrow(training), normal)
  pairs[c("first", "second")] <- list(numeric[pairs$first], numeric[pairs$second])
  found <- difference_steps(made$predictors, pairs)
  run <- load_steps(found$steps, made$predictors$value, found$features$value)
  made$columns <- c(made$columns, run(made$columns, runtime$threads))
  c(made, list(derived = found$features, steps = found$steps))
}

# The `features` and `steps` of `pairs` of the predictors, each with its `slope`.
difference_steps <- function(predictors, pairs) {
  part <- function(field, which) predictors[[field]][pairs[[which]]]
  names <- sprintf("%s - %.3g * %s", part("name", "second"), pairs$slope, part("name", "first"))
  values <- sprintf("difference %d", seq_along(names))
  steps <- lapply(seq_along(names), function(i) {
    inputs <- c(part("value", "second")[i], part("value", "first")[i])
    new_step("sum", inputs, values[i], weights = c(1, -pairs$slope[i]), intercept = 0)
  })
  list(features = new_features(names, values, "difference"), steps = steps)
}

# The rates that the sources teach come last, so that candidates with no source share their views.
with_rates <- function(made, training, control) {
  most <- min(many_labels, control$max_levels)
  # A source's rows have no fold of their own.
  dealt <- training$domain > 0 & training$fold == 0
  training$fold[dealt] <- deal_folds(sum(dealt), control$folds)
  rates <- list()
  for (j in which(made$predictors$kind == "category")) {
    codes <- made$predictors$codes[[j]]
    count <- max(codes) + (codes[length(codes)] == 0)
    if (count > most + 1) {
      codes[codes == 0] <- count
      learned <- core_label_rates(made$columns[[j]], count, training, control$folds, most)
      made$predictors$codes[[j]] <- learned$levels[codes]
      made$columns[[j]] <- learned$levels[made$columns[[j]]]
      for (kind in names(learned$rates)) {
        rate <- rate_step(type_at(made$predictors, j), kind, learned$rates[[kind]]$values[codes])
        rates <- c(rates, list(c(rate, learned$rates[[kind]]["held_out"])))
      }
    }
  }
  for (rate in rates[order(vapply(rates, function(rate) rate$feature$kind == "source rate", NA))]) {
    made$derived <- vctrs::vec_rbind(made$derived, rate$feature)
    made$columns <- c(made$columns, list(rate$held_out))
    made$steps <- c(made$steps, list(rate$step))
  }
  made
}

rate_step <- function(predictor, kind, values) {
  name <- paste0(kind, ": ", predictor$name)
  list(
    feature = new_features(name, name, kind),
    step = new_step("look_up", predictor$value, name, values = values)
  )
}
