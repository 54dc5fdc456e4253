# Sorts the rows into the target and the sources. Each is a `frame` with the numbers of its
# `normal` and `abnormal` rows.

read_rows <- function(design, source, abnormal, domain, target) {
  data <- design$data
  by_domain <- split_domains(data, domain, target)
  labels <- outcome_labels(data[[design$outcome]])
  part <- function(rows) list(frame = data, rows = rows, labels = labels[rows], arg = "data")
  given <- as_source_list(source)
  sources <- c(
    lapply(by_domain$sources, part),
    Map(read_source, given, lapply(names(given), source_label), list(design))
  )
  repeated <- names(sources)[duplicated(names(sources))]
  if (length(repeated) > 0) {
    abort_tlnp("Two sources are named {.val {repeated}}. Give each its own name.", "argument")
  }

  target <- part(by_domain$target)
  source_labels <- lapply(sources, `[[`, "labels")
  classes <- read_classes(data[[design$outcome]], target$labels, source_labels, abnormal)
  unlabelled <- vapply(c(list(target$labels), source_labels), function(x) sum(is.na(x)), 0)
  inform_left_out(sum(unlabelled), "outcome")

  target <- split_classes(target, classes$abnormal)
  sources <- drop_empty_sources(lapply(sources, split_classes, classes$abnormal))
  if (length(target$abnormal) == 0 && length(sources) == 0) {
    abort_tlnp(
      c(
        "There is no abnormal row, in the target or in a source.",
        i = "Add rows with the outcome {.val {classes$abnormal}}, or give {.arg source}."
      ),
      "outcome"
    )
  }
  list(target = target, sources = sources, classes = classes, domain = by_domain$domain)
}

split_domains <- function(data, domain, target) {
  if (is.null(domain) != is.null(target)) {
    abort_tlnp("Give {.arg domain} and {.arg target} together.", "argument")
  }
  if (is.null(domain)) {
    return(list(target = seq_len(nrow(data)), sources = list()))
  }
  require_columns(data, domain, "data")
  labels <- outcome_labels(data[[domain]])
  values <- sort(unique(labels), method = "radix")
  if (!is.atomic(target) || length(target) == 0 || !all(outcome_labels(target) %in% values)) {
    abort_tlnp(
      c(
        "{.arg target} must be among the values of the column {.val {domain}}.",
        i = "Those are {.val {values}}."
      ),
      "argument"
    )
  }
  inform_left_out(sum(is.na(labels)), "domain")
  target <- outcome_labels(target)
  sources <- split(seq_along(labels), factor(labels, setdiff(values, target)))
  names(sources)[names(sources) == ""] <- "(blank)"
  list(
    target = which(labels %in% target),
    sources = sources,
    domain = list(column = domain, target = target)
  )
}

read_source <- function(table, arg, design) {
  require_columns(table, design$columns, arg)
  frame <- as_frame(table, arg)
  labelled <- design$outcome %in% names(frame)
  strangers <- setdiff(names(frame), names(design$data))
  if (!labelled && length(strangers) > 0) {
    abort_tlnp(
      c(
        "{.arg {arg}} lacks the outcome {.val {design$outcome}}, but has {.val {strangers}}.",
        i = "Is that the outcome? Then rename it to {.val {design$outcome}}.",
        i = "If every row of the source is abnormal, drop {cli::qty(strangers)}{?it/them}."
      ),
      "columns"
    )
  }
  labels <- if (labelled) outcome_labels(frame[[design$outcome]])
  list(frame = frame, rows = seq_len(nrow(frame)), labels = labels, arg = arg)
}

split_classes <- function(part, abnormal) {
  is_abnormal <- if (is.null(part$labels)) rep(TRUE, length(part$rows)) else part$labels == abnormal
  list(
    frame = part$frame,
    arg = part$arg,
    normal = part$rows[which(!is_abnormal)],
    abnormal = part$rows[which(is_abnormal)]
  )
}

drop_empty_sources <- function(sources) {
  empty <- vapply(sources, function(source) length(source$abnormal) == 0, logical(1))
  if (any(empty)) {
    inform_tlnp("Left out {.val {names(sources)[empty]}}, with no abnormal row.", "left_out")
  }
  sources[!empty]
}

shuffle <- function(x) {
  x[sample.int(length(x))]
}
