#' How data is read
#'
#' The same rules hold for `data`, `source` and `new_data`, in every interface. Columns are matched
#' by name, and no row is dropped for its predictors.
#'
#' @section Predictors:
#' | Column | Read as |
#' | --- | --- |
#' | Numeric, logical, `integer64`, one-column matrix | Its value. |
#' | Factor, character | One indicator per label. |
#' | Ordered factor | The label's position among the training levels. |
#' | `Date`, `POSIXct`, `POSIXlt` | Ignored, unless a formula names it: then seconds since 1970. |
#' | Whole numbers too close together never to repeat by chance | Ignored as row numbers, unless a formula names them. |
#' | `difftime` | Seconds. |
#' | haven's labelled columns | The underlying value. |
#' | List, complex, raw | An error. |
#'
#' Rare labels are pooled, and an unseen one joins them with a warning.
#' A missing number becomes the training median, and gets an indicator if training rows had any. A
#' missing label is a label of its own. Constant, duplicated and identifier-like columns are
#' ignored, and [summary()][summary.tlnp] lists them.
#'
#' An infinite value is read as a very large one.
#'
#' Text that holds numbers (`"1,5"`, or `"?"` for missing) is an error. Convert it, or make it a
#' factor of few levels if it is a category.
#'
#' @section Terms and recipes:
#' Each column first gets the type, levels and time zone that it had in training. A term or a recipe
#' step must compute a row from that row alone, with constants that it has learned. One that reads
#' other rows (a lag, a rank, `x - mean(x)`), moves or drops rows, is skipped for new rows, or
#' changes the outcome is an error. Compute such a column in the table first.
#'
#' @section Scaling:
#' Columns are scaled in double precision and then stored in single.
#'
#' * `"robust"`: the distance from the median, in standard deviations, or in three times the median
#'   distance if that is less. Past 3 it grows logarithmically.
#' * `"rank"`: normal scores, interpolated between 25 quantiles.
#' * `"standard"`: z-scores over all training rows.
#' * `"none"`: the values, cut at 1e15.
#'
#' @section Outcome:
#' Any logical, numeric, character or factor column with two values. Rows whose outcome or domain is
#' missing are left out, and a message counts them.
#'
#' @section Limits:
#' Up to 100,000 encoded columns, 1,000 sources and 100 million training rows. A fit whose encoded
#' rows and models would need more than `memory_limit` of [tlnp_control()] is refused before
#' anything is allocated. Calibration rows and new rows are scored in pieces, so their number is
#' limited only by what R holds.
#' @name tlnp_data
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()$target
#' rows$site <- sample(c("north", "south", NA), nrow(rows), replace = TRUE)
#' rows$id <- paste0("case", seq_len(nrow(rows)))
#' summary(tlnp(y ~ ., rows))
NULL
