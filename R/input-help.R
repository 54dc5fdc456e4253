#' How data is read
#'
#' The same rules hold for `data`, `source` and `new_data`, in every interface. Columns are matched
#' by name and converted to their training type. New rows need no column that the fit ignored. No
#' row is dropped for its predictors.
#'
#' | Column | Read as |
#' | --- | --- |
#' | Numeric, logical, `integer64`, labelled | Its value. A gap is the median, and marked. |
#' | Factor, character | An indicator per label or gap. Rare and unseen labels share one. |
#' | Ordered factor | The label's position among the training levels. |
#' | `difftime`, `hms`, lubridate's time spans | Seconds. |
#' | Text in ISO 8601 throughout | A time, in UTC unless it has an offset. Terms get the text. |
#' | Clock: date, time, row number, count | Ignored, unless a formula names it. |
#' | Constant, duplicate, identifier | Ignored. [summary()][summary.tlnp] lists all that are. |
#' | Matrix | Its columns. |
#' | List, complex, raw, `Surv` | An error. |
#'
#' * **Labels** are compared as text, however an accent is stored. A blank is a gap.
#' * **Many labels.** In the default blend, a factor with over 20 labels gets each label's rate of
#'   abnormal rows, and indicators for the common ones only.
#' * **Numbers as text.** A character column is an error if it has over 20 distinct values, and over
#'   80% of them are a number or a date, with a currency, the same unit or none. Convert it, or if
#'   the values are codes make it a factor, which is never refused.
#' * **Clocks** only place a row in time or in the file, so later rows lie beyond any trend in them.
#'   Numbers and durations are a clock if they spell dates such as 20210304, never repeat though
#'   whole and close together, or only rise with a date column. So are those with two of three
#'   signs: they rise along the rows, are evenly spread, or lie in the range of epoch times, day
#'   numbers or years. So is a factor of dates. A message names each such guess. A clock that a
#'   formula names is a trend, but never by itself a reason for a flag or for the monitor's warning.
#' * **Terms and recipe steps** must compute a row from that row alone. One that reads other rows (a
#'   lag, `x - mean(x)`), moves or drops rows, is skipped for new rows, or changes the outcome is an
#'   error. Compute such a column in the table first.
#' * **The outcome** has two values, of any type. Rows with none, or with no domain, are left out
#'   and counted. A blank is none, unless most rows have it in place of the one other value.
#' * **Empty rows**, with no value in any column, get a score but count nowhere. In a table of under
#'   four columns, only those at the end are taken as empty.
#' * **Limits** are 100,000 encoded columns, 1,000 sources, 100 million training rows, and the
#'   `memory_limit` of [tlnp_control()]. [predict()][predict.tlnp] scores in pieces, and has none.
#'   Elsewhere a sparse matrix is made dense, and refused if that would pass the limit.
#'
#' @section What a detector holds:
#' A detector holds no table, no row, and no label or value that under three units have. A unit is a
#' subject, a block of time or else a row: see [tlnp()].
#'
#' * Such labels are pooled. Only a short hash of each is kept, to tell it from an unseen one and to
#'   place it in an ordered factor. A term that reads a factor's codes gets `"rare"` for them, and
#'   so does a recipe from the first step that reads codes or would keep them.
#' * A quantile that is such a value is moved a quarter of the way to the next.
#' * A term keeps the values that it needs: of `x - mean(d$x)`, one number.
#' * It does hold the call, the columns' and sources' names, and each target row's score. What a
#'   term or a step learns stays as it is, though a spline's knot or a range may be one row's value.
#' * Rows may be read from [model_kernel()], and from a term, a step or a [model_custom()] that
#'   keeps a table, a long vector or a list of rare labels. The fit and `print()` then say so.
#' * A term's helper functions are kept with it, but not their S3 methods.
#'
#' A checksum covers all but the call and the objects of a [model_custom()]. It finds damage and
#' edits, and is no signature: a detector may hold code, so open only those that you trust.
#'
#' @name tlnp_data
#' @examples
#' set.seed(1)
#' rows <- tlnp_simulate()$target
#' rows$site <- sample(c("north", "south", NA), nrow(rows), replace = TRUE)
#' rows$id <- paste0("case", seq_len(nrow(rows)))
#' summary(tlnp(y ~ ., rows))
NULL
