# Tasks from data sets of R packages, which helped to choose the default models, but for
# `insurance`. They are smaller, so a draw
# takes at most half of the target's normal rows.

packaged <- function(name, package) {
  rows <- as.data.frame(get(data(list = name, package = package, envir = environment())))
  rows[] <- lapply(rows, function(x) {
    if (is.character(x) || is.ordered(x)) factor(x, ordered = FALSE) else x
  })
  rows
}

other_tasks <- list(
  flchain = task(function() {
    d <- survival::flchain
    pools(d, c("death", "futime", "chapter"), d$death == 1, d$age <= 62, d$age > 62)
  }),
  insurance = task(function() {
    d <- packaged("ticdata", "kernlab")
    small <- d$MGEMOMV <= 2
    pools(d, c("CARAVAN", "MGEMOMV"), d$CARAVAN == "insurance", !small, small)
  }),
  lending = task(alpha = 0.1, function() {
    d <- packaged("lending_club", "modeldata")
    pools(d, c("Class", "term"), d$Class == "bad", d$term == "term_36", d$term != "term_36")
  }),
  churn = task(function() {
    d <- packaged("wa_churn", "modeldata")
    pools(d, c("churn", "partner"), d$churn == "Yes", d$partner == 1, d$partner == 0)
  }),
  credit = task(function() {
    d <- packaged("credit_data", "modeldata")
    pools(d, c("Status", "Home"), d$Status == "bad", d$Home %in% "owner", !d$Home %in% "owner")
  }),
  spam = task(alpha = 0.02, function() {
    d <- packaged("spam", "kernlab")
    long <- d$capitalTotal > 300
    pools(d, "type", d$type == "spam", !long, long)
  })
)
