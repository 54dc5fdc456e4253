# When two labels are the same. They are compared as text, whatever type holds them.

# Each value's label, after `spell` has seen the distinct ones.
as_labels <- function(x, spell = label_identity) {
  if (!is.atomic(x) || NCOL(x) != 1) {
    abort_argument(x, "labels", "a logical, numeric, character or factor column")
  }
  if (is.factor(x)) {
    return(spell(as_text(levels(x)))[x])
  }
  x <- if (inherits(x, "haven_labelled")) plain_column(x) else x
  # as.character() of a time differs among versions of R, and from one batch to the next.
  x <- if (inherits(x, "POSIXct")) format(x, "%F %T") else x
  x <- as.vector(if (is.object(x)) as.character(x) else x)
  values <- unique(x)
  text <- replace(as_text(as.character(values)), is.na(values), NA)
  if (is.double(x)) {
    whole <- which(values == round(values) & abs(values) < 1e20)
    text[whole] <- sprintf("%.0f", values[whole] + 0)
  }
  spell(text)[match(x, values)]
}

# An accent may be stored in two ways, and midnight written or not.
plain_spelling <- function(text) {
  sub(" 00:00:00$", "", utf8::utf8_normalize(text))
}

# A blank is a gap, as a file does not tell the two apart.
label_identity <- function(text) {
  replace(plain_spelling(text), !grepl("[^ ]", text), NA)
}

# The position of each value among `labels`, which may include NA. A number or a logical value finds
# the label that spells it: 7 finds "007".
match_labels <- function(x, labels) {
  if (is.factor(x) && length(x) < nlevels(x)) {
    x <- as.character(x)
  } else if (is.factor(x)) {
    codes <- unclass(x)
    return(match_labels(c(levels(x), NA), labels)[replace(codes, is.na(codes), nlevels(x) + 1L)])
  }
  positions <- match(if (is.character(x)) as_text(x) else as_labels(x, identity), labels)
  absent <- which(is.na(positions))
  if (length(absent) > 0) {
    positions[absent] <- match(as_labels(x[absent]), label_identity(as.character(labels)))
    absent <- which(is.na(positions) & !is.na(x) & is_bare_number(x))
    positions[absent] <- match(x[absent], if (length(absent) > 0) parse_numbers(labels))
  }
  positions
}

# The same, but only for text that is spelt as the labels are. That is the rule, and far quicker.
match_spelling <- function(x, labels) {
  if (is.factor(x)) {
    found <- match(attr(x, "levels"), labels)[x]
    if (anyNA(x)) replace(found, is.na(x), match(NA, labels)) else found
  } else if (is.character(x) && !is.array(x)) {
    match(x, labels)
  } else {
    NA
  }
}

# The distinct labels of a column, each as it is first spelt.
distinct_labels <- function(x) {
  text <- unique(as_labels(x, identity))
  text[!duplicated(label_identity(text))]
}

# Doubles that are equal where the labels are.
label_values <- function(x) {
  labels <- utf8::utf8_normalize(as_text(levels(x) %||% unique(x)))
  numbers <- parse_numbers(labels)
  ifelse(is.na(numbers), core_text_keys(labels), numbers)[
    if (is.factor(x)) x else match(x, unique(x))
  ]
}

# A rare label may be a person's name. A fit keeps only enough to tell that it has seen one.
label_hashes <- function(labels) {
  as.integer(core_text_keys(sprintf("%.15g", label_values(as.character(labels)))) %% 2^24)
}

# Mostly labels that occur once.
is_like_identifier <- function(x) {
  counts <- vctrs::vec_count(x[!is.na(x)], "none")$count
  length(counts) > 20 && sum(counts == 1) > 0.5 * sum(counts)
}
