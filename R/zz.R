register_parsnip <- function() NULL; register_mlr3 <- function() NULL; count_text <- format
